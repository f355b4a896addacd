import {
  FreshInstall,
  goesWithTakeover,
  isApplier,
  nextHas,
  type ApplyVerdict,
  type Inspection,
  type Owner,
  type StayingValue,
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
import { diagnose, type Diagnosis } from './diagnose.js';
import { findRemedy, type Cure } from './remedy.js';

/** What the deployer's apply would do, and what to do about it. */
export interface ApplyCheck extends Pick<Diagnosis, 'verdict' | 'blockers' | 'message'> {
  /** The fields in the way, each with the other managers that hold it. */
  inTheWay: StayingValue[];
  /** Dropped values that will stay for a good reason. */
  held?: Diagnosis['held'];
  /** Conflicting fields that no entry has under that name. */
  unmatched?: string[];
  /** The apply passes, and leaves the workload with fewer replicas. */
  scalesDown?: { from: number; to: number };
  /** The server refuses the change, and the deployer is set to delete and re-create the object then. */
  recreates?: true;
  /** For a release that Helm upgrades client-side: the fields at which a switch to server-side would conflict. */
  conflictsOnSwitch?: Path[];
  /** What a passing apply does that its user may not expect. */
  warnings?: string[];
  cure?: Cure;
  /** Where there is no cure, what to do instead. */
  advice?: string;
}

export function isFailing(apply: { verdict: ApplyVerdict } | undefined): boolean {
  return apply !== undefined && apply.verdict !== 'passes' && apply.verdict !== 'new';
}

export function refusal(message: string, advice: string): ApplyCheck {
  return { verdict: 'refused', inTheWay: [], message, advice };
}

/** Undefined where the object has no manifest, or no deployer to apply it. */
export async function checkApply(
  given: SubjectWithPolicy,
  inspection: Inspection,
): Promise<ApplyCheck | undefined> {
  const { live, deployer } = given;
  if (deployer.handsOff) return undefined;
  if (deployer.refusal)
    return refusal(deployer.refusal.message, `${deployer.refusal.message}. ${deployer.refusal.hint}`);
  const attempt = deployer.skip ? undefined : await inspection.apply();
  if (!attempt) return undefined;

  const subject = { ...given, next: attempt.manifest };
  const diagnosis = await diagnose(subject, inspection, attempt);
  const { verdict, named, held, blockers, message, result } = diagnosis;
  const rivalsAt = (path: Path) =>
    holdersAt(live, inspection.ownership().tree, path).filter((owner) => !isApplier(owner, deployer));
  const scalesDown = result && scaleDownBy(subject, rivalsAt(REPLICAS), result);
  const warnings = describeUnknownFields(attempt.unknown);
  if (scalesDown)
    warnings.push(`Its apply scales it down from ${scalesDown.from} to ${count(scalesDown.to, 'replica')}.`);
  const inTheWay = named.map((path) => ({ path, holders: rivalsAt(path) }));
  const { unmatched } = attempt;
  const check = { verdict, inTheWay, held, unmatched, blockers, message, scalesDown, warnings };
  if (!isFailing(check)) return check;

  if (
    !blockers &&
    deployer.recreates &&
    (await new FreshInstall(attempt.manifest, inspection.runs).object())
  ) {
    warnings.push(`It will be deleted and made anew, since the server refuses the change: ${message ?? ''}`);
    return { verdict: 'passes', inTheWay: [], recreates: true, warnings };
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
