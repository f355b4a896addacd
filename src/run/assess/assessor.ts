import {
  changedDefaults,
  changesBetween,
  comingBack,
  findCulprits,
  findDefaults,
  isPartialManifest,
  manifestLeaves,
  mayDependOnOthers,
  prunesOpaqueValue,
  reallocated,
  releasedTooEarly,
  restartsPods,
  strandingEgress,
  unownedCasualties,
  type Change,
  type DryRuns,
  type Forecast,
  type Trial,
} from '../../forecast/index.js';
import {
  difference,
  EMPTY,
  isEmpty,
  leavesOf,
  setOf,
  union,
  type FieldSet,
  type Path,
} from '../../model/fieldset/index.js';
import { redactChanges, type KubeObject } from '../../model/object/index.js';
import { isApplyOf, isBuiltIn, ownedFields, parseEntries, type Entry } from '../../model/ownership/index.js';
import { prunes, removals, valuePaths, type Facts, type Plan } from '../../plan/index.js';
import type { Policy, Rule } from '../../policy/index.js';
import { Drafter, type Draft } from './draft.js';

/** Dry runs spent on finding the culprits of one refusal. */
const CULPRIT_BUDGET = 48;
/** Every round holds back more, so this is only reached if a guard fails to hold. */
const MAX_ROUNDS = 12;

export interface Appraised {
  plan: Plan;
  after: Entry[];
  forecast: Forecast;
  /** What each guard by forecast found, whether or not it is unprotected. */
  holds: ReadonlyMap<Rule, FieldSet>;
}

/**
 * Plans one live object against the server. Each round plans, plays the next reconcile as a dry run, and
 * lets the guards by forecast hold back more, until they find nothing to add.
 */
export class Appraisal {
  private readonly live: KubeObject;
  private readonly drafter: Drafter;
  private readonly owned: FieldSet;
  private readonly holds = new Map<Rule, FieldSet>();
  private defaults = EMPTY;
  private orphans: FieldSet | undefined;
  private examined = EMPTY;
  private shape: FieldSet | undefined;

  constructor(
    private readonly runs: DryRuns,
    private readonly policy: Policy,
    private readonly facts: Facts,
  ) {
    this.live = runs.live;
    this.drafter = new Drafter(runs, policy, facts);
    this.owned = ownedFields(this.drafter.before);
    this.orphans = facts.orphans;
  }

  async run(): Promise<Appraised> {
    let draft = this.draft();
    if (this.needsShape(draft)) {
      this.shape = await this.runs.shape();
      draft = this.draft();
    }
    if (this.holdsEarlyReleases(draft)) draft = this.draft();
    draft = await this.withDefaultsTaken(draft);
    for (let round = 0; round < MAX_ROUNDS; round++) {
      const forecast = (await this.holdsCasualties(draft)) ? undefined : await this.forecast(draft);
      if (forecast) return { plan: draft.plan, after: draft.after, forecast, holds: this.holds };
      draft = this.draft();
    }
    throw new Error('no safe plan was found: the forecast kept changing as fields were held back');
  }

  /** Without the server's view of its fields, the projection would have to guess at these objects. */
  private needsShape({ plan }: Draft): boolean {
    if (plan.status !== 'fixable') return false;
    if (this.policy.orphans || this.facts.manifest) return true;
    return !isBuiltIn(this.live.apiVersion) && plan.decisions.some((each) => prunes(each) || each.ifDefault);
  }

  private draft(holds: Facts['holds'] = this.holds): Draft {
    return this.drafter.draft({ defaults: this.defaults, orphans: this.orphans, holds }, this.shape);
  }

  private holdsEarlyReleases({ plan }: Draft): boolean {
    if (!this.shape || this.facts.manifest || isBuiltIn(this.live.apiVersion)) return false;
    const released = valuePaths(
      plan,
      (each) => prunes(each) && each.owner.role === 'kept' && !!each.explicit,
    );
    return this.hold('rejected', releasedTooEarly(released, this.appliedBy(plan), this.shape));
  }

  private appliedBy({ target }: Plan): FieldSet {
    return ownedFields(this.drafter.before.filter((entry) => isApplyOf(entry, target)));
  }

  /** Hopes first that every candidate is a default. It mostly is, and that dry run is then the forecast too. */
  private async withDefaultsTaken(cautious: Draft): Promise<Draft> {
    const candidates = valuePaths(cautious.plan, (decision) => decision.ifDefault === true);
    if (candidates.length === 0) return cautious;
    this.defaults = setOf(candidates);
    const hopeful = this.draft();
    const trial = await this.drafter.tryOut(hopeful);
    const back = comingBack(this.live, trial, candidates);
    if (back.length === candidates.length) return hopeful;
    const rest = candidates.filter((path) => !back.includes(path));
    const doubtful = trial.outcome === 'refused' ? rest : rest.filter(mayDependOnOthers);
    const more =
      trial.outcome === 'refused' || doubtful.length > 1 ? await findDefaults(this.runs, doubtful) : [];
    this.defaults = setOf([...back, ...more]);
    return this.draft();
  }

  /** The `collateral` guard, for values that nobody owns. */
  private async holdsCasualties({ projection }: Draft): Promise<boolean> {
    if (this.policy.unprotect.includes('collateral')) return false;
    const claimed = union(this.owned, this.orphans ?? EMPTY);
    if (prunesOpaqueValue(this.live, projection, claimed)) this.shape ??= await this.runs.shape();
    const fresh = difference(
      setOf(unownedCasualties(this.live, projection, claimed, this.shape)),
      this.examined,
    );
    this.examined = union(this.examined, fresh);
    const values = difference(fresh, setOf(await findDefaults(this.runs, leavesOf(fresh))));
    if (isEmpty(values)) return false;
    this.orphans = union(this.orphans ?? EMPTY, values);
    return this.hold('collateral', leavesOf(values));
  }

  /** Undefined if a guard has held back more, and the plan must be made again. */
  private async forecast(draft: Draft): Promise<Forecast | undefined> {
    const { live } = this;
    const trial = await this.drafter.tryOut(draft);
    if (trial.outcome === 'refused') {
      this.hold('rejected', await this.culprits(draft, trial.message));
      return undefined;
    }
    const result = trial.outcome === 'accepted' ? trial.object : draft.projection.object;
    const answered = result === live ? [] : parseEntries(result.metadata.managedFields);
    const changes = changesBetween(
      live,
      result,
      union(this.owned, this.shape ?? EMPTY, ownedFields(answered)),
    );
    if (this.revokesDefaults(draft.plan, trial) || this.holdsByChanges(draft.plan, result, changes))
      return undefined;
    const checked = trial.outcome === 'accepted' ? 'server' : 'local';
    return { checked, rollout: restartsPods(live, result), changes: redactChanges(live, changes) };
  }

  private async culprits({ plan, projection }: Draft, refusal: string): Promise<Path[]> {
    const suspects = removals(plan, projection.pruned);
    const accepts = async (removed: Path[]) => {
      const held = union(this.holds.get('rejected') ?? EMPTY, difference(setOf(suspects), setOf(removed)));
      const trial = await this.drafter.tryOut(this.draft(new Map([...this.holds, ['rejected', held]])));
      return trial.outcome !== 'refused';
    };
    // A server that refuses any write at all says nothing about these fields.
    const idle = await this.runs.content(this.live);
    if (idle.outcome === 'refused') throw new Error(`the server refuses the write: ${idle.message}`);
    const culprits = await findCulprits(suspects, accepts, CULPRIT_BUDGET);
    if (!culprits?.length) throw new Error(`the server would refuse the controller's next apply: ${refusal}`);
    return culprits;
  }

  /** A value that came back by itself may not do so together with the other removals. */
  private revokesDefaults(plan: Plan, trial: Trial): boolean {
    const taken = valuePaths(plan, (decision) => decision.ifDefault === true && prunes(decision));
    const lost = difference(setOf(taken), setOf(comingBack(this.live, trial, taken)));
    this.defaults = difference(this.defaults, lost);
    return !isEmpty(lost);
  }

  private holdsByChanges(plan: Plan, result: KubeObject, changes: Change[]): boolean {
    const leftovers = valuePaths(plan, (each) => prunes(each) && !each.ifDefault && !each.bookkeeping);
    const known = union(this.owned, this.orphans ?? EMPTY);
    const { manifest } = this.facts;
    const declared = manifest ? manifestLeaves(manifest, changes, known) : leavesOf(this.appliedBy(plan));
    if (isPartialManifest(changes, declared, known) && this.hold('partial-manifest', leftovers)) return true;
    if (this.hold('exposure', reallocated(changes, leftovers))) return true;
    const resets = changedDefaults(this.live, changes, leftovers);
    return this.hold('changed-default', [...resets, ...strandingEgress(result, leftovers, declared)]);
  }

  /** Whether that is news. */
  private hold(rule: Rule, paths: Path[]): boolean {
    const held = this.holds.get(rule) ?? EMPTY;
    const more = difference(setOf(paths), held);
    if (!isEmpty(more)) this.holds.set(rule, union(held, more));
    return !isEmpty(more);
  }
}
