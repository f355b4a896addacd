import { isAllocated, type DryRuns } from '../../forecast/index.js';
import { withoutPaths } from '../../model/fieldset/edit.js';
import { field, isItem, type Path } from '../../model/fieldset/path.js';
import { resolve, resolves } from '../../model/fieldset/resolve.js';
import { covers, EMPTY, hasWithin, setOf, union, type FieldSet } from '../../model/fieldset/set.js';
import { isEmptyCollection } from '../../model/json/value.js';
import { isBookkeeping } from '../../model/object/bookkeeping.js';
import { contentOf, type KubeObject } from '../../model/object/object.js';
import { aliasOf, holdersAt, withStoredData } from '../../model/ownership/aliases.js';
import { ownedFields, parseEntries } from '../../model/ownership/entry.js';
import { nodeAt } from '../../model/ownership/tree.js';
import { isBuiltIn } from '../../model/ownership/versions.js';
import type { NextApply } from '../apply.js';
import { hasDefaultValue, isGenerated, mayBeDefault } from '../defaults.js';
import { authorOf, type Comparison, type Difference } from '../difference.js';
import { withListKeys } from '../list-keys.js';
import { isApplier, type Owner } from '../owners.js';
import { compareOwnership } from '../ownership.js';
import type { Subject } from '../subject.js';
import { nextValue } from '../wanted.js';
import { earlierAuthor, otherAuthor, writersAt, type Authorship, type Writers } from './author.js';
import { FreshInstall } from './fresh-install.js';
import { render, replacing, type Rendering } from './render.js';
import { withAutoscaling } from './replicas.js';
import { isStoredFormOf, isZero } from './spelling.js';
import { isSameValue, mergesAtomicMaps, mismatchesBetween, valuesIn, type Mismatch } from './walk.js';

/** A difference in value, and whom it is put down to. */
export interface ValueDifference extends Difference, Authorship, Mismatch, Writers {
  kind: 'extra' | 'changed' | 'missing';
  /** Absent where there is no manifest, or no dry run of its apply. */
  nextApply?: NextApply;
  /** For `extra`: a fresh install might get it too, and the server could not be asked. */
  mayBeDefault?: boolean;
  /** For `extra`: without it, the server would fill in another value. */
  hasOtherDefault?: boolean;
  /** For `changed`: each render draws the value anew. */
  volatile?: true;
}

export interface ValueComparison extends Pick<Rendering, 'checked' | 'isRefused'> {
  differences: ValueDifference[];
}

/** Takes the manifest for its own rendering. That finds too much where the server respells it, and never too little. */
export function compareAsWritten(subject: Subject, ownership: Comparison): ValueDifference[] {
  const facts = factsOf(subject, ownership);
  const rendering: Rendering = { object: withStoredData(facts.manifest), checked: 'server', untested: EMPTY };
  return differencesFrom(rendering, facts, facts.owned);
}

/**
 * How a whole object differs from a fresh install of what its deployer wants. That mostly takes one dry run.
 *
 * Without a manifest, what is wanted is the part of the live object that the deployer still owns. A changed value then
 * looks extra, and a missing one cannot be seen.
 */
export async function compareValues(
  subject: Subject,
  ownership: Comparison,
  runs: DryRuns,
): Promise<ValueComparison> {
  const keyed = await withListKeys(subject, runs);
  const facts = factsOf(keyed, keyed === subject ? ownership : compareOwnership(keyed));
  const { manifest, owned } = facts;
  const fresh = new FreshInstall(manifest, runs);
  const rendering = await render(manifest, runs, fresh, () => undeclaredIn(facts));
  let differences = differencesFrom(rendering, facts, owned);

  // No entry tells how a list is keyed that is unowned or missing as a whole, or whether a map is atomic.
  const needsSchema = ({ path, live, wanted, atomic }: ValueDifference) =>
    atomic === true || (Array.isArray(live ?? wanted) && !hasWithin(owned, path));
  if (rendering.checked === 'server' && differences.some(needsSchema))
    differences = differencesFrom(rendering, facts, union(owned, await allFieldsOf(manifest, runs)));

  const { checked, isRefused } = rendering;
  differences = await withAutoscaling(await lessAdmission(differences, fresh), runs);
  return { differences, checked, isRefused };
}

interface Facts {
  subject: Subject;
  ownership: Comparison;
  /** What any entry has. */
  owned: FieldSet;
  /** The deployer's manifest, or what stands in for it. */
  manifest: KubeObject;
}

type RenderedFacts = Facts & { rendering: Rendering; allFields: FieldSet };

function factsOf(subject: Subject, ownership: Comparison): Facts {
  const { live, next } = subject;
  const known = { subject, ownership, owned: ownedFields(parseEntries(live.metadata.managedFields)) };
  return { ...known, manifest: next ?? withoutPaths(live, setOf(undeclaredIn(known))) };
}

function undeclaredIn({ subject, ownership, owned }: Omit<Facts, 'manifest'>): Path[] {
  return valuesIn(subject.live, owned, (path) => ownership.wanted.of(path) !== 'declared');
}

/** `allFields` tells how lists are keyed. */
function differencesFrom(rendering: Rendering, known: Facts, allFields: FieldSet): ValueDifference[] {
  const facts = { ...known, rendering, allFields };
  const wanted = contentOf(withoutChosenAllocations(facts));
  return mismatchesBetween(contentOf(known.subject.live), wanted, allFields, {
    splitsMaps: mergesAtomicMaps(known.subject),
  }).flatMap((mismatch) => differenceAt(mismatch, facts) ?? []);
}

/**
 * The server keeps a Service's address and node ports in any dry run. Those that have an owner were someone's choice,
 * unless that is a deployer which sent `null`, and so left the choice to the server.
 */
function withoutChosenAllocations({ subject, ownership, owned, rendering }: RenderedFacts): KubeObject {
  const { live } = subject;
  if (live.kind !== 'Service') return rendering.object;
  const isLeftToServer = (path: Path) =>
    nextValue(subject, path) === null &&
    holdersAt(live, ownership.tree, path).every(({ by }) => by === 'deployer');
  const isChosen = (path: Path) =>
    isAllocated(live, path) &&
    hasWithin(owned, path) &&
    ownership.wanted.of(path) !== 'declared' &&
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

  const declaration = ownership.wanted.of(path);
  const writers =
    mismatch.live === undefined ? { owners: [] } : writersAt(live, ownership, path, facts.allFields);
  return declaration === 'declared'
    ? declaredDifference(mismatch, writers, facts)
    : extraDifference(mismatch, writers, declaration === 'dropped', facts);
}

function extraDifference(
  mismatch: Mismatch,
  { owners, atomic }: Writers,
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

  const dropped = isDropped || undefined;
  const difference = { path, kind: 'extra' as const, live: value, within, owners, atomic, dropped };
  // An Update entry also owns the defaults that the server filled in.
  const couldBeDefault = isBuiltIn(live.apiVersion)
    ? mayBeDefault(live, path)
    : path[0] !== field('metadata') && !isItem(path.at(-1)) && owners.every(wroteWholeObject);
  // Helm's switch to server-side apply takes its own earlier entry along, and so deletes what the chart has dropped.
  const deletesItself = deployer.clientSide ?? owners.every((owner) => isApplier(owner, deployer));
  const usual = isDropped && deletesItself ? { by: 'deployer' as const } : authorOf(difference);
  const wasChanged = usual.by === 'deployer' && ownership.wanted.wasSent(path, value, true) === false;
  return {
    ...difference,
    ...(wasChanged ? otherAuthor(path, nodeAt(ownership.tree, path)?.involved ?? owners, subject) : usual),
    hasOtherDefault: wanted !== undefined,
    mayBeDefault: covers(rendering.untested, path) && !isDropped && (owners.length === 0 || couldBeDefault),
  };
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
  { owners, atomic }: Writers,
  facts: RenderedFacts,
): ValueDifference | undefined {
  const { last, next } = facts.subject;
  const { path, live, within } = mismatch;
  if (!next) return undefined;
  // Where a chart renders the object several times, the value of any copy will do.
  const inCopies = facts.ownership.wanted.inOtherCopies(path);
  if (live !== undefined && inCopies.some((value) => isStoredFormOf(live, value, path, true)))
    return undefined;
  const isOwn = owners.some(({ by }) => by === 'deployer');
  if (
    facts.rendering.checked === 'local' &&
    isOnlySpelling(mismatch, isOwn || owners.length === 0, facts.subject)
  )
    return undefined;

  // The server stores most zero values as none, so `hostNetwork: false` is in the manifest and not in its rendering.
  const wanted = mismatch.wanted ?? nextValue(facts.subject, path) ?? inCopies.at(-1);
  const kind = live === undefined ? 'missing' : 'changed';
  const difference = { path, kind, live, wanted, within, owners, atomic } as const;
  const wasSent = facts.ownership.wanted.wasSent(path, live, isOwn);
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
      const isUnproven = kind === 'extra' && !hasWriter && owners.length === 0;
      real.push(isUnproven ? { ...difference, mayBeDefault: true } : difference);
      continue;
    }
    const isDefault =
      kind === 'extra' ? await fresh.alsoGets(path) : isSameValue(resolve(created, path), live);
    if (!isDefault) real.push({ ...difference, mayBeDefault: false });
  }
  return real;
}
