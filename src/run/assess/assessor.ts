import {
  changesBetween,
  comingBack,
  findDefaults,
  mayDependOnOthers,
  redactChanges,
  restartsPods,
  type Change,
  type DryRuns,
  type Forecast,
  type Trial,
} from '../../forecast/index.js';
import { GUARDS, type Guard, type Proposal, type Refusal, type Rule } from '../../guards/index.js';
import type { Path } from '../../model/fieldset/path.js';
import { resolves, resolveWithNull } from '../../model/fieldset/resolve.js';
import {
  difference,
  EMPTY,
  has,
  isEmpty,
  leavesOf,
  overlaps,
  setOf,
  union,
  type FieldSet,
} from '../../model/fieldset/set.js';
import type { KubeObject } from '../../model/object/object.js';
import { isApplyOf, isUpdateOf, ownedFields, parseEntries, type Entry } from '../../model/ownership/entry.js';
import { isBuiltIn } from '../../model/ownership/versions.js';
import {
  planObject,
  prunes,
  removals,
  valuePaths,
  type Findings,
  type Plan,
  type Subject,
} from '../../plan/index.js';
import { isUnprotected } from '../../policy/index.js';
import { Drafter, type Draft, type Stage } from './draft.js';

/** Every round holds back more, so this is only reached if a guard fails to hold. */
const MAX_ROUNDS = 16;

export interface Assessment {
  plan: Plan;
  after: Entry[];
  forecast: Forecast;
  findings: Findings;
  /** The object as it was sent in the forecast's dry run, and as it came back. */
  content: { sent: KubeObject; result: KubeObject };
  warnings: string[];
}

/**
 * Plans one live object against the server. Each round plans, plays the next reconcile as a dry run, and
 * lets the guards hold back more, until they find nothing to add.
 */
export class Assessor {
  private readonly live: KubeObject;
  private readonly drafter: Drafter;
  private readonly owned: FieldSet;
  private readonly holds: Map<Rule, FieldSet>;
  private readonly warnings = new Set<string>();
  private defaults = EMPTY;
  private orphans: FieldSet | undefined;
  private examined = EMPTY;
  private shape: FieldSet | undefined;

  constructor(
    private readonly runs: DryRuns,
    private readonly subject: Subject,
    private readonly findings: Findings = {},
    stage?: Stage,
  ) {
    this.live = runs.live;
    this.drafter = new Drafter(runs, subject, stage);
    this.holds = new Map(findings.holds);
    this.owned = ownedFields(this.drafter.before);
    this.orphans = findings.orphans;
  }

  async run(): Promise<Assessment> {
    const cautious = planObject(this.subject, this.known());
    if (this.needsShape(cautious)) this.shape = await this.runs.shape();
    let draft = await this.withDefaultsTaken(cautious);
    for (let round = 0; round < MAX_ROUNDS; round++) {
      const outcome = await this.forecast(draft);
      if (outcome) {
        const { plan, after } = draft;
        return { ...outcome, plan, after, findings: this.known(), warnings: [...this.warnings] };
      }
      draft = this.draft();
    }
    throw new Error('no safe plan was found: the forecast kept changing as fields were held back');
  }

  /** Without the server's view of its fields, the projection would have to guess at these objects. */
  private needsShape(plan: Plan): boolean {
    if (plan.status !== 'fixable' && !this.findings.blockers) return false;
    if (this.subject.policy.orphans || this.subject.next) return true;
    return !isBuiltIn(this.live.apiVersion) && plan.decisions.some((each) => prunes(each) || each.ifDefault);
  }

  private known(holds: Findings['holds'] = this.holds): Findings {
    return { ...this.findings, defaults: this.defaults, orphans: this.orphans, holds };
  }

  private draft(holds?: Findings['holds']): Draft {
    return this.drafter.draft(this.known(holds), this.shape);
  }

  /** Hopes first that every candidate is a default. It mostly is, and that dry run is then the forecast too. */
  private async withDefaultsTaken(cautious: Plan): Promise<Draft> {
    // What the deployer still owns outlasts a removal, default or not, so there the apply's verdict stands.
    const { defaults: proven } = this.findings;
    const candidates = valuePaths(cautious, (decision) => decision.ifDefault === true).filter(
      (path) => !proven || has(proven, path),
    );
    if (candidates.length === 0) return this.drafter.draft(this.known(), this.shape, cautious);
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

  /** Undefined if a guard has held back more, and the plan must be made again. */
  private async forecast(draft: Draft): Promise<Pick<Assessment, 'forecast' | 'content'> | undefined> {
    const { live } = this;
    const proposal = this.proposalOf(draft);
    const isOn = (guard: Guard) => !isUnprotected(guard, this.subject.policy);
    if (await this.holdsMore((guard) => isOn(guard) && guard.byProjection?.(proposal))) return undefined;

    const trial = await this.drafter.tryOut(draft);
    if (trial.outcome === 'refused') {
      const refusal = (rule: Rule) => this.refusalOf(draft, rule);
      if (await this.holdsMore((guard) => guard.byRefusal?.(proposal, refusal(guard.name)))) return undefined;
      throw new Error(`the server would refuse the controller's next apply: ${trial.message}`);
    }
    if (this.revokesDefaults(draft.plan, trial)) return undefined;

    const result = trial.outcome === 'accepted' ? trial.object : draft.projection.object;
    const answered = result === live ? [] : parseEntries(result.metadata.managedFields);
    const changes = changesBetween(
      live,
      result,
      union(this.owned, this.shape ?? EMPTY, ownedFields(answered)),
    );
    const { manifest, claimed, applied } = proposal;
    const declared = manifest
      ? manifestLeaves(manifest, changes, claimed)
      : leavesOf(difference(applied, this.subject.pending ?? EMPTY));
    if (
      await this.holdsMore(
        (guard) => isOn(guard) && guard.byForecast?.(proposal, { result, changes, declared }),
      )
    )
      return undefined;
    const checked = trial.outcome === 'accepted' ? 'server' : 'local';
    const taken = setOf([...valuePaths(draft.plan, prunes), ...proposal.freed]);
    const attributed = changes.map((change) =>
      manifest && !overlaps(taken, change.path) ? { ...change, byManifest: true as const } : change,
    );
    return {
      forecast: { checked, rollout: restartsPods(live, result), changes: redactChanges(live, attributed) },
      content: { sent: draft.projection.object, result },
    };
  }

  private proposalOf({ plan, projection }: Draft): Proposal {
    const { premature = EMPTY } = this.findings;
    return {
      runs: this.runs,
      live: this.live,
      manifest: this.subject.next,
      projection,
      leftovers: valuePaths(
        plan,
        (each) => prunes(each) && !each.ifDefault && !each.bookkeeping && !has(premature, each.path),
      ),
      freed: this.freedBy(plan, projection),
      released: valuePaths(plan, (each) => prunes(each) && each.owner.role === 'kept' && !!each.explicit),
      kept: valuePaths(plan, ({ action }) => action === 'keep'),
      ownUpdates: ownedFields(
        this.drafter.before.filter((entry) =>
          this.subject.delivery.own?.some((name) => isUpdateOf(entry, name)),
        ),
      ),
      warn: (message) => this.warnings.add(message),
      claimed: union(this.owned, this.orphans ?? EMPTY),
      takesOrphans: this.subject.policy.orphans,
      applied: ownedFields(this.drafter.before.filter((entry) => isApplyOf(entry, plan.target))),
      shape: this.shape,
      askShape: async () => (this.shape ??= await this.runs.shape()),
      unownedValues: (paths) => this.adoptValues(paths),
    };
  }

  private freedBy(plan: Plan, { object }: Draft['projection']): Path[] {
    const { next } = this.subject;
    if (!next) return [];
    // A null in the manifest resets a value whoever owns it.
    const isDropped = (path: Path) => resolveWithNull(next, path) === undefined;
    return valuePaths(
      plan,
      (each) => each.class === 'shared' && each.action === 'take' && !each.bookkeeping,
    ).filter((path) => isDropped(path) && resolves(this.live, path) && !resolves(object, path));
  }

  /** Unowned paths that prove to be someone's values enter the plan, so that it can keep them. */
  private async adoptValues(paths: Path[]): Promise<Path[]> {
    const fresh = difference(setOf(paths), this.examined);
    this.examined = union(this.examined, fresh);
    const values = difference(fresh, setOf(await findDefaults(this.runs, leavesOf(fresh))));
    if (!isEmpty(values)) this.orphans = union(this.orphans ?? EMPTY, values);
    return leavesOf(values);
  }

  private refusalOf({ plan, projection }: Draft, rule: Rule): Refusal {
    const acceptsHolding = async (paths: Path[]) => {
      const held = union(this.holds.get(rule) ?? EMPTY, setOf(paths));
      return (
        (await this.drafter.tryOut(this.draft(new Map([...this.holds, [rule, held]])))).outcome !== 'refused'
      );
    };
    return { removals: removals(plan, projection.pruned), acceptsHolding };
  }

  /** A value that came back by itself may not do so together with the other removals. */
  private revokesDefaults(plan: Plan, trial: Trial): boolean {
    const taken = valuePaths(plan, (decision) => decision.ifDefault === true && prunes(decision));
    const lost = difference(setOf(taken), setOf(comingBack(this.live, trial, taken)));
    this.defaults = difference(this.defaults, lost);
    return !isEmpty(lost);
  }

  /** Asks the guards in turn, and stops at the first that has news. */
  private async holdsMore(
    ask: (guard: (typeof GUARDS)[number]) => Path[] | Promise<Path[]> | false | undefined,
  ): Promise<boolean> {
    for (const guard of GUARDS) {
      const answer = ask(guard);
      if (!answer) continue;
      const held = this.holds.get(guard.name) ?? EMPTY;
      const more = difference(setOf(await answer), held);
      if (isEmpty(more)) continue;
      this.holds.set(guard.name, union(held, more));
      return true;
    }
    return false;
  }
}

/** What a manifest declares: the `known` leaves that it has, and what it adds. */
function manifestLeaves(manifest: KubeObject, changes: readonly Change[], known: FieldSet): Path[] {
  const additions = changes.filter((change) => !('from' in change)).map(({ path }) => path);
  return [...leavesOf(known).filter((path) => resolves(manifest, path)), ...additions];
}
