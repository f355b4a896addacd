import { copiesIn } from '../../deployers/helm/record.js';
import { progressOf, type Promised } from '../../forecast/index.js';
import { field, isItem, type Element, type Path } from '../../model/fieldset/path.js';
import { childAt, itemNamer, resolve } from '../../model/fieldset/resolve.js';
import { subsetAt, type FieldSet } from '../../model/fieldset/set.js';
import { isEmptyCollection, isObject, jsonEqual, type Json } from '../../model/json/value.js';
import { lastAppliedManifest } from '../../model/object/last-applied.js';
import type { KubeObject } from '../../model/object/object.js';
import { isApplyOf, ownedFields, parseEntries } from '../../model/ownership/entry.js';
import type { Session } from '../session.js';
import type { RecordedWrite } from './recorded.js';

// A client-side deployer reads an object, and then patches only what differs from its manifest. If a value is deleted
// between those two steps, the deployer ends up declaring a value that it never writes. No condition on either write
// can prevent that, so it has to be looked for afterwards.

/** The manifest that the object's deployer last recorded, unless it applies server-side and so misses nothing. */
export async function clientSideManifest(
  session: Session,
  write: RecordedWrite,
  live: KubeObject,
): Promise<Json | undefined> {
  if (parseEntries(live.metadata.managedFields).some((entry) => isApplyOf(entry, write.target)))
    return undefined;
  return write.release ? manifestInRelease(session, write) : lastAppliedManifest(live);
}

/** The object's manifest in the deployed revision of its Helm release. */
export async function manifestInRelease(
  session: Session,
  write: RecordedWrite,
): Promise<KubeObject | undefined> {
  if (!write.release) return undefined;
  const { releases } = await session.apps();
  await releases.read(write.release);
  return copiesIn(releases.get(write.release)?.deployed, write).at(-1);
}

/**
 * The deleted values that the manifest declares, and that the object still lacks. A map or keyed list that went whole
 * is compared part by part, as the manifest may declare it for the sake of other keys or items.
 */
export function declaredButDeleted(
  manifest: Json | undefined,
  live: KubeObject,
  { changes, before }: Promised,
): Path[] {
  const owned = ownedFields(before);

  function missing(path: Path, from: Json | undefined, to: Json | undefined): Path[] {
    const [declared, current] = [resolve(manifest, path), resolve(live, path)];
    // The server stores an empty value, `false` or `0` as no value at all in most fields.
    const declaresNothing =
      declared === undefined || isEmptyCollection(declared) || (!declared && declared !== from);
    if (declaresNothing || jsonEqual(declared, current)) return [];
    if (isItem(path.at(-1)) && current === undefined) return [path];
    const parts = partsOf(from, subsetAt(owned, path));
    if (!parts) return jsonEqual(current, to) ? [path] : [];
    return parts.flatMap((part) => missing([...path, part], childAt(from, part), childAt(to, part)));
  }

  return changes
    .filter((change) => !change.bookkeeping && 'from' in change && progressOf(change, live) === 'done')
    .flatMap(({ path, from, to }) => missing(path, from, to));
}

/** The keys of a map, or the items of a keyed list. Undefined for a value that is written whole. */
function partsOf(value: Json | undefined, owned: FieldSet): Element[] | undefined {
  if (isObject(value)) return Object.keys(value).map(field);
  const nameOf = itemNamer(owned.children.keys());
  return Array.isArray(value) && nameOf ? value.map(nameOf) : undefined;
}
