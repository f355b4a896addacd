import { omittedKeys, withKeys, type DryRuns } from '../forecast/index.js';
import { EMPTY, union } from '../model/fieldset/set.js';
import type { KubeObject } from '../model/object/object.js';
import { ownedFields, parseEntries } from '../model/ownership/entry.js';
import { isBuiltIn } from '../model/ownership/versions.js';
import type { Subject } from './subject.js';

/**
 * The subject with every list key of its manifests filled in. A manifest may leave out a key that has a default, and
 * only the server knows the defaults of a custom resource. Where no key is left out, this is the same subject.
 */
export async function withListKeys<Known extends Subject>(subject: Known, runs: DryRuns): Promise<Known> {
  const [last, next] = [await keyed(subject.last, runs), await keyed(subject.next, runs)];
  return last === subject.last && next === subject.next ? subject : { ...subject, last, next };
}

async function keyed(manifest: KubeObject | undefined, runs: DryRuns): Promise<KubeObject | undefined> {
  const { apiVersion, metadata } = runs.live;
  if (!manifest || isBuiltIn(apiVersion)) return manifest;
  const known = union(ownedFields(parseEntries(metadata.managedFields)), (await runs.allFields()) ?? EMPTY);
  const omitted = omittedKeys(manifest, known);
  if (omitted.length === 0) return manifest;
  const result = await runs.content({ ...runs.live, ...manifest, apiVersion, metadata });
  return result.outcome === 'accepted' ? withKeys(manifest, omitted, result.object) : manifest;
}
