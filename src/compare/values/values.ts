import { isAllocated, type DryRuns } from '../../forecast/index.js';
import { withoutPaths } from '../../model/fieldset/edit.js';
import { field, formatPath, isItem, type Path } from '../../model/fieldset/path.js';
import { resolve, resolves, resolveWithNull } from '../../model/fieldset/resolve.js';
import { covers, EMPTY, hasWithin, setOf, union, type FieldSet } from '../../model/fieldset/set.js';
import { isEmptyCollection } from '../../model/json/value.js';
import { isBookkeeping } from '../../model/object/bookkeeping.js';
import { contentOf } from '../../model/object/content.js';
import { defaultAt, hasDefaultValue, isGenerated } from '../../model/object/default-values.js';
import type { KubeObject } from '../../model/object/object.js';
import { isServerDefault } from '../../model/object/server-defaults.js';
import { aliasOf, holdersAt } from '../../model/ownership/aliases.js';
import { ownedFields, parseEntries } from '../../model/ownership/entry.js';
import { nodeAt } from '../../model/ownership/tree.js';
import { isBuiltIn } from '../../model/ownership/versions.js';
import { authorOf, type Comparison, type Difference } from '../difference.js';
import { withListKeys } from '../list-keys.js';
import type { Owner } from '../owners.js';
import { compareOwnership } from '../ownership.js';
import { mergesAtomicMaps } from '../stray-keys.js';
import type { Subject } from '../subject.js';
import { earlierAuthor, isAsDeployed, otherAuthor, type Authorship } from './author.js';
import { FreshInstall } from './fresh-install.js';
import { nextApplyOf, type NextApply } from './next-apply.js';
import { render, replacing, type Rendering } from './render.js';
import { isStoredFormOf, isZero, withStoredData } from './spelling.js';
import { isSameValue, mismatchesBetween, valuesIn, type Mismatch } from './walk.js';

/** A difference in value, and whom it is put down to. */
export interface ValueDifference extends Difference, Authorship, Pick<Mismatch, 'within'> {
  kind: 'extra' | 'changed' | 'missing';
  nextApply?: NextApply;
  /** For `extra`: a fresh install might get it too, and the server could not be asked. */
  mayBeDefault?: boolean;
  /** For `extra`: without it, the server would fill in another value. */
  hasOtherDefault?: boolean;
}

export interface ValueComparison extends Pick<Rendering, 'checked' | 'isRefused'> {
  differences: ValueDifference[];
}

/**
 * How a whole object differs from a fresh install of what its deployer wants. That takes no dry run where
 * the two plainly agree, and mostly one where they do not.
 *
 * Without a manifest, what is wanted is the part of the live object that the deployer still owns. A changed value then
 * looks extra, and a missing one cannot be seen.
 */
export async function compareValues(subject: Subject, runs: DryRuns): Promise<ValueComparison> {
  const asWritten = factsOf(subject);
  const plain = compareAsWritten(asWritten);
  if (plain.every(isControllersNote)) return { differences: plain, checked: 'server' };

  const keyed = await withListKeys(subject, runs);
  const facts = keyed === subject ? asWritten : factsOf(keyed);
  const { manifest, owned } = facts;
  const fresh = new FreshInstall(manifest, runs);
  const rendering = await render(manifest, runs, fresh, () => undeclaredIn(facts));
  let differences = differencesFrom(rendering, facts, owned);

  // No entry tells how a list is keyed that is unowned or missing as a whole.
  const isUnkeyed = ({ path, live, wanted }: Difference) =>
    Array.isArray(live ?? wanted) && !hasWithin(owned, path);
  if (rendering.checked === 'server' && differences.some(isUnkeyed))
    differences = differencesFrom(rendering, facts, union(owned, await allFieldsOf(manifest, runs)));

  const { checked, isRefused } = rendering;
  return { differences: await lessAdmission(differences, fresh), checked, isRefused };
}

/** The declared values that are changed or missing. That takes no dry run where none seems to be. */
export async function changedValues(subject: Subject, runs: DryRuns): Promise<ValueDifference[]> {
  const isChanged = ({ kind }: ValueDifference) => kind !== 'extra';
  if (!compareAsWritten(factsOf(subject)).some(isChanged)) return [];
  return (await compareValues(subject, runs)).differences.filter(isChanged);
}

interface Facts {
  subject: Subject;
  ownership: Comparison;
  /** What any entry has. */
  owned: FieldSet;
  /** The deployer's manifest, or what stands in for it. */
  manifest: KubeObject;
}

type RenderedFacts = Facts & { rendering: Rendering };

function factsOf(subject: Subject): Facts {
  const { live, next } = subject;
  const known = {
    subject,
    ownership: compareOwnership(subject),
    owned: ownedFields(parseEntries(live.metadata.managedFields)),
  };
  return { ...known, manifest: next ?? withoutPaths(live, setOf(undeclaredIn(known))) };
}

function undeclaredIn({ subject, ownership, owned }: Omit<Facts, 'manifest'>): Path[] {
  return valuesIn(subject.live, owned, (path) => ownership.declarations.of(path) !== 'declared');
}

/** Takes the manifest for its own rendering. That finds too much where the server respells it, and never too little. */
function compareAsWritten(facts: Facts): ValueDifference[] {
  const rendering: Rendering = { object: withStoredData(facts.manifest), checked: 'server', untested: EMPTY };
  return differencesFrom(rendering, facts, facts.owned);
}

/** Such as a Deployment's revision. It is plainly no default, so the server need not be asked about it. */
function isControllersNote({ kind, by, path }: ValueDifference): boolean {
  return kind === 'extra' && by === 'controller' && path[0] === field('metadata');
}

/** `allFields` tells how lists are keyed. */
function differencesFrom(rendering: Rendering, known: Facts, allFields: FieldSet): ValueDifference[] {
  const facts = { ...known, rendering };
  const wanted = contentOf(withoutChosenAllocations(facts));
  return mismatchesBetween(contentOf(known.subject.live), wanted, allFields, {
    splitsMaps: mergesAtomicMaps(known.subject),
  }).flatMap((mismatch) => differenceAt(mismatch, facts) ?? []);
}

/**
 * The server keeps a Service's address and node ports in any dry run. Those that have an owner were someone's choice,
 * unless that is a deployer which sent `null`, and so left the choice to the server.
 */
function withoutChosenAllocations({
  subject: { live, next },
  ownership,
  owned,
  rendering,
}: RenderedFacts): KubeObject {
  if (live.kind !== 'Service') return rendering.object;
  const isLeftToServer = (path: Path) =>
    resolveWithNull(next, path) === null &&
    holdersAt(live, ownership.tree, path).every(({ by }) => by === 'deployer');
  const isChosen = (path: Path) =>
    isAllocated(live, path) &&
    hasWithin(owned, path) &&
    ownership.declarations.of(path) !== 'declared' &&
    !isLeftToServer(path);
  return withoutPaths(rendering.object, setOf(valuesIn(live, owned, isChosen)));
}

/** The fields of the live object and of the manifest, as the server's schema divides them. */
async function allFieldsOf(manifest: KubeObject, runs: DryRuns): Promise<FieldSet> {
  const [ofLive = EMPTY, result] = await Promise.all([
    runs.allFields(),
    runs.content(replacing(runs.live, manifest, { tracked: true })),
  ]);
  const entries = result.outcome === 'accepted' ? result.object.metadata.managedFields : [];
  return union(ofLive, ownedFields(parseEntries(entries)));
}

/** Undefined where the mismatch is no difference. */
function differenceAt(mismatch: Mismatch, facts: RenderedFacts): ValueDifference | undefined {
  const { subject, ownership } = facts;
  const { live, next } = subject;
  const { path } = mismatch;
  if ([live, next ?? live].some(({ metadata }) => isBookkeeping(path, metadata))) return undefined;
  // The server mirrors serviceAccountName in serviceAccount, and one difference tells of both.
  if (path.at(-1) === field('serviceAccount') && aliasOf(live, path) && isBuiltIn(live.apiVersion))
    return undefined;

  const declaration = ownership.declarations.of(path);
  const owners = mismatch.live === undefined ? [] : writersAt(path, declaration === 'undeclared', facts);
  const difference =
    declaration === 'declared'
      ? declaredDifference(mismatch, owners, facts)
      : extraDifference(mismatch, owners, declaration === 'dropped', facts);
  return difference && { ...difference, nextApply: nextApplyOf(difference, subject) };
}

/** An atomic map's owner is its last writer. If that is the deployer, nothing tells who added a key that it lacks. */
function writersAt(path: Path, isUndeclared: boolean, { subject, ownership }: Facts): Owner[] {
  const holders = holdersAt(subject.live, ownership.tree, path);
  if (holders.length > 0 || !mergesAtomicMaps(subject)) return holders;
  const around = path.map((_, depth) => nodeAt(ownership.tree, path.slice(0, depth))).findLast(Boolean);
  if (!around || around.children || isItem(around.path.at(-1))) return [];
  return around.owners.filter(({ by }) => !isUndeclared || by !== 'deployer');
}

function extraDifference(
  mismatch: Mismatch,
  owners: Owner[],
  isDropped: boolean,
  { subject, ownership, rendering }: RenderedFacts,
): ValueDifference | undefined {
  const { path, live: value, wanted, within } = mismatch;
  const { live, deployer } = subject;
  // A default that the live object lacks follows from some other difference.
  if (value === undefined || hasDefaultValue(live, path)) return undefined;
  if (owners.every(tookWhatWasThere) && isGenerated(live, path)) return undefined;
  // Deleting the last key of a map leaves it empty.
  if (isEmptyCollection(value) && owners.every(({ by }) => by === 'deployer')) return undefined;

  const difference = {
    path,
    kind: 'extra' as const,
    live: value,
    within,
    owners,
    ...(isDropped && { dropped: true as const }),
  };
  if (wasScaled(difference)) return { ...difference, by: 'controller' };
  // An Update entry also owns the defaults that the server filled in.
  const couldBeDefault = isBuiltIn(live.apiVersion)
    ? isServerDefault(live, path) && defaultAt(live, path) === undefined
    : path[0] !== field('metadata') && !isItem(path.at(-1)) && owners.every(wroteWholeObject);
  const usual = isDropped && deployer.clientSide ? { by: 'deployer' as const } : authorOf(difference);
  const wasChanged =
    usual.by === 'deployer' && isAsDeployed(mismatch, ownership.declarations, true) === false;
  return {
    ...difference,
    ...(wasChanged ? otherAuthor(path, nodeAt(ownership.tree, path)?.involved ?? owners, subject) : usual),
    hasOtherDefault: wanted !== undefined,
    mayBeDefault: covers(rendering.untested, path) && !isDropped && (owners.length === 0 || couldBeDefault),
  };
}

/** The `scale` subresource records no owner for a replica count that had none, so an autoscaler leaves no trace. */
function wasScaled({ path, owners, dropped }: Difference): boolean {
  return owners.length === 0 && !dropped && formatPath(path) === '.spec.replicas';
}

/** Such an entry owns all that the object had at the time, what the server and admission had put there included. */
function tookWhatWasThere({ by, manager }: Owner): boolean {
  return by === 'restore' || ['before-first-apply', 'kubectl-replace'].includes(manager);
}

function wroteWholeObject({ by, operation }: Owner): boolean {
  return operation === 'Update' && ['deployer', 'former-deployer', 'restore'].includes(by);
}

function declaredDifference(
  mismatch: Mismatch,
  owners: Owner[],
  facts: RenderedFacts,
): ValueDifference | undefined {
  const { last, next, alsoNext = [] } = facts.subject;
  const { path, live, within } = mismatch;
  if (!next) return undefined;
  // Where a chart renders the object several times, the value of any copy will do.
  const inCopies = alsoNext.flatMap((copy) =>
    [resolve(withStoredData(copy), path)].filter((value) => value !== undefined),
  );
  if (live !== undefined && inCopies.some((value) => isStoredFormOf(live, value, path, true)))
    return undefined;
  const isOwn = owners.some(({ by }) => by === 'deployer');
  if (
    facts.rendering.checked === 'local' &&
    isOnlySpelling(mismatch, isOwn || owners.length === 0, facts.subject)
  )
    return undefined;

  // The server stores most zero values as none, so `hostNetwork: false` is in the manifest and not in its rendering.
  const wanted = mismatch.wanted ?? resolve(next, path) ?? inCopies.at(-1);
  const difference = {
    path,
    kind: live === undefined ? ('missing' as const) : ('changed' as const),
    live,
    wanted,
    within,
    owners,
  };
  const wasSent = isAsDeployed(mismatch, facts.ownership.declarations, isOwn);
  if (live === undefined) return { ...difference, by: last && wasSent === undefined ? 'deployer' : 'nobody' };
  // With no record of the value, the deployer's own, or one that nobody owns, is taken to be from its last apply.
  const seemsOwn =
    (isOwn || (last !== undefined && owners.length === 0)) && !earlierAuthor(path, facts.subject);
  const isDeployers = wasSent === undefined ? seemsOwn : wasSent && (isOwn || last !== next);
  return { ...difference, ...(isDeployers ? { by: 'deployer' } : otherAuthor(path, owners, facts.subject)) };
}

/** Without a server: whether the live value is what the manifest's would be stored as. */
function isOnlySpelling(
  { path, live: value, wanted }: Mismatch,
  isUntouched: boolean,
  { live }: Subject,
): boolean {
  const alias = aliasOf(live, path);
  if (wanted === undefined && alias && resolves(live, alias)) return true;
  if (!isBuiltIn(live.apiVersion) && value === undefined) return false;
  const isLeftToServer = wanted === '' && (hasDefaultValue(live, path) || isGenerated(live, path));
  return (
    isLeftToServer ||
    (value === undefined && isZero(wanted)) ||
    isStoredFormOf(value, wanted, path, isUntouched)
  );
}

/** Leaves out what admission did when the object was created, which has no writer of its own. */
async function lessAdmission(
  differences: ValueDifference[],
  fresh: FreshInstall,
): Promise<ValueDifference[]> {
  const real: ValueDifference[] = [];
  for (const difference of differences) {
    const { path, kind, live, by, owners, dropped } = difference;
    const hasWriter =
      kind === 'extra'
        ? dropped || by === 'controller' || !owners.every(tookWhatWasThere)
        : owners.some(({ by }) => by !== 'deployer');
    const created = hasWriter ? undefined : await fresh.object();
    if (!created) {
      real.push(
        kind === 'extra' && !hasWriter && owners.length === 0
          ? { ...difference, mayBeDefault: true }
          : difference,
      );
      continue;
    }
    const isDefault =
      kind === 'extra' ? await fresh.alsoGets(path) : isSameValue(resolve(created, path), live);
    if (!isDefault) real.push({ ...difference, mayBeDefault: false });
  }
  return real;
}
