import type { Owner } from '../../compare/index.js';
import type { Role } from '../../decide/index.js';
import { UsageError } from '../../errors.js';
import {
  field,
  fieldName,
  formatPath,
  keyedItem,
  valueItem,
  type Element,
  type Path,
} from '../../model/fieldset/path.js';
import { matchPattern } from '../../model/fieldset/pattern.js';
import { itemNamer } from '../../model/fieldset/resolve.js';
import { EMPTY, subsetAt, type FieldSet } from '../../model/fieldset/set.js';
import { getField, isObject, type Json } from '../../model/json/value.js';
import { LAST_APPLIED, type KubeObject } from '../../model/object/object.js';
import { isSensitive, OMITTED, REDACTED } from '../../model/object/redact.js';
import { aliasNodeOf } from '../../model/ownership/aliases.js';
import { nodeAt, type OwnerTree } from '../../model/ownership/tree.js';
import { isDeclarable } from '../../model/ownership/unowned.js';
import { someOf } from '../../model/text/words.js';
import { didYouMean } from '../../spelling.js';

/** An owner, and how this run treats it. */
export type Party = Owner & { role: Role };

/** An object's content with its owners laid over it. It holds no Secret's values. */
export interface Outline {
  path: Path;
  /** What a person may call the last step: a list item also goes by its position and its name. */
  spellings: Element[];
  owners: Party[];
  /** The list or map above that is owned as one value, if there is one. */
  within?: Path;
  /** Set where there are no children: a scalar, or an empty list or map. */
  value?: Json;
  /** What a neighbour calls the value: the `name` beside a `value`, or the flag before an argument. */
  label?: string;
  children: Outline[];
}

/** `allFields` tells how the lists that nobody owns are keyed. */
export function outlineOf(object: KubeObject, tree: OwnerTree<Party>, allFields: FieldSet = EMPTY): Outline {
  function ownersAt(path: Path): Party[] {
    const nodes = [nodeAt(tree, path), aliasNodeOf(object, tree, path)];
    return [...new Set(nodes.flatMap((node) => node?.owners ?? []))];
  }

  function partsOf(value: Json, path: Path): [Element[], Json][] {
    if (isObject(value)) return Object.entries(value).map(([name, part]) => [[field(name)], part]);
    if (!Array.isArray(value)) return [];
    const known = [
      ...(nodeAt(tree, path)?.children?.keys() ?? []),
      ...subsetAt(allFields, path).children.keys(),
    ];
    const nameOf = itemNamer(known);
    return value.map((item, index) => {
      const name = getField(item, 'name');
      const loose =
        typeof name === 'string' ? [keyedItem({ name })] : typeof item === 'string' ? [valueItem(item)] : [];
      return [[nameOf?.(item, index) ?? `i:${index}`, `i:${index}`, ...loose], item];
    });
  }

  function build(value: Json, path: Path, spellings: Element[], whole?: Outline): Outline {
    const node: Outline = {
      path,
      spellings,
      owners: whole?.owners ?? ownersAt(path),
      within: whole?.path,
      children: [],
    };
    const atomic = whole ?? (node.owners.length > 0 && isOwnedWhole(path) ? node : undefined);
    node.children = partsOf(value, path).map(([names, part], index) => ({
      ...build(part, [...path, ...names.slice(0, 1)], names, atomic),
      label: labelOf(value, names[0], index),
    }));
    const isHidden = isDeclarable(path) && isSensitive(object, path) && typeof value !== 'object';
    if (node.children.length === 0)
      node.value = fieldName(path.at(-1)) === LAST_APPLIED ? OMITTED : isHidden ? REDACTED : value;
    return node;
  }

  /** managedFields write an atomic map like one that was sent empty; only the server tells them apart. */
  function isOwnedWhole(path: Path): boolean {
    const isGranular = path.length <= 2 && path[0] === field('metadata');
    if (isGranular || subsetAt(allFields, path).children.size > 0) return false;
    return !nodeAt(tree, path)?.children && !aliasNodeOf(object, tree, path)?.children;
  }

  const { managedFields, ...metadata } = object.metadata;
  return build({ ...object, metadata }, [], []);
}

function labelOf(parent: Json, step: Element | undefined, index: number): string | undefined {
  if (Array.isArray(parent)) {
    const previous = parent[index - 1];
    return typeof previous === 'string' && /^-[^=]+$/.test(previous) ? previous : undefined;
  }
  const name = getField(parent, 'name');
  return step === field('value') && typeof name === 'string' ? name : undefined;
}

export function nodesIn(outline: Outline): Outline[] {
  return [outline, ...outline.children.flatMap(nodesIn)];
}

const MAX_CANDIDATES = 20;

/** The one field that a loosely typed path names: from the top if it can, else anywhere, else as an item's name. */
export function findField(root: Outline, typed: string): Outline {
  // JSONPath, as kubectl takes it.
  const pattern = typed
    .trim()
    .replace(/^\{(.*)\}$/, '$1')
    .replace(/^\$/, '')
    .replaceAll('\\.', '.');
  const all = nodesIn(root);
  const searches = [
    () => matchesUnder(root, pattern),
    () => all.flatMap((node) => matchesUnder(node, pattern)),
    () => all.flatMap((node) => matchesUnder(node, `[${pattern}]`)),
  ];
  for (const search of searches) {
    const matches = new Map(search().map((node) => [formatPath(node.path), node]));
    const [only] = matches.values();
    if (matches.size > 1) throw ambiguous(typed, [...matches.keys()]);
    if (only) return only;
  }
  const names = new Set(all.flatMap(({ path }) => fieldName(path.at(-1)) ?? []));
  const lastName = pattern.split('.').at(-1) ?? '';
  throw new UsageError(
    `The object has no field "${typed}".`,
    `${names.has(lastName) ? `Try just "${lastName}". ` : didYouMean(lastName, names)}Leave the path off to see every field.`,
  );
}

function matchesUnder(parent: Outline, pattern: string): Outline[] {
  return parent.children.flatMap((child) => {
    const rests = new Set(child.spellings.flatMap((element) => matchPattern(pattern, [element])?.rest ?? []));
    return [...rests].flatMap((rest) => (rest === '' ? [child] : matchesUnder(child, rest)));
  });
}

function ambiguous(typed: string, paths: string[]): UsageError {
  const list = someOf(paths, MAX_CANDIDATES);
  return new UsageError(
    `"${typed}" could be ${paths.length} fields: ${list}`,
    'Give enough of the path to tell them apart.',
  );
}
