import { changesBetween, mergeOver, type DryRuns } from '../forecast/index.js';
import { resolve, resolves } from '../model/fieldset/resolve.js';
import {
  difference,
  EMPTY,
  filter,
  has,
  leavesOf,
  overlaps,
  setOf,
  union,
  type FieldSet,
} from '../model/fieldset/set.js';
import { isEmptyCollection, jsonEqual } from '../model/json/value.js';
import { isBookkeeping } from '../model/object/bookkeeping.js';
import type { KubeObject } from '../model/object/object.js';
import { aliasOf, resolvesEither } from '../model/ownership/aliases.js';
import { isApplyOf, isLater, lastWrite, ownedFields, parseEntries } from '../model/ownership/entry.js';
import { deployerEntries, hasDeployersName } from './deployer-entries.js';
import type { Subject } from './subject.js';

/**
 * The managers, other than the deployer, that have changed a declared value: one that is now neither what the deployer
 * last applied nor what it will apply. Without a manifest there is no telling, and the result is empty.
 */
export async function findOverwriters(subject: Subject, runs: DryRuns): Promise<Set<string>> {
  const { live, deployer, last, next, earlierClaims = [] } = subject;
  if (!next) return new Set();
  const entries = parseEntries(live.metadata.managedFields);
  // An apply owns what it sent, so what the deployer still owns nobody has changed, unless an earlier run gave it that.
  const applied = ownedFields(entries.filter((entry) => isApplyOf(entry, deployer.manager)));
  const claims = [
    ...entries.map((entry) => ({ ...entry, fields: difference(entry.fields, applied) })),
    ...earlierClaims,
  ]
    .filter((claim) => !hasDeployersName(claim, deployer) && !claim.subresource)
    // Where no record tells what the deployer last applied, that apply has still reset whatever was changed before it.
    .filter(
      (claim) => last !== undefined || !isLater(lastWrite(deployerEntries(subject)), lastWrite([claim])),
    );

  let changed = filter(ownedFields(claims), (path) => !isBookkeeping(path, live.metadata));
  for (const manifest of new Set([next, last ?? next]))
    changed = await differingFrom(manifest, changed, runs);

  const overwrote = (fields: FieldSet) => leavesOf(changed).some((path) => has(fields, path));
  return new Set(claims.filter(({ fields }) => overwrote(fields)).map(({ manager }) => manager));
}

/** Those of the leaves that the manifest declares with another value than the live one. */
async function differingFrom(manifest: KubeObject, fields: FieldSet, runs: DryRuns): Promise<FieldSet> {
  const { live } = runs;
  const spelledOtherwise = leavesOf(fields).filter(
    (path) =>
      resolvesEither(manifest, path) &&
      !isEmptyCollection(resolve(manifest, path)) &&
      !jsonEqual(resolve(manifest, path), resolve(live, path)),
  );
  if (spelledOtherwise.length === 0) return EMPTY;

  // Only the server can tell that `0.5` is `500m`. Where it will not say, another spelling counts as another value.
  const allFields = union(
    ownedFields(parseEntries(live.metadata.managedFields)),
    (await runs.allFields()) ?? EMPTY,
  );
  const result = await runs.content(
    mergeOver(live, { ...manifest, apiVersion: live.apiVersion }, allFields) as KubeObject,
  );
  if (result.outcome !== 'accepted') return setOf(spelledOtherwise);
  const changes = setOf(changesBetween(live, result.object, allFields).map(({ path }) => path));
  return setOf(
    spelledOtherwise.filter((path) =>
      overlaps(changes, resolves(live, path) ? path : (aliasOf(live, path) ?? path)),
    ),
  );
}
