import type { Baseline } from '../input/index.js';
import { groupBy } from '../model/group.js';
import { jsonEqual } from '../model/json/value.js';
import { memoized } from '../model/memo.js';
import { objectKey, type ObjectRef } from '../model/object/object.js';
import { isHiddenIn, secretHider } from './formats/secret-values.js';
import type { DifferenceReport, ObjectReport } from './model.js';

type Earlier = Baseline['objects'][number];

const keyOf = (object: ObjectRef & { context?: string }) => `${object.context ?? ''} ${objectKey(object)}`;

/**
 * Returns a function that marks the findings of an object which the baseline has too, so that they need no attention.
 * `secrets` are hidden in the baseline, as in any report.
 */
export function knownFrom({ objects }: Baseline, secrets: string[]): (object: ObjectReport) => ObjectReport {
  const earlier = groupBy(objects, keyOf);
  const hiderFor = memoized((size: number) => secretHider(secrets.slice(0, size)));

  return (object) => {
    if (object.status !== 'different' && object.status !== 'review') return object;
    const shown = hiderFor(secrets.length)(object);
    const before = earlier.get(keyOf(shown)) ?? [];
    if (object.status === 'review') {
      const isKnown = before.some((each) => isSameReview(each, shown));
      return isKnown ? { ...object, status: object.standing ? 'listed' : 'clean', known: true } : object;
    }
    const findings = before
      .flatMap(({ differences = [] }) => differences)
      .filter(({ attention, known }) => attention || known);
    const differences = object.differences?.map((difference, index): DifferenceReport => {
      const now = shown.differences?.[index] ?? difference;
      const isKnown = now.attention && findings.some((each) => isSameFinding(each, now));
      return isKnown ? { ...difference, attention: false, known: true } : difference;
    });
    const isOpen = differences?.some(({ attention }) => attention);
    return isOpen ? { ...object, differences } : { ...object, differences, status: 'clean', known: true };
  };
}

/** A hidden value is taken to be the same while its manager has not written again. */
function isSameFinding(before: NonNullable<Earlier['differences']>[number], now: DifferenceReport): boolean {
  if (before.path !== now.path || before.kind !== now.kind) return false;
  return isHiddenIn([before.live, now.live])
    ? before.manager === now.manager && before.since === now.since
    : jsonEqual(before.live, now.live);
}

/** An object that was made anew, or written again while it is OutOfSync, is a new finding. */
function isSameReview({ status, known, standing, created, outOfSync }: Earlier, now: ObjectReport): boolean {
  if (status !== 'review' && !known) return false;
  return now.outOfSync
    ? outOfSync !== undefined && outOfSync.since === now.outOfSync.since
    : standing === now.standing && created === now.created;
}
