import { timeOf } from '../compare/index.js';
import type { JudgedDifference } from '../decide/index.js';
import { riskOf } from '../guards/index.js';
import { formatPath } from '../model/fieldset/path.js';
import { groupBy } from '../model/group.js';
import type { Json } from '../model/json/value.js';
import { isSensitive, REDACTED } from '../model/object/redact.js';
import type { ObjectResult } from '../run/result.js';
import { WHOLE_OBJECT, type DifferenceReport } from './model.js';

export function describeDifferences(
  result: ObjectResult,
  differences: JudgedDifference[],
): DifferenceReport[] {
  return asStructures(differences).map((difference) => describeDifference(result, difference));
}

/** The parts of a structure that one writer has added or removed, such as a probe, read as one difference. */
function asStructures(differences: JudgedDifference[]): JudgedDifference[] {
  const groups = groupBy(differences, (difference) => difference.within ?? difference);
  return [...groups.values()].flatMap((parts) => {
    const [first, ...others] = parts;
    const isAlike = ({ kind, by, owner, nextApply, mayBeDefault, hold }: JudgedDifference) =>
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
    const attention = parts.some((part) => part.attention);
    return { ...first, path, attention, [first.kind === 'extra' ? 'live' : 'wanted']: value };
  });
}

function describeDifference(object: ObjectResult, difference: JudgedDifference): DifferenceReport {
  const { path, kind, live, wanted, by, owner, atomic, nextApply, mayBeDefault, hold, attention } =
    difference;
  const shown = (value: Json | undefined) =>
    value !== undefined && isSensitive(object, path) ? REDACTED : value;
  return {
    path: formatPath(path) || WHOLE_OBJECT,
    elements: path,
    kind,
    live: shown(live),
    wanted: shown(wanted),
    by,
    manager: owner?.manager,
    subresource: owner?.subresource || undefined,
    since: object.subject && timeOf(object.subject.live, difference),
    atomic,
    risk: riskOf(object, path, live ?? wanted),
    nextApply,
    attention,
    volatile: difference.volatile,
    displaced: difference.displaced,
    ...hold,
    mayBeDefault: mayBeDefault || undefined,
  };
}
