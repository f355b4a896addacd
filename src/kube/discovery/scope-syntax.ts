import { UsageError } from '../../errors.js';
import type { ResourceType } from './discovery.js';

/** A type as the user wrote it, and perhaps one object of it. */
export interface ScopeArg {
  type: string;
  name?: string;
}

/** What a type answers to. Without a server, fill in what is known and leave the rest empty. */
export type TypeNames = Pick<
  ResourceType,
  'group' | 'versions' | 'kind' | 'plural' | 'singular' | 'shortNames' | 'categories'
>;

const FORMS = 'Write TYPE[,TYPE]..., TYPE NAME... or TYPE/NAME..., as for `kubectl get`.';

/** Reads kubectl's three forms. No arguments, which mean every type, give an empty list. */
export function parseScopeArgs(args: string[]): ScopeArg[] {
  const [first, ...names] = args;
  if (first === undefined) return [];
  if (args.some((arg) => arg.includes('/'))) return args.map(parseTypeAndName);
  const types = first.split(',').filter(Boolean);
  if (types.length === 0) throw new UsageError(`"${first}" names no type.`, FORMS);
  if (names.length === 0) return types.map((type) => ({ type }));
  return types.flatMap((type) => names.map((name) => ({ type, name: checkedName(name) })));
}

function parseTypeAndName(arg: string): ScopeArg {
  const [, type, name] = /^([^/,]+)\/([^/]+)$/.exec(arg) ?? [];
  if (!type || !name) throw new UsageError(`"${arg}" is not of the form TYPE/NAME.`, FORMS);
  return { type, name: checkedName(name) };
}

/** These would address something other than an object. */
function checkedName(name: string): string {
  if (/^\.{0,2}$/.test(name)) throw new UsageError(`"${name}" cannot be an object's name.`, FORMS);
  return name;
}

/**
 * The types that a word names, in any letter case: one for a kind, plural, singular or short name, each
 * optionally followed by `.group` or `.version.group`; any number for a category or `*.group`.
 * Where several types answer to a name, the first wins, as in kubectl.
 */
export function matchTypes<T extends TypeNames>(word: string, types: readonly T[]): T[] {
  const { name, qualifier } = splitTypeWord(word);
  if (name === '*') return types.filter(({ group }) => group === qualifier);
  const qualifies: ((type: T) => boolean)[] =
    qualifier === undefined
      ? [() => true]
      : [
          (type) => type.group === qualifier || versionNamed(word, type) !== undefined,
          (type) => qualifier !== '' && type.group.startsWith(qualifier),
        ];
  for (const test of qualifies) {
    const candidates = types.filter(test);
    const match =
      candidates.find(({ plural, singular, kind }) =>
        [plural, singular, kind.toLowerCase()].includes(name),
      ) ?? candidates.find(({ shortNames }) => shortNames.includes(name));
    if (match) return [match];
  }
  return qualifier === undefined ? types.filter(({ categories }) => categories.includes(name)) : [];
}

/** The version in `name.version.group`, if the type is served at it. */
export function versionNamed(word: string, { group, versions }: TypeNames): string | undefined {
  const { qualifier } = splitTypeWord(word);
  return versions.find((version) => qualifier === `${version}.${group}` || (!group && qualifier === version));
}

/** Splits at the first dot, in lower case. */
export function splitTypeWord(word: string): { name: string; qualifier?: string } {
  const [name = '', ...rest] = word.toLowerCase().split('.');
  return { name, qualifier: rest.length > 0 ? rest.join('.') : undefined };
}
