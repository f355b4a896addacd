import {
  asApplied,
  castOf,
  DEPLOYERS,
  NO_EXEMPTIONS,
  targetProblem,
  whyHandsOff,
  type Apps,
} from '../../deployers/index.js';
import type { Source } from '../../input/index.js';
import type { Scope } from '../../kube/index.js';
import type { KubeObject } from '../../model/object/object.js';
import { identityOf } from '../../model/ownership/entry.js';
import type { Delivery, Subject } from '../../plan/index.js';
import type { Policy } from '../../policy/index.js';
import type { Surroundings } from '../../report/index.js';

/** What to look at, and by which rules. */
export interface Job extends Instructions {
  scope: Scope;
  /** `KIND/NAMESPACE/NAME` of the one app whose objects are in scope. */
  app?: string;
  /** List objects that have nothing to say, too. */
  all?: boolean;
}

export interface Instructions {
  policy: Policy;
  source?: Source;
}

/** A subject, with what only reports say of it. */
export interface LoadedSubject extends Subject, Surroundings {}

type Known = Pick<Subject, 'whole' | 'versions' | 'pending'> & { context?: string; apps?: Apps };

/** The one place that puts an object's facts together, whether it comes from a list, a read or a file. */
export function subjectOf(live: KubeObject, { policy, source }: Instructions, known: Known): LoadedSubject {
  const { whole, versions, pending, context, apps } = known;
  const entries = (live.metadata.managedFields ?? []).map(identityOf);
  const cast = castOf(live, entries, policy);
  const { app, exemptions = NO_EXEMPTIONS, warnings } = apps?.about(live, cast.target) ?? {};
  const rendered = source?.find(live);
  const next =
    rendered && cast.target !== undefined ? asApplied(rendered, live, cast, policy, pending) : undefined;
  const options = DEPLOYERS.flatMap((deployer) => deployer.objectOptions?.(live) ?? []);
  const optionSkip = entries.length > 0 ? options.find(({ skip }) => skip)?.skip : undefined;
  const delivery: Delivery = {
    target: cast.target,
    atWork: cast.atWork,
    handsOff:
      whyHandsOff(live, next) ?? (exemptions.skip?.reason === 'opted-out' ? exemptions.skip : undefined),
    skip: optionSkip ?? targetProblem(entries, cast, policy, next !== undefined) ?? exemptions.skip,
    managers: [exemptions, ...options].flatMap(({ managers }) => managers),
    paths: exemptions.paths,
  };
  return { live, whole, versions, policy, delivery, next, pending, context, app, warnings };
}
