import { memoized, weaklyMemoized } from '../../../model/memo.js';
import { count } from '../../../model/text/words.js';
import type { FieldReport, ObjectReport } from '../../model.js';
import { byRisk, isKept, isOpen, takeoversOf } from '../../totals.js';
import { dayOf, shortValue, whyKept, whyLeft } from '../words.js';
import { counted, sizeOf } from './changes.js';
import { withWaysOut } from './guarded.js';
import { findingsOf, type Finding, type Topic } from './topic.js';

const REPLICAS = '.spec.replicas';

/** What a rebuild of the cluster from the manifests would lose, even after this run. */
export function notInGitTopic(all: readonly ObjectReport[]): Topic {
  const objects = all.filter(isOpen);
  const fields = (test: (field: FieldReport) => boolean, whyOf: (field: FieldReport) => string) =>
    findingsByFields(objects, test, whyOf);
  const edited = objects.filter((object) => hasEdits(object.fields));
  const parts: [Finding[], string, string?][] = [
    [findingsOf(edited, (object) => edits(object, ({ by }) => by !== 'restore')), 'hand edit'],
    [findingsOf(edited, (object) => edits(object, ({ by }) => by === 'restore')), 'restored field'],
    [fields((field) => isKept(field) && !field.default, whyKept).map(withWaysOut), 'kept field'],
    [fields(isOrphan, whyLeft), 'orphan'],
    [findingsOf(objects, scaling), 'workload scaled by hand', 'workloads scaled by hand'],
    [findingsOf(objects, abandonment), 'object left behind', 'objects left behind'],
    [
      fields((field) => isKept(field) && field.default === true, whyKept),
      'kept field that may be just a default',
      'kept fields that may be just defaults',
    ],
  ];
  const counts = parts.flatMap(([findings, ...nouns]) =>
    findings.length > 0 ? count(sizeOf(findings), ...nouns) : [],
  );
  return {
    title: `Stays, though not in your manifests: ${counts.join(', ')}`,
    labels: { group: 'Why', text: 'Note' },
    findings: byRisk(
      parts.flatMap(([findings]) => findings),
      ({ risk }) => risk,
    ),
  };
}

/** What only an unknown manager or a restore owns, and the deployer does not declare. */
export function foreignTopic(objects: readonly ObjectReport[]): Topic {
  const findings = findingsByFields(objects.filter(isOpen), isForeign, whyLeft);
  const title = counted('Owned only by an unknown manager or a restore', findings);
  return { title, labels: { group: 'Why' }, findings, weight: 'main' };
}

/** Fields that stay with an owner who is not the deployer, for some other reason. */
export function leftAloneTopic(objects: readonly ObjectReport[]): Topic {
  const isOther = (field: FieldReport) =>
    field.action === 'leave' && !isEdit(field) && !isOrphan(field) && !isForeign(field);
  const findings = findingsByFields(objects.filter(isOpen), isOther, whyLeft);
  return { title: counted('Left alone', findings), labels: { group: 'Why' }, findings, weight: 'minor' };
}

/** Like objects share their fields, which are then described once. */
function findingsByFields(
  objects: readonly ObjectReport[],
  test: (field: FieldReport) => boolean,
  whyOf: (field: FieldReport) => string,
): Finding[] {
  const describe = memoized((fields: readonly FieldReport[]) => fieldFindings({ fields }, test, whyOf));
  return findingsOf(objects, ({ fields }) => describe(fields));
}

const hasEdits = weaklyMemoized((fields: readonly FieldReport[]) => fields.some(isEdit));

const isEdit = (field: FieldReport) => field.action === 'leave' && field.class === 'edit';
const isForeign = (field: FieldReport) => field.class === 'foreign';
const isOrphan = (field: FieldReport) => field.action === 'leave' && field.class === 'orphan';

function fieldFindings(
  { fields }: Pick<ObjectReport, 'fields'>,
  test: (field: FieldReport) => boolean,
  whyOf: (field: FieldReport) => string,
): Finding[] {
  return fields.filter(test).map((field) => ({
    group: whyOf(field),
    risk: field.risk,
    path: field.path,
    guarded: field.attention && { takeWith: field.takeWith },
    value: field.value === undefined ? undefined : shortValue(field.value),
    text: field.since ? `last edit ${dayOf(field.since)}` : field.default && 'may be just the default',
  }));
}

/** Less those that the deployer is about to delete, which have a heading of their own. */
function edits(object: ObjectReport, test: (field: FieldReport) => boolean): Finding[] {
  const doomed = takeoversOf(object).map(({ path }) => path);
  return fieldFindings(
    object,
    (field) => isEdit(field) && test(field) && !doomed.includes(field.path),
    whyLeft,
  );
}

/** Less a scale that is in an apply's way or that it overwrites, which has a heading of its own. */
function scaling({ scaledByHand, apply }: ObjectReport): Finding[] {
  if (
    !scaledByHand ||
    apply?.blockers.some(({ path }) => path === REPLICAS) ||
    apply?.overwrites?.includes(REPLICAS)
  )
    return [];
  const { since, replicas } = scaledByHand;
  return [
    {
      group: 'scaled by hand with kubectl scale',
      risk: 'capacity',
      path: REPLICAS,
      value: replicas === undefined ? undefined : shortValue(replicas),
      text: since && `on ${dayOf(since)}`,
    },
  ];
}

function abandonment({ leftBehind, hint }: ObjectReport): Finding[] {
  return leftBehind ? [{ group: 'left behind: no deployer declares the object any more', text: hint }] : [];
}
