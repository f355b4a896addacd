import {
  entryWithOtherPaths,
  except,
  findDefaults,
  findUnowned,
  split,
  type DryRuns,
} from '../forecast/index.js';
import { withoutPaths } from '../model/fieldset/edit.js';
import type { Path } from '../model/fieldset/path.js';
import { setOf, type FieldSet } from '../model/fieldset/set.js';
import { hasDefaultValue, isGenerated } from '../model/object/default-values.js';
import type { KubeObject } from '../model/object/object.js';
import { aliasOf } from '../model/ownership/aliases.js';
import { parseEntries } from '../model/ownership/entry.js';
import { withDefaultKeys } from './wanted.js';
import type { Subject } from './subject.js';
import { FreshInstall } from './values/fresh-install.js';

/** The live fields that no entry has, less the defaults. */
export interface UnownedFields {
  /** Those that make up someone's values, and those that the manifest declares. */
  fields: FieldSet;
  /** The values among them that a fresh install might get too, where the server could not be asked. */
  unproven: FieldSet;
}

/** Searches the live object for fields without an owner. Where it cannot, the result is a sentence that says why. */
export async function findUnownedFields(
  { live, next }: Subject,
  runs: DryRuns,
): Promise<UnownedFields | string> {
  const entries = parseEntries(live.metadata.managedFields).map((entry) => ({
    ...entry,
    fields: withDefaultKeys(entry.fields, live.apiVersion),
  }));
  const atOtherVersion = entryWithOtherPaths(live, entries);
  if (atOtherVersion)
    return `Orphans were not looked for: an entry at ${atOtherVersion.apiVersion} may own them under other paths.`;
  const allFields = await runs.allFields();
  if (!allFields)
    return 'Orphans were not looked for: the server refused a dry-run apply of the object, which is how its fields are listed.';

  const unowned = findUnowned(live, allFields, entries, next);
  const chosen = unowned.values.filter((path) => !isGenerated(live, path) && !hasDefaultValue(live, path));
  const byUpdate = new Set(await findDefaults(runs, chosen));
  const rest = chosen.filter((path) => !byUpdate.has(path));
  const bare = withoutValues(live, except(unowned.values, rest));
  const { defaults, unproven } = await findCreationDefaults(bare, rest, runs);
  return { fields: unowned.claim(except(rest, defaults)), unproven: setOf(unproven) };
}

const MOST_CREATES = 8;

/**
 * Those of the values that a dry-run create of the object gets although it is sent without them, such as an Ingress's
 * default class. Where the server refuses to do without them all, each half is tried by itself.
 */
async function findCreationDefaults(object: KubeObject, values: Path[], runs: DryRuns) {
  const [defaults, tested]: [Path[], Path[]] = [[], []];
  const groups = values.length > 0 ? [values] : [];
  for (const [asked, group] of groups.entries()) {
    if (asked === MOST_CREATES) break;
    const fresh = new FreshInstall(withoutValues(object, group), runs);
    if (await fresh.object()) {
      tested.push(...group);
      for (const path of group) if (await fresh.alsoGets(path)) defaults.push(path);
    } else if (fresh.isRefused && group.length > 1) groups.push(...split(group));
  }
  return { defaults, unproven: except(values, tested) };
}

/** A value with two names would come back from the other one. */
function withoutValues(object: KubeObject, paths: Path[]): KubeObject {
  return withoutPaths(object, setOf(paths.flatMap((path) => [path, aliasOf(object, path) ?? path])));
}
