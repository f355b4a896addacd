import { groupBy } from '../../model/group.js';
import { printable } from '../../model/text/printable.js';
import { count, number, someOf } from '../../model/text/words.js';
import type { Status } from '../../run/result.js';
import type { ObjectReport, Report } from '../model.js';
import {
  byTiming,
  changesOf,
  collect,
  deletionsOf,
  forecastTotals,
  isKept,
  isOpen,
  isPruned,
  isWritten,
  leftoversOf,
  manifestChangesOf,
  NOW,
  takeoversOf,
  timingOf,
} from '../totals.js';
import { diffTotals } from './differences.js';
import {
  describeValues,
  keptLabel,
  riskSuffix,
  seeWide,
  tally,
  UNATTENDED_PRUNE,
  WHY_DEFERRED,
  type Names,
} from './words.js';

// What every format for people starts with. Not escaped.

const STATUS_ORDER: readonly Status[] = [
  ...(['migrated', 'restored', 'verified', 'fixable', 'restorable', 'pending', 'different'] as const),
  ...(['review', 'failed', 'skipped', 'clean', 'listed'] as const),
];

export function statusCounts(report: Report): { status: Status; objects: number }[] {
  const summary = { ...report.summary, skipped: report.summary.skipped - generatedIn(report) };
  return STATUS_ORDER.map((status) => ({ status, objects: summary[status] ?? 0 })).filter(
    ({ objects }) => objects > 0,
  );
}

/** How many objects were skipped because a controller made them, or they came with the cluster. */
export function generatedIn({ generated = {} }: Report): number {
  return Object.values(generated).reduce((sum, objects) => sum + objects, 0);
}

/** `Read 12 objects: 3 fixable, 1 to review, 8 clean.` */
export function summarySentence(report: Report): string {
  const { verdicts, standings, summary } = report;
  const { conflict = 0, refused = 0, stuck = 0, passes: passing = 0, new: created = 0 } = verdicts ?? {};
  const skipped = summary.skipped - generatedIn(report);
  const known = report.objects.filter((object) => object.known).length;
  const wordFor = (status: Status) =>
    status === 'review' ? 'to review' : status === 'migrated' && report.invokedAs ? 'fixed' : status;
  const parts = tally(
    verdicts
      ? Object.entries({
          'in conflict': conflict,
          refused,
          stuck,
          failed: summary.failed,
          'to be deleted': verdicts.deletes ?? 0,
          'left live': verdicts.abandons ?? 0,
          'stale in crds/': report.objects.filter(({ staleCrd }) => staleCrd).length,
          passing,
          new: created,
          skipped,
        })
      : standings
        ? Object.entries({
            deployed: standings.deployed,
            contested: standings.contested,
            'left behind': standings['left-behind'],
            unmanaged: standings.unmanaged,
            skipped,
          })
        : statusCounts(report).flatMap(({ status, objects }): [string, number][] =>
            status === 'clean'
              ? [
                  ['known', known],
                  [status, objects - known],
                ]
              : [[wordFor(status), objects]],
          ),
  );
  const lost = report.objects.flatMap(({ notRestored = [] }) => notRestored).length;
  const losses = lost > 0 ? ` ${count(lost, 'value')} cannot be put back.` : '';
  const all = [parts, tally([['made by the cluster', generatedIn(report)]])].filter(Boolean).join(', ');
  return `Read ${count(summary.scanned, 'object')}${all && `: ${all}`}.${losses}`;
}

/** What the run comes to, a line for each thing. */
export function totalLines(report: Report, names: Names, isWide = false): string[] {
  const ofCommand = {
    scan: scanTotals,
    migrate: migrationTotals,
    undo: undoTotals,
    verify: () => [],
    check: () => [],
    inventory: () => [],
    diff: diffTotals,
  };
  return [
    ...ofCommand[report.command](report, names, isWide),
    ...laterLines(report, names),
    ...coverage(report),
    // `verify` lists no values unless asked to.
    ...(report.hidesValues && report.command !== 'verify'
      ? ['Some values are hidden; --no-hide-values shows them']
      : []),
  ];
}

function* scanTotals({ objects }: Report): Iterable<string> {
  const managers = collect(objects, ({ staleManagers }) => staleManagers);
  if (managers.length > 0) {
    yield `Stale managers: ${someOf(managers, 3, ({ item, objects }) => `${item} on ${number(objects.length)}`)}`;
  }
  const written = objects.filter(isWritten);
  if (written.length === 0) return;
  const losing = written.map(deletionsOf).filter(({ length }) => length > 0);
  const deletions = losing.flat();
  yield losing.length === 0
    ? 'No deletion in sight'
    : `${count(deletions.length, 'field')} would be deleted from ${count(losing.length, 'object')}${riskSuffix(deletions)}`;
  const others = written.length - losing.length;
  if (others > 0) yield `${count(others, 'object')} would only change owner`;
  const defaults = written.reduce(
    (sum, { fields }) =>
      sum + fields.filter((field) => field.default && !field.within && isPruned(field)).length,
    0,
  );
  if (defaults > 0)
    yield `Not counted: ${count(defaults, 'field')} that the server would fill in again with its default`;
  yield* assumption(written, 'result');
}

function* migrationTotals(report: Report, names: Names, isWide: boolean): Iterable<string> {
  const { objects, preview } = report;
  const totals = forecastTotals(objects);
  const { written, changing, rolling, unchecked } = totals;
  if (written.length > 0) {
    const allGoNow = written.every(({ forecast }) => forecast?.now);
    const isDone = allGoNow && !preview;
    const [verb, done] = report.invokedAs ? ['fix', 'fixed'] : ['migrate', 'migrated'];
    const migrated = `${count(written.length, 'object')} ${preview ? `to ${verb}` : done}`;
    const affected = new Set([...changing, ...written.filter((each) => manifestChangesOf(each).length > 0)])
      .size;
    yield `${migrated}: ${tally([
      [isDone ? 'changed' : 'will change', affected],
      [`only in ownership${allGoNow ? ' or bookkeeping' : ''}`, written.length - affected],
    ])}`;
    for (const [timing, some] of byTiming(changing.length > 0 ? changing : written.slice(0, 1))) {
      const when = timing !== NOW ? ` ${timing}` : preview ? ' now, by fieldmend itself' : '';
      yield `${describeValues(forecastTotals(some))}${when}${riskSuffix(some.flatMap(leftoversOf))}`;
    }
    const hasRolled =
      !preview && (rolling.length > 0 ? rolling : written).every(({ forecast }) => forecast?.now);
    yield `${count(rolling.length, 'workload')} ${hasRolled ? 'rolled' : 'will roll'}${rolling.length > 0 ? `: ${names.some(rolling, 3)}` : ''}`;
  }
  const takeovers = objects.filter(isOpen).flatMap(takeoversOf).length;
  if (takeovers > 0) yield `${count(takeovers, 'more value')} deleted by the deployer's own takeover`;
  const brought = written.flatMap(manifestChangesOf).length;
  if (brought > 0)
    yield `${count(brought, 'more change')} brought by the deploy itself${seeWide(brought, isWide)}`;
  const kept = groupBy(
    written.flatMap(({ fields }) => fields.filter(isKept)),
    keptLabel,
  );
  if (kept.size > 0) {
    const causes = [...kept].map(([label, fields]): [string, number] => [label, fields.length]);
    yield `${count([...kept.values()].flat().length, 'field')} kept: ${tally(causes)}`;
  }
  const unwatched = written.filter(({ notWatched }) => notWatched);
  if (unwatched.length > 0) {
    yield `${count(unwatched.length, 'object')} not watched, for lack of a Ready condition: ${names.some(unwatched)}`;
  }
  if (unchecked.length > 0) {
    yield `${count(unchecked.length, 'forecast')} local, not checked by the server: ${names.some(unchecked)}`;
  }
  yield* assumption(
    written.filter(({ forecast }) => preview || !forecast?.now),
    'forecast',
  );
}

function* undoTotals({ objects, preview }: Report): Iterable<string> {
  const { changed, added, rolling, changing } = forecastTotals(objects);
  const unforecast = changing.flatMap(changesOf).filter((change) => change.unforecast).length;
  const apart = unforecast > 0 ? `, of which ${number(unforecast)} went without being forecast` : '';
  if (changed + added > 0)
    yield `${count(changed + added, 'value')} ${preview ? 'to put back' : 'put back'}${apart}`;
  if (rolling.length > 0) yield `${count(rolling.length, 'workload')} will roll`;
}

function assumption(written: ObjectReport[], noun: string): string[] {
  const guesses = written.filter(({ basis }) => basis === 'ownership').length;
  const verb = guesses === 1 ? 'assumes' : 'assume';
  return guesses > 0
    ? [
        `${count(guesses, noun)} ${verb} that the manifests have not changed since the last apply; --source checks that`,
      ]
    : [];
}

/** What a cap has left is only counted. What needs someone's attention is named. */
export function laterLines({ objects }: Report, names: Names): string[] {
  return collect(objects, ({ deferred }) => (deferred ? [deferred] : [])).map(({ item, objects }) => {
    const which = ['needs-source', 'needs-deploy', 'unhealthy'].includes(item)
      ? `: ${names.some(objects)}`
      : '';
    return `${count(objects.length, 'object')} left for later (${WHY_DEFERRED[item]})${which}`;
  });
}

/** `9 of 18 objects not checked: client-side` */
function coverage(report: Report): string[] {
  const { command, summary, skipped, generated } = report;
  const reasons = Object.entries(skipped)
    .map(([reason, objects]): [string, number] => [reason, objects - (generated?.[reason] ?? 0)])
    .filter(([, objects]) => objects > 0)
    .sort(([, a], [, b]) => b - a);
  if (reasons.length === 0 || command === 'undo') return [];
  const why = reasons.length === 1 ? reasons.map(([reason]) => reason).join() : tally(reasons);
  const made = generatedIn(report);
  const hasUnmanaged = command === 'diff' && reasons.some(([reason]) => reason === 'unmanaged');
  const pointer = hasUnmanaged ? '; `fieldmend inventory` says who made them' : '';
  return [
    `${number(summary.skipped - made)} of ${count(summary.scanned - made, 'object')} not checked: ${why}${pointer}`,
  ];
}

/** When the deletions come, where that could be a surprise. */
export function noticeOf({ command, objects, preview }: Report): string | undefined {
  if (command !== 'migrate') return undefined;
  const { changing } = forecastTotals(objects);
  const goNow = changing.filter(({ forecast }) => forecast?.now);
  const unattended = changing.filter(({ forecast }) => !forecast?.now && !forecast?.awaitsDeploy);
  const isMixed = goNow.length > 0 && goNow.length < changing.length;
  const sentences = [
    preview &&
      goNow.length > 0 &&
      `This run deletes ${isMixed ? 'some of ' : ''}the values itself, without waiting for a deploy.`,
    unattended.length > 0 &&
      (isMixed ? UNATTENDED_PRUNE : `This changes only ownership. ${UNATTENDED_PRUNE}`),
  ];
  return sentences.filter(Boolean).join(' ') || undefined;
}

/** What saying yes brings about, in a line for each timing. */
export function stakesOf({ command, objects }: Report): string | undefined {
  if (command !== 'migrate') return undefined;
  const lines = byTiming(forecastTotals(objects).changing).map(([timing]) => {
    const totals = forecastTotals(objects.filter((object) => timingOf(object) === timing));
    const when = timing.replace(/^./, (letter) => letter.toUpperCase());
    const risks = riskSuffix(totals.changing.flatMap(leftoversOf));
    return printable(
      `${when}: ${describeValues(totals)}${risks}; ${count(totals.rolling.length, 'workload')} will roll.`,
    );
  });
  return lines.join('\n') || undefined;
}
