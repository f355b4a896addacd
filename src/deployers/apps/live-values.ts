import { withValue } from '../../model/fieldset/edit.js';
import { isItem, type Path } from '../../model/fieldset/path.js';
import { resolve, resolves } from '../../model/fieldset/resolve.js';
import { leavesOf } from '../../model/fieldset/set.js';
import { getField, isObject, jsonEqual, type Json } from '../../model/json/value.js';
import type { KubeObject } from '../../model/object/object.js';
import { ownedFields, parseEntries } from '../../model/ownership/entry.js';
import type { Exemptions, IgnoreStep } from '../../compare/index.js';

/** The manifest with the live values of what its app ignores, as Flux sends it, and Argo CD under `RespectIgnoreDifferences`. */
export function withLiveValues(
  manifest: KubeObject,
  live: KubeObject,
  { managers, paths }: Pick<Exemptions, 'managers' | 'paths'>,
): KubeObject {
  const entries = parseEntries(live.metadata.managedFields).filter(({ manager }) =>
    managers.includes(manager),
  );
  const owned = leavesOf(ownedFields(entries)).filter((path) => resolves(manifest, path));

  let result: Json = manifest;
  for (const path of owned) result = withLiveValueAt(result, live, path);
  for (const steps of paths) result = withLiveValuesAt(result, live, steps);
  return result as KubeObject;
}

function withLiveValueAt(manifest: Json, live: KubeObject, path: Path): Json {
  const value = resolve(live, path);
  return value === undefined || isItem(path.at(-1))
    ? manifest
    : (withValue(manifest, path, value) ?? manifest);
}

/** Where the live object has nothing at the path, the manifest's own value stays. */
function withLiveValuesAt(
  wanted: Json,
  live: Json | undefined,
  [step, ...rest]: readonly IgnoreStep[],
): Json {
  if (live === undefined) return wanted;
  if (step === undefined) return live;

  if (Array.isArray(wanted) && Array.isArray(live)) {
    return wanted.map((item, index) =>
      selects(step, String(index), item)
        ? withLiveValuesAt(item, counterpartOf(item, index, live), rest)
        : item,
    );
  }
  if (!isObject(wanted) || !isObject(live)) return wanted;
  const fields = Object.entries(wanted).map(([name, part]): [string, Json] => [
    name,
    selects(step, name, part) ? withLiveValuesAt(part, getField(live, name), rest) : part,
  ]);
  // An ignored field that the manifest lacks is filled in too.
  const missing = rest.length === 0 && 'name' in step && !Object.hasOwn(wanted, step.name) ? [step.name] : [];
  const filled = Object.entries(live).filter(([name]) => missing.includes(name));
  return Object.fromEntries([...fields, ...filled]);
}

function selects(step: IgnoreStep, name: string, value: Json): boolean {
  if ('name' in step) return step.name === name;
  return Object.entries(step.where).every(([key, wanted]) => jsonEqual(getField(value, key), wanted));
}

/** An item with a name is the live one of that name. Any other is the one at its position. */
function counterpartOf(item: Json, index: number, live: Json[]): Json | undefined {
  const name = getField(item, 'name');
  return name === undefined ? live[index] : live.find((other) => getField(other, 'name') === name);
}
