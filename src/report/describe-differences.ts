import { touchesIgnored, type By, type ValueComparison, type ValueDifference } from '../compare/index.js';
import { heldNeedsAttention, holdOn, needsAttention, type Hold } from '../decide/index.js';
import { riskOf } from '../guards/index.js';
import { formatPath } from '../model/fieldset/path.js';
import { groupBy } from '../model/group.js';
import type { Json } from '../model/json/value.js';
import { isSensitive, REDACTED } from '../model/object/redact.js';
import { entryId, identityOf } from '../model/ownership/entry.js';
import { overrideAt } from '../policy/index.js';
import type { Described } from './describe.js';
import { WHOLE_OBJECT, type DifferenceReport, type ObjectReport } from './model.js';

/** A comparison of values as the reports tell it. */
export function describeDifferences(
  subject: Described,
  { differences, checked }: ValueComparison,
): ObjectReport {
  const { live, context, deployer, basis, app, release, warnings = [] } = subject;
  const rows = differenceRows(subject, differences);
  return {
    context,
    apiVersion: live.apiVersion,
    kind: live.kind,
    namespace: live.metadata.namespace || undefined,
    name: live.metadata.name,
    target: deployer.manager,
    inferred: deployer.inferred,
    basis,
    app,
    release,
    status: statusOf(rows),
    comparedLocally: checked === 'local' || undefined,
    warnings: warnings.length > 0 ? warnings : undefined,
    staleManagers: [],
    fields: [],
    differences: rows,
  };
}

/** `hold` is the guard that keeps the value, unless the user has accepted it. */
type Judged = ValueDifference & { hold?: Hold };

export function differenceRows(subject: Described, differences: ValueDifference[]): DifferenceReport[] {
  const judged = differences.map((each): Judged => {
    if (isKept(subject, each)) return { ...each, by: 'kept' };
    return each.by === 'kept' ? { ...each, hold: holdOn(subject.live, each) } : each;
  });
  return asStructures(judged).map((difference) => describeDifference(subject, difference));
}

/** An object that is declared and does not exist. */
export function describeMissingObject(report: ObjectReport, by: By): ObjectReport {
  const difference: DifferenceReport = {
    path: WHOLE_OBJECT,
    elements: [],
    kind: 'missing',
    by,
    risk: riskOf(report, []),
    nextApply: 'resets',
    attention: needsAttention(report, [], by),
  };
  return { ...report, status: statusOf([difference]), differences: [difference] };
}

const statusOf = (rows: DifferenceReport[]) =>
  rows.some(({ attention }) => attention) ? 'different' : 'clean';

/** Whether a keep rule, or the deployer's own ignore rules, say that the field is meant to differ. */
function isKept({ live, policy, deployer }: Described, { path, kind, by, owners }: ValueDifference): boolean {
  if (by === 'controller') return false;
  // A rule about a part of a list item does not excuse the whole item, but it may be all that changed in a value.
  const isIgnored = deployer.ignoredPaths.some(
    (steps) => (steps.length <= path.length || kind === 'changed') && touchesIgnored(steps, path, live),
  );
  return (
    isIgnored ||
    owners.some(({ manager }) => deployer.ignoredManagers.includes(manager)) ||
    overrideAt(policy, live, path) === 'keep'
  );
}

/** The parts of a structure that one writer has added or removed, such as a probe, read as one difference. */
function asStructures(differences: Judged[]): Judged[] {
  const groups = groupBy(differences, (difference) => difference.within ?? difference);
  return [...groups.values()].flatMap((parts) => {
    const [first, ...others] = parts;
    const isAlike = ({ kind, by, owner, nextApply, mayBeDefault, hold }: Judged) =>
      kind === first?.kind &&
      by === first.by &&
      owner === first.owner &&
      hold?.rule === first.hold?.rule &&
      hold?.held === first.hold?.held &&
      nextApply === first.nextApply &&
      mayBeDefault === first.mayBeDefault;
    if (!first?.within || others.length === 0 || !others.every(isAlike) || first.kind === 'changed')
      return parts;
    const { path, value } = first.within;
    return first.kind === 'extra' ? { ...first, path, live: value } : { ...first, path, wanted: value };
  });
}

function describeDifference({ live: object }: Described, difference: Judged): DifferenceReport {
  const { path, kind, live, wanted, by, owner, since, nextApply, mayBeDefault, hold } = difference;
  const shown = (value: Json | undefined) =>
    value !== undefined && isSensitive(object, path) ? REDACTED : value;
  const entry =
    owner && object.metadata.managedFields?.find((raw) => entryId(identityOf(raw)) === entryId(owner));
  return {
    path: formatPath(path),
    elements: path,
    kind,
    live: shown(live),
    wanted: shown(wanted),
    by,
    manager: owner?.manager,
    subresource: owner?.subresource || undefined,
    since: since ?? entry?.time,
    risk: riskOf(object, path, live ?? wanted),
    nextApply,
    attention: hold ? heldNeedsAttention(object, path) : needsAttention(object, path, by, live ?? wanted),
    ...hold,
    mayBeDefault: mayBeDefault || undefined,
  };
}
