import type { By } from '../../compare/index.js';
import { groupBy } from '../../model/group.js';
import { printable } from '../../model/text/printable.js';
import { count } from '../../model/text/words.js';
import { WHOLE_OBJECT, type DifferenceReport, type ObjectReport, type Report } from '../model.js';
import { driftOf, foldTest, isPlanned, listedDriftOf } from '../totals.js';
import { diffLines } from './diff.js';
import type { DiffLine } from './long-values.js';
import { dayOf, managerName, riskSuffix, seeWide, tally, type Names } from './words.js';

// How every format for people words the result of `diff`. Not escaped.

export const LEGEND = '- live, + wanted';

export const AUTHORS: Record<DifferenceReport['by'], string> = {
  'former-deployer': 'a former deployer',
  person: 'a person',
  restore: 'a restore',
  unknown: 'an unknown manager',
  nobody: 'nobody',
  deployer: 'the deployer',
  controller: 'a controller',
  kept: 'a rule that keeps it',
};

const NEXT_APPLY = {
  stays: 'the next apply leaves it',
  resets: 'the next apply resets it',
  conflicts: 'the next apply conflicts',
};

/** `changed by a person (kubectl-set, 2026-03-02); the next apply conflicts` */
export function describeDifference(difference: DifferenceReport): string {
  const { path, by, nextApply, mayBeDefault } = difference;
  if (path === WHOLE_OBJECT) {
    if (difference.kind === 'contested') return 'the whole object is contested';
    if (difference.kind === 'extra')
      return by === 'deployer' ? 'dropped from the manifests' : 'the whole object is left behind';
    if (by === 'controller') return 'the Job is gone, as it may be once it has finished';
    return by === 'deployer' ? 'not created yet' : 'the whole object is missing';
  }
  if (
    by === 'deployer' &&
    nextApply === 'stays' &&
    (difference.kind === 'missing' || difference.kind === 'changed')
  )
    return `${IN_MANIFEST[difference.kind]}; the next apply does not bring that`;
  if (difference.volatile && nextApply !== 'conflicts') return 'drawn anew on each render';
  if (by === 'deployer' && nextApply === undefined && difference.kind !== 'contested')
    return IN_MANIFEST[difference.kind];
  const isBrought = isPlanned(difference);
  return [
    isBrought && difference.kind !== 'contested'
      ? `${IN_MANIFEST[difference.kind]}; the next apply ${PLANNED[difference.kind]} it`
      : describeOrigin(difference),
    mayBeDefault && 'may be only a default',
    !isBrought && nextApply && NEXT_APPLY[nextApply],
  ]
    .filter(Boolean)
    .join('; ');
}

const IN_MANIFEST = {
  extra: 'dropped from the manifest',
  changed: 'changed in the manifest',
  missing: 'new in the manifest',
};
const PLANNED = { extra: 'deletes', changed: 'sets', missing: 'adds' };

const BY_NOBODY = {
  extra: 'extra, and owned by nobody',
  changed: 'changed, with no record of who did it',
  missing: 'missing',
};

export function describeOrigin({
  kind,
  by,
  manager,
  subresource,
  since,
  rule,
  held,
}: Omit<DifferenceReport, 'elements'>): string {
  if (by === 'nobody' && kind !== 'contested') return BY_NOBODY[kind];
  const notes = [manager !== undefined && managerName(manager, subresource), since && dayOf(since)];
  const writer = notes.filter(Boolean).join(', ').replace(/.+/s, ' ($&)');
  if (rule ?? held)
    return `${kind}, and ${held ? 'held' : 'kept'} by ${rule ? `the guard "${rule}"` : 'a guard'}${writer}`;
  if (by === 'kept') return `${kind}, and kept on purpose${writer}`;
  return `${kind}${kind === 'changed' ? ' by' : ', from'} ${AUTHORS[by]}${writer}`;
}

export interface Passage {
  caption: string;
  attention: boolean;
  /** The lines of each difference. */
  parts: DiffLine[][];
}

/** The differences as diffs, under one caption for those that have the same story. */
export function passagesOf(differences: readonly DifferenceReport[], isWhole = false): Passage[] {
  const captionOf = (difference: DifferenceReport) =>
    describeDifference(difference) +
    (difference.attention ? '' : difference.known ? '; known from the baseline' : '; needs no attention');
  return Array.from(groupBy(differences, captionOf), ([caption, alike]) => ({
    caption,
    attention: alike.some(({ attention }) => attention),
    parts: alike
      .filter(({ path }) => path !== WHOLE_OBJECT)
      .map(({ path, live, wanted }) => diffLines({ path, from: live, to: wanted }, isWhole)),
  }));
}

/** For a block of text, in which each line starts with its sign and a caption with `#`. */
export function differenceText(object: ObjectReport): { sign: DiffLine['sign'] | '#'; text: string }[] {
  return passagesOf(driftOf(object)).flatMap(({ caption, parts }) => [
    { sign: '#' as const, text: printable(caption) },
    ...parts.flat(),
  ]);
}

export function* diffTotals({ objects, bases }: Report, names: Names, isWide: boolean): Iterable<string> {
  const isFolded = foldTest(objects);
  const open = objects.flatMap(listedDriftOf);
  const planned = open.filter(isFolded);
  const shown = open.filter((each) => !isFolded(each));
  const whole = shown.filter(({ path }) => path === WHOLE_OBJECT);
  const wholeOf = (kind: string, test: (by: By) => boolean = () => true) =>
    whole.filter((each) => each.kind === kind && test(each.by)).length;
  if (whole.length > 0)
    yield `${count(whole.length, 'whole object')}${riskSuffix(whole)}: ${tally([
      ['contested', wholeOf('contested')],
      ['left behind', wholeOf('extra', (by) => by !== 'deployer')],
      ['dropped from the manifests', wholeOf('extra', (by) => by === 'deployer')],
      ['missing', wholeOf('missing')],
    ])}`;

  const drift = shown.filter(({ path }) => path !== WHOLE_OBJECT);
  if (drift.length > 0) {
    const authors = Object.entries(AUTHORS).map(([by, author]): [string, number] => [
      by === 'kept' ? 'kept by a guard' : `by ${author}`,
      drift.filter((difference) => difference.by === by).length,
    ]);
    yield `${count(drift.length, 'difference')}${riskSuffix(drift)}: ${tally(authors)}`;
  }
  const conflicting = objects.filter((object) =>
    driftOf(object).some(({ nextApply }) => nextApply === 'conflicts'),
  );
  if (conflicting.length > 0) yield `The next apply will conflict on ${names.some(conflicting)}`;

  const staleCrds = objects.filter(({ staleCrd, status }) => staleCrd && status === 'different').length;
  if (staleCrds > 0) yield `${count(staleCrds, 'CRD')} stale or missing`;
  if (planned.length > 0) {
    const where = count(objects.filter((object) => listedDriftOf(object).some(isPlanned)).length, 'object');
    yield `${count(planned.length, 'change')} in the manifests, to ${where}${riskSuffix(planned)}${seeWide(planned.length, isWide)}`;
  }
  const all = objects.flatMap(({ differences = [] }) => differences);
  const known = all.filter((each) => each.known).length;
  if (known > 0)
    yield `${count(known, 'difference')} known from the baseline${isWide ? '' : '; -o wide lists them'}`;
  const others = all.filter((each) => !each.attention).length - known;
  // Nearly every workload has a note of Kubernetes' own, such as its revision.
  const isRoutine = ({ attention, known, manager, risk }: DifferenceReport) =>
    attention || known === true || (manager === 'kube-controller-manager' && risk === 'metadata');
  if (others > 0 && (isWide || !all.every(isRoutine))) {
    const more = count(others, open.length > 0 ? 'more difference' : 'difference');
    const example = all.some(({ volatile }) => volatile)
      ? 'values that the chart draws anew on each render'
      : 'what controllers write';
    yield `${more} ${others === 1 ? 'needs' : 'need'} no attention, such as ${example}${seeWide(others, isWide)}`;
  }
  const isUnwanted = ({ path, kind }: DifferenceReport) => path === WHOLE_OBJECT && kind === 'extra';
  const unwanted = objects.filter(
    ({ basis, differences }) => basis === 'ownership' && differences?.some(isUnwanted),
  );
  const uncompared = (bases?.ownership ?? 0) - unwanted.length;
  if (uncompared > 0) {
    yield `${count(uncompared, 'object')} had no manifest to compare with, so a changed value looks extra and a missing one cannot be seen; --argocd, --repo or --source gives the manifests`;
  }
}
