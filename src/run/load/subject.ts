import type { Subject } from '../../compare/index.js';
import {
  mayDeleteNow,
  onlyUnblocks,
  type Intent,
  type Plan,
  type SubjectWithPolicy,
} from '../../decide/index.js';
import type { ChartCrds } from '../../deployers/command/rendering.js';
import { deployedState, readRecords, type Apps, type Deployed, type Stated } from '../../deployers/index.js';
import type { Source } from '../../input/index.js';
import type { Scope } from '../../kube/index.js';
import type { KubeObject } from '../../model/object/object.js';
import {
  keepRulesFor,
  managersFor,
  policyFor,
  whyIgnored,
  type KeepRule,
  type Policy,
} from '../../policy/index.js';
import type { DeclaredObject } from './declared-objects.js';
import type { AppSources, RenderedApps } from './rendered-apps.js';

/** What to look at, and by which rules. */
export interface Job extends Instructions {
  scope: Scope;
  /** `KIND/NAMESPACE/NAME` of the one app whose objects are in scope. */
  app?: string;
  /**
   * - `also`: a namespace covers the cluster-scoped objects that its Helm releases or the source name.
   * - `only`: the scope is the source's objects, as for a deploy command.
   */
  coversDeclared?: 'also' | 'only';
  /** The `crds/` of a deploy command's chart. */
  crds?: ChartCrds;
  /** Hears of each object that is declared in scope, and was not found there. */
  onUnseen?: (object: DeclaredObject) => void;
  /** The ids of the releases and apps in whose scope an object is, although it is not on their list. */
  leftBy?: (live: KubeObject) => string[];
  appSources?: AppSources;
  /** The scope is the apps that `appSources` renders. */
  coversOnlyApps?: boolean;
  /** The source has all the manifests that its deployer has in scope. */
  isComplete?: boolean;
  /** The command that the user ran, where the journal must tell it from `migrate`. */
  invokedAs?: 'fix';
}

export interface Instructions {
  policy: Policy;
  intent: Intent;
  source?: Source;
  /** The apps that the source is from. */
  rendered?: RenderedApps;
  scope?: Scope;
  /** The hooks that a deploy command runs. */
  hooks?: KubeObject[];
  /** The objects that the deploy deletes before it applies any. */
  deletedFirst?: KubeObject[];
  /** What a deploy command says of the deployer. */
  stated?: Stated;
  /** `--to` asks what that deployer's switch to server-side apply would do. */
  assumesSwitch?: boolean;
  /** The run says who changed each value, which after an earlier run only its journal tells. */
  namesAuthors?: boolean;
  /** The run writes nothing, so it may go by evidence that is too weak to delete on. */
  onlyReads?: boolean;
  /** Hears of each plan that was made with the object's content. */
  onAssessed?: (subject: SubjectWithPolicy, plan: Plan) => void;
}

/** A subject, with what only reports say of it. */
export interface LoadedSubject extends SubjectWithPolicy, Deployed {
  context?: string;
  keepRules?: KeepRule[];
}

type Known = Pick<Subject, 'whole' | 'versions' | 'pending' | 'earlierClaims'> & {
  context?: string;
  apps?: Apps;
};

/**
 * The one place that puts an object's facts together, whether it comes from a list, a read or a file.
 * On a cluster, `recordsFor` must have settled first.
 */
export function subjectOf(live: KubeObject, instructions: Instructions, known: Known): LoadedSubject {
  const { whole, versions, pending, earlierClaims, context, apps } = known;
  const { config } = instructions.policy;
  const { intent } = instructions;
  const policy = policyFor(instructions.policy, live);
  const writes = !instructions.onlyReads && !instructions.assumesSwitch;
  const configuredManagers = managersFor(config, live);
  const rendered = instructions.source?.find(live);
  const { renderAgain, renderTwiceAsNew } = instructions.source ?? {};
  const deployed = deployedState(live, {
    stated: statedBy(instructions, live),
    configuredManagers,
    rendered,
    renderedCopies: instructions.source?.earlierCopies?.(live),
    template: instructions.source?.templateOf?.(live),
    speaker: writes ? undefined : instructions.rendered?.speakerFor(live),
    apps,
    pending,
    onlyReads: instructions.onlyReads,
    move: policy.to !== undefined && !instructions.source ? { to: policy.to, from: policy.from } : undefined,
    everyRelease: mayDeleteNow(intent),
  });
  const ignored = whyIgnored(config, live);
  if (ignored) {
    Object.assign(deployed.deployer, { handsOff: ignored, stillApplies: false });
    Object.assign(deployed, { failure: undefined, warnings: [] });
  }
  return Object.assign(deployed, {
    live,
    whole,
    versions,
    policy,
    intent,
    pending,
    earlierClaims,
    renderAgain: rendered && renderAgain && (() => renderAgain(rendered)),
    renderTwiceAsNew: rendered && renderTwiceAsNew && (() => renderTwiceAsNew(rendered)),
    configuredManagers,
    context,
    keepRules: keepRulesFor(config, live),
  });
}

/** The reads that `subjectOf` needs done for this object, if any are left. */
export function recordsFor(
  live: KubeObject,
  instructions: Instructions,
  apps: Apps,
): Promise<unknown> | undefined {
  const { source, intent } = instructions;
  const stated = statedBy(instructions, live);
  return readRecords(live, {
    stated,
    apps,
    everyRelease: mayDeleteNow(intent),
    rendered: source?.find(live),
    template: source?.templateOf?.(live),
  });
}

/** The user's word on the deployer. To clear the way for it is to prepare for its server-side apply. */
function statedBy(
  { stated, policy, intent, assumesSwitch, rendered }: Instructions,
  live: KubeObject,
): Stated {
  const { to, forceConflicts } = policy;
  if (stated) return to === undefined ? stated : { ...stated, manager: to };
  if (to === undefined) return { ...rendered?.adopterOf(live), force: forceConflicts };
  return {
    manager: to,
    force: forceConflicts,
    serverSide: onlyUnblocks(intent) || assumesSwitch,
    confirms: mayDeleteNow(intent),
  };
}
