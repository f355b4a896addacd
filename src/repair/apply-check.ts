import type { ApplyVerdict, StayingValue, ValueDifference } from '../compare/index.js';
import type { Path } from '../model/fieldset/path.js';
import type { Entry } from '../model/ownership/entry.js';
import type { Diagnosis } from './diagnose.js';
import type { Cure } from './remedy.js';

/** What the deploy would do with one object, and what to do about it. */
export interface ApplyCheck extends Pick<Diagnosis, 'verdict' | 'blockers' | 'message' | 'result'> {
  /** The fields in the way, each with the other managers that hold it. */
  inTheWay: StayingValue[];
  /** Dropped values that will stay for a good reason. */
  held?: Diagnosis['held'];
  /** Conflicting fields that no entry has under that name. */
  unmatched?: string[];
  /** The entries at old API versions that the apply fails on. */
  oldEntries?: Entry[];
  /** The manifest's fields that its type lacks, and that are left out. */
  unknown?: string[];
  /** The hand edits that the apply resets or deletes. */
  overwrites?: ValueDifference[];
  /** The values that are drawn anew for each deploy, and whether that restarts the pods. */
  volatile?: { paths: Path[]; rollout: boolean };
  /** The apply passes, and leaves the workload with fewer replicas. */
  scalesDown?: { from: number; to: number };
  /** The deployer deletes the object, and makes it anew. */
  recreates?: true;
  /** For `deletes`: the object that takes this one along, as `TYPE/[NAMESPACE/]NAME`. */
  because?: string;
  /** Why the deletion needs the user's consent. */
  hazard?: Hazard;
  /** `--allow-delete` has given that consent. */
  allowed?: true;
  /** For a release that Helm upgrades client-side: the fields at which a switch to server-side would conflict. */
  conflictsOnSwitch?: Path[];
  /** What a passing apply does that its user may not expect. */
  warnings?: string[];
  cure?: Cure;
  /** Where there is no cure, what to do instead. */
  advice?: string;
}

export type Hazard = 'contested' | 'data' | 'in-use';

export function isFailing(apply: { verdict: ApplyVerdict } | undefined): boolean {
  return apply?.verdict === 'conflict' || apply?.verdict === 'refused' || apply?.verdict === 'stuck';
}

export function refusal(message: string, advice: string): ApplyCheck {
  return { verdict: 'refused', inTheWay: [], message, advice };
}

/** The verdict on a request that the user has no right to send. */
export const forbidden = (message: string): ApplyCheck => refusal(message, ASK_FOR_THE_RIGHT);

export const ASK_FOR_THE_RIGHT =
  'Ask for that right. If another user deploys, run this as that user, or with --as.';
