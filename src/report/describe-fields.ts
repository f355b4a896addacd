import { isServerDefault, timeOf, wasReplaced } from '../compare/index.js';
import {
  frees,
  heldNeedsAttention,
  leavesCreatorsDefault,
  removes,
  type Decision,
  type Plan,
} from '../decide/index.js';
import { riskOf } from '../guards/index.js';
import { formatPath, type Path } from '../model/fieldset/path.js';
import { covers, has, setOf } from '../model/fieldset/set.js';
import { groupBy } from '../model/group.js';
import { ValueTable } from '../model/json/value-table.js';
import { weaklyMemoized } from '../model/memo.js';
import type { KubeObject, ObjectType } from '../model/object/object.js';
import { shownValue } from '../model/object/redact.js';
import { shellWord } from '../model/text/shell.js';
import { overrideAt, reach } from '../policy/index.js';
import type { LoadedSubject } from '../run/load/subject.js';
import { takeFlag } from './formats/words.js';
import type { FieldReport } from './model.js';

/** A plan's decisions as the rows of a report, in the words that its JSON has. */
export function describeFields(subject: LoadedSubject, plan: Plan): readonly FieldReport[] {
  const rows = describeDecisions(subject, plan.decisions);
  return plan.suspects.length > 0
    ? [...rows, ...plan.suspects.map((path) => describeOrphan(path, plan))]
    : rows;
}

const equalRows = new ValueTable<unknown>(50_000);
const sharedRows = new WeakMap<Decision[], FieldReport[]>();

/** Objects that share their decisions share their rows, unless those tell of values, dates or the config file's rules. */
function describeDecisions(subject: LoadedSubject, decisions: Decision[]): FieldReport[] {
  const mayShare = !subject.whole && !subject.keepRules?.length;
  const shared = mayShare ? sharedRows.get(decisions) : undefined;
  if (shared) return shared;

  const maps = subject.whole ? undefined : mapsThatGo(subject.live, decisions);
  const rows = decisions
    .filter((decision) => isWorthARow(subject.live, decision))
    .map((decision) => describeDecision(subject, decision, maps?.get(decision)));
  if (subject.whole) return equalRows.share(rows);
  if (mayShare && rows.every(({ since, by }) => since === undefined && by !== 'unknown'))
    sharedRows.set(decisions, rows);
  return rows;
}

/** An active manager's own field is no finding, unless nothing is known of that manager. */
function isWorthARow(live: KubeObject, decision: Decision): boolean {
  const { kind, role, isDeployers, action, reason } = decision;
  if (kind !== 'value') return false;
  if (isDeployers || action !== 'leave') return true;
  if (leavesCreatorsDefault(live, decision)) return false;
  return role !== 'active' || reason === 'foreign';
}

function classOf({ isDeployers, role, action, contested }: Decision): FieldReport['class'] {
  const isLeft = action === 'leave';
  if (isDeployers) return isLeft && (role === 'active' || contested) ? 'blocked' : 'shared';
  if (role === 'nobody') return 'orphan';
  if (role === 'hand-edit') return 'edit';
  return role === 'active' && isLeft ? 'foreign' : 'leftover';
}

const textOf = weaklyMemoized(formatPath);

function describeDecision(subject: LoadedSubject, decision: Decision, within?: string): FieldReport {
  const { live, whole, keepRules } = subject;
  const { path, owner, role, action, rule, held, bookkeeping, heldBy, override, contested } = decision;
  const row: FieldReport = {
    path: textOf(path),
    ...(owner.operation !== '' && { manager: owner.manager, operation: owner.operation }),
    class: classOf(decision),
    action: frees(decision) ? 'take' : action === 'protect' ? 'keep' : 'leave',
  };
  if (rule) row.rule = rule;
  if (held) row.held = held;
  if (!decision.isDeployers) {
    row.by = owner.by === 'deployer' ? 'former-deployer' : owner.by;
    row.risk = riskOf(live, path);
    if (!whole && (role === 'former-deployer' || removes(decision)) && isServerDefault(live, path))
      row.default = true;
  }
  if (within) row.within = within;
  const keepRule =
    action === 'protect' && keepRules?.find((each) => reach('keep', each.path, live, path) > 0);
  if (keepRule) row.reason = keepRule.reason ?? '';
  const isGuarded =
    action === 'protect' &&
    (rule !== undefined || held === true) &&
    overrideAt(subject.policy, live, path) !== 'keep';
  if (isGuarded && subject.intent.comparesValues && heldNeedsAttention(live, path)) {
    row.attention = true;
    if (override === 'take') row.takeWith = takeFlag(live, row.path);
  }
  if (bookkeeping) row.bookkeeping = bookkeeping;
  if (heldBy !== undefined) row.heldBy = heldBy;
  if (override === 'from') row.takeWith = `--from ${shellWord(owner.manager)}`;
  if (row.class === 'foreign' && owner.by === 'unknown' && wasReplaced(owner, subject)) row.displaced = true;
  if (decision.reason === 'in-atomic-map') row.takeWith = '--take-edits';
  if (contested && role === 'hand-edit') row.takeWith = '--unblock';

  // What is for a person to judge comes with its date, and with its value where content was read.
  const isToJudge =
    role === 'hand-edit' || (!decision.isDeployers && (role === 'active' || subject.intent.comparesValues));
  if (isToJudge && row.class !== 'shared') {
    row.since = timeOf(live, { owner });
    if (whole && !bookkeeping) row.value = shownValue(live, path);
  }
  return row;
}

/**
 * For each value that goes with its whole map, the outermost such map. A forecast shows that as one deletion, so a
 * scan must count it as one. A map that holds only defaults, or is itself a default, comes back.
 */
function mapsThatGo(type: ObjectType, decisions: Decision[]): Map<Decision, string> | undefined {
  const maps = decisions.filter((each) => each.emptied && removes(each) && !isServerDefault(type, each.path));
  if (maps.length === 0) return undefined;
  const going = setOf(maps.map(({ path }) => path));
  const outermost = ({ path }: Decision) =>
    formatPath(path.slice(0, path.findIndex((_, index) => has(going, path.slice(0, index + 1))) + 1));
  const values = decisions.filter(({ kind, path }) => kind === 'value' && covers(going, path));
  const groups = [...groupBy(values, outermost)].filter(
    ([, parts]) =>
      parts.some(({ path }) => !isServerDefault(type, path)) && !parts.some(({ bookkeeping }) => bookkeeping),
  );
  return new Map(groups.flatMap(([map, parts]) => parts.map((part) => [part, map])));
}

function describeOrphan(path: Path, { suspectsConfirmed }: Plan): FieldReport {
  return {
    path: formatPath(path),
    class: 'orphan',
    action: 'leave',
    ...(!suspectsConfirmed && { suspected: true }),
  };
}
