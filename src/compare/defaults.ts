// The only answer to "is it a default?". Tables tell for built-in types, and a dry run does for any.
import { split, type DryRunResult, type DryRuns } from '../forecast/index.js';
import { withoutPaths } from '../model/fieldset/edit.js';
import { fieldName, formatPath, type Path } from '../model/fieldset/path.js';
import { resolve, resolves } from '../model/fieldset/resolve.js';
import { setOf } from '../model/fieldset/set.js';
import { jsonEqual } from '../model/json/value.js';
import { qualifiedKind, type KubeObject, type ObjectType } from '../model/object/object.js';
import { aliasOf } from '../model/ownership/aliases.js';
import { isBuiltIn } from '../model/ownership/versions.js';
import { defaultPathsOf, patternOfPath } from './built-in/default-paths.js';
import { defaultAt, DERIVED, FORMER, GENERATED } from './built-in/default-values.js';

/**
 * Whether the server would fill in this leaf of a field set. `resources` and a pod's `securityContext` are leaves
 * only while they are empty. The value may still be someone's choice, and a CRD's own defaults are not known.
 */
export function isServerDefault(type: ObjectType, path: Path): boolean {
  const defaults = defaultPathsOf(qualifiedKind(type));
  return defaults.size > 0 && defaults.has(patternOfPath(path));
}

/** Whether the field has the value that the server would fill in. */
export function hasDefaultValue(object: KubeObject, path: Path): boolean {
  const usual = isServerDefault(object, path) ? defaultAt(object, path) : undefined;
  return usual !== undefined && jsonEqual(usual, resolve(object, path));
}

/** Whether the server makes up the value at this path where a manifest leaves it out. */
export function isGenerated(object: KubeObject, path: Path): boolean {
  return GENERATED.get(qualifiedKind(object))?.test(formatPath(path)) ?? false;
}

/** Whether the field may be just a default. Its value settles that, where it has been read and the default is known. */
export function mayBeDefault(object: KubeObject, path: Path): boolean {
  if (!isServerDefault(object, path)) return false;
  return !resolves(object, path) || defaultAt(object, path) === undefined || hasDefaultValue(object, path);
}

/** Whether the server could ever have filled in the live value. A custom resource's defaults change with its CRD. */
export function mayHaveBeenDefault(live: KubeObject, path: Path): boolean {
  const name = fieldName(path.at(-1)) ?? '';
  if (!isBuiltIn(live.apiVersion) || DERIVED.includes(name)) return true;
  const isOfProbe = fieldName(path.at(-2))?.endsWith('Probe') === true;
  return (
    !isOfProbe && Object.hasOwn(FORMER, name) && FORMER[name]?.includes(resolve(live, path) ?? null) === true
  );
}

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
