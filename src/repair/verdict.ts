import {
  goesWithTakeover,
  isApplier,
  nextHas,
  type Inspection,
  type Owner,
  type Subject,
} from '../compare/index.js';
import type { SubjectWithPolicy } from '../decide/index.js';
import { describeUnknownFields } from '../forecast/index.js';
import { fieldPath, type Path } from '../model/fieldset/path.js';
import { resolve } from '../model/fieldset/resolve.js';
import type { KubeObject } from '../model/object/object.js';
import { holdersAt } from '../model/ownership/aliases.js';
import { isBuiltIn } from '../model/ownership/versions.js';
import { count } from '../model/text/words.js';
import { forbidden, isFailing, refusal, type ApplyCheck } from './apply-check.js';
import { diagnose } from './diagnose.js';
import { checkOldEntries } from './old-entries.js';
import { checkRecreation, failedRecreation, isInvalid } from './recreation.js';
import { findRemedy } from './remedy.js';

/** Undefined where the object has no manifest, or no deployer to apply it. */
export async function checkApply(
  given: SubjectWithPolicy,
  inspection: Inspection,
): Promise<ApplyCheck | undefined> {
  const { live, deployer } = given;
  if (deployer.refusal && (!deployer.handsOff || deployer.stillApplies))
    return refusal(deployer.refusal.message, `${deployer.refusal.message}. ${deployer.refusal.hint}`);
  if (deployer.skip ?? (deployer.handsOff && !deployer.stillApplies)) return undefined;
  const attempt = await inspection.apply();
  if (!attempt) return undefined;
  const { answer, unmatched, unknown } = attempt;
  if (answer.outcome === 'refused' && answer.isForbidden) return forbidden(answer.message);
  if (answer.outcome === 'refused' && given.oldEntries)
    return checkOldEntries(given, inspection, answer.message);
  if (deployer.recreates === 'always')
    return checkRecreation(attempt.manifest, inspection.runs, 'its deployer is set to do that.');

  const subject = { ...given, next: attempt.manifest };
  const diagnosis = await diagnose(subject, inspection, attempt);
  const { verdict, named, held, blockers, message, result } = diagnosis;
  const rivalsAt = (path: Path) =>
    holdersAt(live, inspection.ownership().tree, path).filter((owner) => !isApplier(owner, deployer));
  const scalesDown = result && scaleDownBy(subject, rivalsAt(REPLICAS), result);
  const warnings = describeUnknownFields(unknown);
  if (scalesDown)
    warnings.push(`Its apply scales it down from ${scalesDown.from} to ${count(scalesDown.to, 'replica')}.`);
  const inTheWay = named.map((path) => ({ path, holders: rivalsAt(path) }));
  const check = {
    verdict,
    inTheWay,
    held,
    unmatched,
    unknown,
    blockers,
    message,
    result,
    scalesDown,
    warnings,
  };
  if (!isFailing(check)) return check;
  if (
    deployer.recreates &&
    answer.outcome === 'refused' &&
    isInvalid(answer) &&
    (deployer.clientSide ?? !blockers)
  ) {
    if (deployer.recreates === 'fails') return failedRecreation(answer.message);
    return checkRecreation(
      attempt.manifest,
      inspection.runs,
      `the server refuses the change: ${answer.message}`,
    );
  }
  if (deployer.handsOff) {
    // Whoever has opted out of the takeover means other managers' fields to stay.
    if (verdict === 'stuck') return { verdict: 'passes', inTheWay: [], held: inTheWay, result, warnings };
    if (blockers) return { ...check, advice: deployer.handsOff.hint };
  }
  const cure = await findRemedy(subject, inspection, attempt, diagnosis);
  return typeof cure === 'string' ? { ...check, advice: cure } : { ...check, cure };
}

const REPLICAS = fieldPath('spec', 'replicas');

function scaleDownBy(subject: Subject, scalers: Owner[], result: KubeObject): ApplyCheck['scalesDown'] {
  const { live } = subject;
  // A count that goes with a takeover falls back to the default.
  const isReset =
    !nextHas(subject, REPLICAS) && goesWithTakeover(scalers, subject) && isBuiltIn(live.apiVersion);
  const [from, to] = [resolve(live, REPLICAS), isReset ? 1 : resolve(result, REPLICAS)];
  return typeof from === 'number' && typeof to === 'number' && to < from ? { from, to } : undefined;
}
