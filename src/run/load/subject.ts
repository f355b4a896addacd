import { deployedState, type Apps, type Deployed } from '../../deployers/index.js';
import type { Source } from '../../input/index.js';
import type { Scope } from '../../kube/index.js';
import type { KubeObject } from '../../model/object/object.js';
import type { Plan, Subject } from '../../plan/index.js';
import { keepRulesFor, policyFor, whyIgnored, type KeepRule, type Policy } from '../../policy/index.js';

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
  invocation?: Invocation;
  /** Hears of each plan that was made with the object's content. */
  onAssessed?: (subject: Subject, plan: Plan) => void;
}

/** The flags of this run that a printed remedy must repeat. */
export interface Invocation {
  words: string[];
  namesContext: boolean;
}

/** A subject, with what only reports say of it. */
export interface LoadedSubject extends Subject, Deployed {
  context?: string;
  keepRules?: KeepRule[];
}

type Known = Pick<Subject, 'whole' | 'versions' | 'pending'> & { context?: string; apps?: Apps };

/**
 * The one place that puts an object's facts together, whether it comes from a list, a read or a file.
 * On a cluster, `readRecords` must have settled first.
 */
export function subjectOf(live: KubeObject, instructions: Instructions, known: Known): LoadedSubject {
  const { whole, versions, pending, context, apps } = known;
  const { config } = instructions.policy;
  const policy = policyFor(instructions.policy, live);
  const deployed = deployedState(live, { policy, rendered: instructions.source?.find(live), apps, pending });
  const ignored = whyIgnored(config, live);
  if (ignored) {
    deployed.delivery.handsOff = ignored;
    Object.assign(deployed, { failure: undefined, warnings: [] });
  }
  return Object.assign(deployed, {
    live,
    whole,
    versions,
    policy,
    pending,
    context,
    keepRules: keepRulesFor(config, live),
  });
}
