import { withoutPaths } from '../model/fieldset/edit.js';
import { fieldName, type Path } from '../model/fieldset/path.js';
import { resolve } from '../model/fieldset/resolve.js';
import { setOf } from '../model/fieldset/set.js';
import { jsonEqual } from '../model/json/value.js';
import type { KubeObject } from '../model/object/object.js';
import { aliasOf } from '../model/ownership/aliases.js';
import { split } from './culprits.js';
import type { DryRuns, DryRunResult } from './dry-runs.js';

const BUDGET = 16;
const INDEPENDENT = ['metadata', 'data', 'binaryData', 'stringData'];

/**
 * Those of the paths that come back at the same value when removed, found in a bounded number of dry runs.
 * Whatever stays unproven counts as someone's value.
 */
export async function findDefaults(runs: DryRuns, paths: Path[]): Promise<Path[]> {
  const defaults: Path[] = [];
  const queue = paths.length > 0 ? [paths] : [];
  for (const [asked, group] of queue.entries()) {
    if (asked === BUDGET) break;
    // A value with two names would come back from the other one.
    const aliases = group.map((path) => aliasOf(runs.live, path) ?? path);
    const answer = await runs.content(withoutPaths(runs.live, setOf([...group, ...aliases])));
    if (answer.outcome === 'unsupported') break;
    const back = comingBack(runs.live, answer, group);
    defaults.push(...back);
    const rest = group.filter((path) => !back.includes(path));
    // One default can depend on another value, as a Service's traffic policy does on its type.
    const retry = answer.outcome === 'accepted' ? rest.filter(mayDependOnOthers) : rest;
    if (group.length > 1 && (retry.length > 1 || answer.outcome === 'refused')) queue.push(...split(retry));
  }
  return defaults;
}

export function comingBack(live: KubeObject, answer: DryRunResult, paths: Path[]): Path[] {
  if (answer.outcome !== 'accepted') return [];
  // A Secret's `stringData` is never stored under that name, which does not make it a default.
  const valueOf = (path: Path) => resolve(live, path) ?? resolve(live, aliasOf(live, path) ?? path);
  return paths.filter((path) => jsonEqual(valueOf(path), resolve(answer.object, path)));
}

export function mayDependOnOthers(path: Path): boolean {
  return !INDEPENDENT.includes(fieldName(path[0]) ?? '');
}
