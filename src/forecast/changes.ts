import { field, formatPath, type Element, type Path } from '../model/fieldset/path.js';
import { itemNamer } from '../model/fieldset/resolve.js';
import { EMPTY, type FieldSet } from '../model/fieldset/set.js';
import { groupBy } from '../model/group.js';
import { differingFields, getField, isObject, jsonEqual, type Json } from '../model/json/value.js';
import { isBookkeeping } from '../model/object/bookkeeping.js';
import { contentOf, type KubeObject, type ObjectType } from '../model/object/object.js';
import { isSensitive, REDACTED } from '../model/object/redact.js';
import { someOf } from '../model/text/words.js';

/** Without `to` a deletion, without `from` an addition. */
export interface Change {
  path: Path;
  from?: Json;
  to?: Json;
  /** Where a deleted list item stood; order matters in lists such as `env`. */
  index?: number;
  bookkeeping?: true;
  /** The new manifest brings it; it is no leftover. */
  byManifest?: true;
  /** It has happened without having been forecast. */
  unforecast?: true;
}

/** What the next reconcile will change. */
export interface Forecast<Each = Change> {
  /** `local`: the server cannot dry-run, so defaults and refusals are not accounted for. */
  checked: 'server' | 'local';
  rollout: boolean;
  changes: Each[];
  /** What the controller deletes besides, by taking over other managers' entries itself. */
  byController?: Each[];
  /** fieldmend makes the changes itself. */
  now?: true;
  /** With `now`, what the deployer's next apply then changes. */
  later?: Each[];
}

/** The forecast with each of its lists of changes replaced. */
export function mapChanges<From, To>(
  forecast: Forecast<From>,
  replace: (change: From) => To | To[],
): Forecast<To> {
  const { changes, byController, later } = forecast;
  return {
    ...forecast,
    changes: changes.flatMap(replace),
    byController: byController?.flatMap(replace),
    later: later?.flatMap(replace),
  };
}

/** Every difference in content, each once, at its top. `allFields` tells how lists are keyed. */
export function changesBetween(before: KubeObject, after: KubeObject, allFields: FieldSet): Change[] {
  const isNote = (path: Path) => isBookkeeping(path, before.metadata) || isBookkeeping(path, after.metadata);

  function compare(from: Json | undefined, to: Json | undefined, known: FieldSet, path: Path): Change[] {
    if (jsonEqual(from, to)) return [];
    const within = (element: Element, a?: Json, b?: Json) =>
      compare(a, b, known.children.get(element) ?? EMPTY, [...path, element]);

    const names = differingFields(isObject(from) ? from : {}, isObject(to) ? to : {});
    // Bookkeeping is told apart from the rest even where the whole map comes or goes.
    if ((isObject(from) && isObject(to)) || names.some((name) => isNote([...path, field(name)]))) {
      return names.flatMap((name) => within(field(name), getField(from, name), getField(to, name)));
    }
    const nameOf = itemNamer(known.children.keys());
    if (Array.isArray(from) && Array.isArray(to) && nameOf) {
      const named = to.map((item, index) => ({ element: nameOf(item, index), item }));
      const [byName, unmatched] = [groupBy(named, ({ element }) => element), new Set(named)];
      const changed = from.flatMap((item, index) => {
        const element = nameOf(item, index);
        const twins = byName.get(element) ?? [];
        const match = twins.find((twin) => unmatched.delete(twin));
        if (match) return within(element, item, match.item);
        // An apply folds the items that share a key into the one that it declares.
        return [{ path: [...path, element], from: item, ...(twins[0] ? { to: twins[0].item } : { index }) }];
      });
      return [...changed, ...[...unmatched].flatMap(({ element, item }) => within(element, undefined, item))];
    }
    const change = { path, ...(from !== undefined && { from }), ...(to !== undefined && { to }) };
    return [isNote(path) ? { ...change, bookkeeping: true } : change];
  }

  return compare(contentOf(before), contentOf(after), allFields, []);
}

/** The changes that a person would care about. */
export function realChanges(forecast: Forecast | undefined): Change[] {
  return forecast?.changes.filter((change) => !change.bookkeeping) ?? [];
}

/** The changes that `shown` does not hold. */
export function changesBeyond(changes: readonly Change[], shown: readonly Change[]): Change[] {
  const keyOf = ({ path }: Change) => JSON.stringify(path);
  const byPath = groupBy(shown, keyOf);
  const isSame = (a: Change, b: Change) => jsonEqual(a.from, b.from) && jsonEqual(a.to, b.to);
  return changes.filter((change) => !byPath.get(keyOf(change))?.some((other) => isSame(change, other)));
}

/** The first few paths, for a message. */
export const namePaths = (paths: readonly Path[]): string => someOf(paths, 3, formatPath);

export function redactChanges(type: ObjectType, changes: Change[]): Change[] {
  return changes.map((change) =>
    isSensitive(type, change.path)
      ? { ...change, ...('from' in change && { from: REDACTED }), ...('to' in change && { to: REDACTED }) }
      : change,
  );
}
