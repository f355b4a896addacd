import { RISKS, type Risk } from '../../guards/index.js';
import { groupBy } from '../../model/group.js';
import type { ObjectReport, Report, Status } from '../model.js';
import {
  changesOf,
  collect,
  deletesNow,
  deletionsOf,
  forecastTotals,
  isKept,
  isOpen,
  isPruned,
  isWritten,
  leftoversOf,
  manifestChangesOf,
  takeoversOf,
} from '../totals.js';
import {
  count,
  describeValues,
  keptLabel,
  number,
  PRUNE_NOTICE,
  someOf,
  WHY_DEFERRED,
  type Names,
} from './words.js';

// What every format for people starts with. Not escaped.

const STATUS_ORDER: readonly Status[] = [
  ...(['migrated', 'restored', 'verified', 'fixable', 'restorable', 'pending', 'different'] as const),
  ...(['review', 'failed', 'skipped', 'clean'] as const),
];

export function statusCounts({ summary }: Report): { status: Status; objects: number }[] {
  return STATUS_ORDER.map((status) => ({ status, objects: summary[status] ?? 0 })).filter(
    ({ objects }) => objects > 0,
  );
}

/** `Read 12 objects: 3 fixable, 1 to review, 8 clean.` */
export function summarySentence(report: Report): string {
  const { verdicts, summary } = report;
  const parts = verdicts
    ? tally([
        ...Object.entries({
          'in conflict': verdicts.conflict,
          refused: verdicts.refused,
          stuck: verdicts.stuck,
        }),
        ...Object.entries({
          failed: summary.failed,
          passing: verdicts.passes,
          new: verdicts.new,
          skipped: summary.skipped,
        }),
      ])
    : tally(
        statusCounts(report).map(({ status, objects }) => [
          status === 'review' ? 'to review' : status,
          objects,
        ]),
      );
  return `Read ${count(summary.scanned, 'object')}${parts && `: ${parts}`}.`;
}

/** What the run comes to, a line for each thing. */
export function totalLines(report: Report, names: Names): string[] {
  const ofCommand = {
    scan: scanTotals,
    migrate: migrationTotals,
    undo: undoTotals,
    verify: () => [],
    check: () => [],
  };
  return [...ofCommand[report.command](report, names), ...laterLines(report, names), ...coverage(report)];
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

function* migrationTotals(report: Report, names: Names): Iterable<string> {
  const { objects, preview } = report;
  const totals = forecastTotals(objects);
  const { written, changing, rolling, unchecked } = totals;
  if (written.length > 0) {
    const isDone = deletesNow(report) && !preview;
    const when = deletesNow(report) ? (preview ? ' now, by fieldmend itself' : '') : ' at the next reconcile';
    const migrated = `${count(written.length, 'object')} ${preview ? 'to migrate' : 'migrated'}`;
    const affected = new Set([...changing, ...written.filter((each) => manifestChangesOf(each).length > 0)])
      .size;
    const unaffected = `${number(written.length - affected)} only in ownership${deletesNow(report) ? ' or bookkeeping' : ''}`;
    yield `${migrated}: ${number(affected)} ${isDone ? 'changed' : 'will change'}, ${unaffected}`;
    yield `${describeValues(totals)}${when}${riskSuffix(changing.flatMap(leftoversOf))}`;
    yield `${count(rolling.length, 'workload')} ${isDone ? 'rolled' : 'will roll'}${rolling.length > 0 ? `: ${names.some(rolling, 3)}` : ''}`;
  }
  const takeovers = objects.filter(isOpen).flatMap(takeoversOf).length;
  if (takeovers > 0) yield `${count(takeovers, 'more value')} deleted by the controller's own takeover`;
  const brought = written.flatMap(manifestChangesOf).length;
  if (brought > 0) yield `${count(brought, 'more change')} brought by the new manifest itself`;
  const kept = groupBy(
    written.flatMap(({ fields }) => fields.filter(isKept)),
    keptLabel,
  );
  if (kept.size > 0) {
    const causes = [...kept].map(([label, fields]): [string, number] => [label, fields.length]);
    yield `${count([...kept.values()].flat().length, 'field')} kept: ${tally(causes)}`;
  }
  if (unchecked.length > 0) {
    yield `${count(unchecked.length, 'forecast')} local, not checked by the server: ${names.some(unchecked)}`;
  }
  if (preview || !deletesNow(report)) yield* assumption(written, 'forecast');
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
    ? [`${count(guesses, noun)} ${verb} that Git has not moved on since the last apply; --source checks that`]
    : [];
}

/** What a cap has left is only counted. What needs someone's attention is named. */
export function laterLines({ objects }: Report, names: Names): string[] {
  return collect(objects, ({ deferred }) => (deferred ? [deferred] : [])).map(({ item, objects }) => {
    const which = item === 'needs-source' || item === 'unhealthy' ? `: ${names.some(objects)}` : '';
    return `${count(objects.length, 'object')} left for later (${WHY_DEFERRED[item]})${which}`;
  });
}

/** `9 of 18 objects not checked: client-side` */
function coverage({ command, summary, skipped }: Report): string[] {
  const reasons = Object.entries(skipped).sort(([, a], [, b]) => b - a);
  if (summary.skipped === 0 || command === 'undo') return [];
  const why = reasons.length === 1 ? Object.keys(skipped).join() : tally(reasons);
  return [`${number(summary.skipped)} of ${count(summary.scanned, 'object')} not checked: ${why}`];
}

/** That the deletions come later, and unannounced. */
export function noticeOf(report: Report): string | undefined {
  const { command, objects } = report;
  if (command !== 'migrate' || forecastTotals(objects).changing.length === 0) return undefined;
  if (!deletesNow(report)) return PRUNE_NOTICE;
  return report.preview
    ? 'With --now the values go as soon as you confirm, not at the next reconcile.'
    : undefined;
}

/** `2 security, 5 config` */
export function riskTally(items: readonly { risk?: Risk }[]): string {
  return tally(RISKS.map((risk) => [risk, items.filter((item) => item.risk === risk).length]));
}

const riskSuffix = (items: readonly { risk?: Risk }[]) => riskTally(items).replace(/.+/, ' ($&)');

export function tally(counts: [string, number][]): string {
  return counts.flatMap(([label, value]) => (value > 0 ? [`${number(value)} ${label}`] : [])).join(', ');
}

/** What saying yes brings about, in one line. */
export function stakesOf(report: Report): string | undefined {
  const totals = forecastTotals(report.objects);
  if (report.command !== 'migrate' || totals.changing.length === 0) return undefined;
  const when = deletesNow(report) ? 'Now' : 'At the next reconcile';
  const risks = riskSuffix(totals.changing.flatMap(leftoversOf));
  return `${when}: ${describeValues(totals)}${risks}; ${count(totals.rolling.length, 'workload')} will roll.`;
}
