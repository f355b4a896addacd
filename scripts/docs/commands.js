// Writes docs/commands.md from the built commands.
import { readFileSync } from 'node:fs';
import { table, writePage } from './page.js';

const ORDER = [
  'inventory',
  'diff',
  'check',
  'fix',
  'scan',
  'explain',
  'migrate',
  'history',
  'verify',
  'undo',
];
const manifest = JSON.parse(readFileSync(new URL('../../oclif.manifest.json', import.meta.url), 'utf8'));
const rank = ({ id }) => (ORDER.includes(id) ? ORDER.indexOf(id) : ORDER.length);
const commands = Object.values(manifest.commands).sort((a, b) => rank(a) - rank(b));

function flagRow({ name, char, type, helpValue, options, multiple, default: preset, summary, description }) {
  const value = type === 'option' ? ` ${helpValue ?? options?.join('|') ?? 'VALUE'}` : '';
  const notes = [summary ?? description, preset && `Default: \`${preset}\`.`];
  const spelling = `${char ? `-${char}, ` : ''}--${name}${value}${multiple ? '...' : ''}`;
  return [`\`${spelling}\``, notes.filter(Boolean).join(' ')];
}

// A flag that reads the same in several commands is described once, under its group.
const flagsOf = (command) => Object.values(command.flags).filter((flag) => !flag.hidden);
const isShared = (flag) =>
  flag.helpGroup &&
  commands.filter((command) => flagsOf(command).some((other) => `${flagRow(other)}` === `${flagRow(flag)}`))
    .length > 1;
const groups = new Map();
for (const flag of commands.flatMap(flagsOf).filter(isShared)) {
  groups.set(flag.helpGroup, new Map([...(groups.get(flag.helpGroup) ?? []), [`${flagRow(flag)}`, flag]]));
}

/** Which of a group's flags the command takes, in the shorter of two ways. */
function sharedFlags(command, group) {
  const namesOf = (flags) => [...new Set(flags.map(({ name }) => `\`--${name}\``))];
  const taken = namesOf(flagsOf(command).filter((flag) => flag.helpGroup === group && isShared(flag)));
  const own = namesOf(flagsOf(command));
  const missing = namesOf([...groups.get(group).values()]).filter((name) => !own.includes(name));
  const link = `the [${group} flags](#${group}-flags)`;
  if (taken.length === 0) return [];
  if (missing.length === 0) return link;
  return missing.length < taken.length
    ? `${link} except ${missing.join(', ')}`
    : `${link} ${taken.join(', ')}`;
}

function section(command) {
  const { id, summary, description = '', args, usage } = command;
  const shared = [...groups.keys()].flatMap((group) => sharedFlags(command, group));
  return [
    `## fieldmend ${id}`,
    `${summary} ${description}`,
    ['```', ...[usage].flat().map((line) => `fieldmend ${line}`), '```'].join('\n'),
    table(
      ['argument', 'meaning'],
      [
        ...Object.values(args).map((arg) => [`\`${arg.name.toUpperCase()}\``, arg.description]),
        ...flagsOf(command)
          .filter((flag) => !isShared(flag))
          .map(flagRow),
      ],
    ),
    `It also takes ${shared.join('; ')}.`,
  ];
}

const blocks = [
  '# Commands',
  '<!-- Written by `npm run docs` from the commands themselves. -->',
  'Each also runs as `kubectl fieldmend ...`, and its `--help` has examples. `fieldmend autocomplete` sets up shell completion. A flag that ends in `...` may be repeated. [Formats](formats.md) has the reports and exit codes.',
  ...commands.flatMap(section),
  ...[...groups].flatMap(([group, flags]) => [
    `## ${group[0].toUpperCase()}${group.slice(1)} flags`,
    table(['flag', 'meaning'], [...flags.values()].map(flagRow)),
  ]),
];
await writePage('commands.md', () => blocks.join('\n\n'));
