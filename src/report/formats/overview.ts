import type { ObjectReport, Report } from '../model.js';
import { forecastTotals } from '../totals.js';
import { inventoryTables } from './inventory.js';
import { ownChangeTopics } from './topics/changes.js';
import { differenceTopics } from './topics/differences.js';
import { hasFindings, type Finding, type Topic } from './topics/topic.js';
import { topicsOf } from './topics/topics.js';
import { describeRunName, UNCHECKED, type Names } from './words.js';

// The topics as the tables that Markdown and HTML have above their objects. Not escaped.

export type Span = string | { code: string };
/** A number, or lines of spans. */
export type Cell = number | Span[][];

export interface Section extends Pick<Topic, 'title' | 'note' | 'weight' | 'isAside'> {
  columns: string[];
  rows: Cell[][];
}

export const cellOf = (span: Span): Cell => [[span]];

export function titleOf({ command, preview }: Report): string {
  if (command === 'scan') return 'Ownership audit';
  if (command === 'verify') return 'Verification';
  if (command === 'check') return 'Apply check';
  if (command === 'inventory') return 'Inventory';
  if (command === 'diff') return 'Drift report';
  return `${command === 'undo' ? 'Undo' : 'Migration'}${preview ? ' preview' : ''}`;
}

/** The sections that have something to say, the gravest first. */
export function overview(report: Report, names: Names): Section[] {
  const { first, then, last } = topicsOf(report, names);
  const { command, objects, journals, runs = [], next } = report;
  const writes = command === 'migrate' || command === 'undo';
  const { rolling, unchecked } = forecastTotals(objects);
  const each = (listed: ObjectReport[]) => listed.map((object) => ({ text: names.object(object) }));
  const [differences, planned] = differenceTopics(objects, names);
  const topics: Topic[] = [
    differences,
    ...(writes ? ownChangeTopics(report, names) : []),
    { title: 'Pods that restart', findings: each(rolling), labels: { text: 'Object' } },
    {
      title: 'Unchecked forecasts',
      note: `Each is a ${UNCHECKED}.`,
      findings: each(unchecked),
      labels: { text: 'Object' },
    },
    ...then,
    planned,
    ...last,
    {
      title: 'Runs',
      findings: runs.map((run) => ({ text: describeRunName(run) })),
      labels: { text: 'Run' },
      weight: 'minor',
    },
    { title: 'Journals', findings: journals.map((value) => ({ value })), weight: 'minor' },
    {
      title: 'Next',
      findings: next.map(({ purpose, command }) => ({ text: purpose, command })),
      labels: { text: 'Step' },
      weight: 'minor',
    },
  ];
  const sections = (some: Topic[]) => some.filter(hasFindings).map((topic) => sectionOf(topic, names));
  return [...sections(first), ...inventorySections(report, names), ...sections(topics)];
}

function inventorySections(report: Report, names: Names): Section[] {
  return inventoryTables(report, names).map(({ rows, ...table }) => ({
    ...table,
    weight: 'main',
    rows: rows.map((row) => row.map((cell) => (typeof cell === 'number' ? cell : cellOf(cell)))),
  }));
}

/** A column for each thing that any of the findings has. */
function sectionOf({ title, note, weight, isAside, findings, labels }: Topic, names: Names): Section {
  const plain = (text?: string) => (text === undefined ? [] : [[text]]);
  const coded = (code?: string) => (code === undefined ? [] : [[{ code }]]);
  const readers: [string, (finding: Finding) => Span[][]][] = [
    ['Risk', ({ risk }) => plain(risk)],
    ['Objects', ({ objects }) => plain(objects && names.some(objects))],
    ['Field', ({ path }) => coded(path)],
    ['Value', ({ value }) => coded(value)],
    [
      labels?.text ?? 'Note',
      ({ text, details = [], command }) => [
        ...plain(text),
        ...details.map(({ path, text, code }) => [...coded(path).flat(), text, ...coded(code).flat()]),
        ...coded(command),
      ],
    ],
    [labels?.group ?? 'Group', ({ group }) => plain(group)],
  ];
  const used = readers.filter(([, read]) => findings.some((finding) => read(finding).length > 0));
  const rows = findings.map((finding) => used.map(([, read]) => read(finding)));
  return { title, note, weight, isAside, columns: used.map(([name]) => name), rows };
}
