import type { Skip, Subject } from '../../compare/index.js';
import { judgeDifference, needsAttention } from '../../decide/index.js';
import { stubOf } from '../../model/object/object.js';
import { ObjectGone } from '../attempts.js';
import type { DeclaredObject } from '../load/declared-objects.js';
import type { Candidate, Listed } from '../load/listed.js';
import { inspect, type Inspected, type Step } from '../pipeline.js';
import { failed, resultOf, withDifferences, withWarnings, type ObjectResult } from '../result.js';
import type { Session } from '../session.js';
import type { Ledger } from '../whole/ledger.js';

export interface Comparable extends Candidate {
  /** Set where it was not listed, and is known only from what declares it. */
  declared?: DeclaredObject;
}

const REFUSED =
  'The server refuses its manifest, so it was compared locally. `fieldmend check` says what is in the way.';

export function unseenCandidate({ cluster: { context } }: Session, declared: DeclaredObject): Comparable {
  const { type, ref, release, app } = declared;
  return {
    type,
    declared,
    result: {
      context,
      ...ref,
      basis: release ? 'release' : app ? undefined : 'source',
      release,
      app: app?.report(stubOf(ref)),
      status: 'clean',
    },
  };
}

/** Why nothing tells what is wanted of the object, or the user wants it left alone. */
export function whyNotCompared({
  deployer: { handsOff, stillApplies, skip, clientSide },
  next,
}: Subject): Skip | undefined {
  // A client-side deployer that keeps no record is no obstacle once its manifest is given.
  return (
    (stillApplies && handsOff?.reason === 'opted-out' ? undefined : handsOff) ??
    (next && skip === clientSide ? undefined : skip)
  );
}

/** Undefined for an object that has been deleted since it was listed. */
export function diffObject(
  session: Session,
  step: Omit<Step<unknown>, 'work'>,
  candidate: Comparable,
  listed: Listed,
  ledger: Ledger,
): Promise<ObjectResult | undefined> {
  const { type, result } = candidate;
  if (!type) return Promise.resolve(absent(session, candidate, ledger));
  return inspect(session, { type, result }, listed, { ...step, work: compare }, (error) =>
    error instanceof ObjectGone ? absent(session, candidate, ledger) : failed(result, error),
  );
}

async function compare(inspection: Inspected): Promise<ObjectResult | undefined> {
  const { subject } = inspection;
  const { live, next } = subject;
  const skip = whyNotCompared(subject);
  if (skip) return { ...resultOf(subject), reason: skip.reason, hint: skip.hint, status: 'skipped' };
  const { differences, checked, isRefused } = await inspection.differences();
  const warnings: string[] = [];
  if (next && isRefused) warnings.push(REFUSED);
  if (next && next.apiVersion !== live.apiVersion && differences.length > 0)
    warnings.push(
      `Its manifest is at ${next.apiVersion} and was read as ${live.apiVersion}, so too much may be shown.`,
    );
  const result = {
    ...resultOf(subject),
    basis: subject.basis,
    movedFrom: subject.movedFrom,
    comparedLocally: checked === 'local' || undefined,
  };
  return withDifferences(
    withWarnings(result, warnings),
    differences.map((each) => judgeDifference(subject, each)),
  );
}

function absent(
  session: Session,
  { type, result, declared }: Comparable,
  ledger: Ledger,
): ObjectResult | undefined {
  if (!declared) return undefined;
  const gap = type
    ? undefined
    : session.discovery.gaps.find(({ resource }) => resource === result.apiVersion);
  if (gap) return failed(result, new Error(gap.message));

  // An object that a release or an app lists was there once. Any other has yet to be created.
  const listers = ledger.listings.listing(stubOf(result));
  const [lister] = listers.filter(({ release, app }) => app ?? release?.status === 'deployed');
  const author = !lister ? 'deployer' : declared.expires ? 'controller' : 'nobody';
  const by = ledger.isAccepted(stubOf(result)) ? 'kept' : author;
  const attention = needsAttention(result, [], by);
  const hint =
    lister && attention
      ? `${lister.title} lists it. ${lister.app ? 'Its next apply' : 'The next upgrade'} creates it. If it is no longer wanted, remove it from the manifests.`
      : undefined;
  return withDifferences({ ...result, hint, listedBy: listers.map(({ id }) => id) }, [
    { path: [], kind: 'missing', owners: [], by, nextApply: 'resets', attention },
  ]);
}
