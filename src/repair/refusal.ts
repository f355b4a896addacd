import { nextHas, type Subject } from '../compare/index.js';
import { except, findCulprits, isAllocated, type DryRunResult } from '../forecast/index.js';
import { isItem, namesInPath, namesInText, type Path } from '../model/fieldset/path.js';
import { resolves } from '../model/fieldset/resolve.js';
import { hasWithin, subsetAt, type FieldSet } from '../model/fieldset/set.js';
import type { KubeObject } from '../model/object/object.js';
import { isDeclarable } from '../model/ownership/unowned.js';

/** Dry runs spent on each search for the smallest set. */
const BUDGET = 48;

export interface Search {
  /** The server's answer to the apply once these paths, and all in them, are handed over. */
  dryRun(removals: Path[]): Promise<DryRunResult>;
  allFields: FieldSet;
  /** What managers other than the deployer own. */
  foreign: FieldSet;
}

/** The topmost fields that the manifest lacks and the apply would leave, whoever owns them. */
export function candidatesIn(
  afterwards: KubeObject,
  subject: Subject,
  allFields: FieldSet,
  parent: Path = [],
): Path[] {
  return [...allFields.children].flatMap(([element, child]) => {
    const path = [...parent, element];
    if (!isDeclarable(path) || !resolves(afterwards, path) || isAllocated(afterwards, path)) return [];
    return nextHas(subject, path) ? candidatesIn(afterwards, subject, child, path) : [path];
  });
}

/**
 * The smallest set of candidates whose handover makes the server accept the apply, if there is one.
 * It starts beside the fields that the refusal names, and widens, since removing everything is often refused too.
 */
export async function findCure(
  search: Search,
  candidates: Path[],
  causes: string[],
): Promise<Path[] | undefined> {
  const known = new Set(causes);
  const distances = [...new Set(candidates.map((path) => nearness(path, causes)))].sort((a, b) => b - a);
  for (const distance of distances) {
    let chosen = candidates.filter((path) => nearness(path, causes) >= distance);
    while (chosen.length > 0) {
      const answer = await search.dryRun(chosen);
      if (answer.outcome !== 'refused') return narrowed(search, await smallest(search, chosen, []));
      // A new complaint is either an obstacle that was hidden, which a wider ring reaches, or about a removal that went too far.
      const news = (answer.causes ?? []).filter((cause) => !known.has(cause));
      const blamed = Math.max(1, ...chosen.map((path) => nearness(path, news)));
      const rest = chosen.filter((path) => nearness(path, news) < blamed);
      if (rest.length === chosen.length) break;
      chosen = rest;
    }
  }
  // A webhook or a rule names no field, and may want some of the others to stay.
  for (const path of candidates
    .toSorted((a, b) => nearness(b, causes) - nearness(a, causes))
    .slice(0, BUDGET)) {
    if ((await search.dryRun([path])).outcome !== 'refused') return narrowed(search, [path]);
  }
  return undefined;
}

/** How many field names the path shares with the start of the nearest cause, such as `spec.ports[1].name`. */
function nearness(path: Path, causes: readonly string[]): number {
  const names = namesInPath(path);
  const shared = (cause: string) => {
    const named = namesInText(cause);
    const differing = names.findIndex((name, index) => name !== named[index]);
    return differing < 0 ? names.length : differing;
  };
  return Math.max(0, ...causes.map(shared));
}

/** Those of the paths that cannot be spared, given that `besides` are handed over too. */
async function smallest(search: Search, paths: Path[], besides: Path[]): Promise<Path[]> {
  const spares = async (spared: Path[]) =>
    (await search.dryRun([...besides, ...except(paths, spared)])).outcome !== 'refused';
  return (await findCulprits(paths, spares, BUDGET)) ?? paths;
}

/** Puts a map's parts in its place where those will do. A list item, or a map that nobody owns, goes only whole. */
async function narrowed(search: Search, cure: Path[]): Promise<Path[]> {
  let paths = cure;
  const open = [...cure];
  for (const path of open) {
    const parts = [...subsetAt(search.allFields, path).children.keys()].map((element) => [...path, element]);
    if (parts.length === 0 || isItem(path.at(-1)) || !hasWithin(search.foreign, path)) continue;
    const others = except(paths, [path]);
    if ((await search.dryRun([...others, ...parts])).outcome === 'refused') continue;
    const needed = await smallest(search, parts, others);
    paths = [...others, ...needed];
    open.push(...needed);
  }
  return paths;
}
