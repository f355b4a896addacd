import { comingBack, findDefaults, mayDependOnOthers, nextValue, type Subject } from '../compare/index.js';
import {
  moves,
  planObject,
  removes,
  takesOrphans,
  valuePaths,
  type Decision,
  type Findings,
  type Plan,
  type SubjectWithPolicy,
} from '../decide/index.js';
import {
  changesBetween,
  redactChanges,
  restartsPods,
  type Change,
  type DryRunResult,
  type DryRuns,
  type Forecast,
  type Projection,
} from '../forecast/index.js';
import { GUARDS, type GuardInput, type Refusal, type Rule } from '../guards/index.js';
import type { Path } from '../model/fieldset/path.js';
import { resolves } from '../model/fieldset/resolve.js';
import {
  covers,
  difference,
  EMPTY,
  has,
  isEmpty,
  leavesOf,
  overlaps,
  setOf,
  union,
  type FieldSet,
} from '../model/fieldset/set.js';
import type { KubeObject } from '../model/object/object.js';
import { isApplyOf, isUpdateOf, ownedFields, parseEntries, type Entry } from '../model/ownership/entry.js';
import { isBuiltIn } from '../model/ownership/versions.js';
import { Forecaster, type ProjectedPlan, type Removal } from './forecaster.js';

/** Every round protects more, so this is only reached if a guard fails to hold. */
const MAX_ROUNDS = 16;

/** A plan that the server and the guards have accepted. */
export interface CheckedPlan {
  plan: Plan;
  after: Entry[];
  forecast: Forecast;
  findings: Findings;
  /** The object as it was sent in the forecast's dry run, and as it came back. */
  content: { sent: KubeObject; result: KubeObject };
  warnings: string[];
}

type NamedGuard = (typeof GUARDS)[number];

/**
 * Plans one live object against the server. Each round plans, sends the outcome as a dry run, and lets the guards
 * protect more, until they find nothing to add.
 */
export class GuardLoop {
  private readonly live: KubeObject;
  private readonly forecaster: Forecaster;
  private readonly owned: FieldSet;
  private readonly holds: Map<Rule, FieldSet>;
  private readonly warnings = new Set<string>();
  private defaults = EMPTY;
  private unowned: FieldSet | undefined;
  /** The unowned paths that have been tested for being defaults. */
  private examined = EMPTY;
  private allFields: FieldSet | undefined;

  constructor(
    private readonly runs: DryRuns,
    private readonly subject: SubjectWithPolicy,
    private readonly given: Findings,
    private readonly removal?: Removal,
  ) {
    this.live = runs.live;
    this.forecaster = new Forecaster(runs, subject, removal);
    this.holds = new Map(given.holds);
    this.owned = ownedFields(this.forecaster.before);
    this.unowned = given.unowned;
  }

  async run(): Promise<CheckedPlan> {
    const cautious = planObject(this.subject, this.findings());
    if (this.needsAllFields(cautious)) this.allFields = await this.runs.allFields();
    let projected = await this.withDefaultsRemoved(cautious);
    for (let round = 0; round < MAX_ROUNDS; round++) {
      const outcome = await this.forecast(projected);
      if (outcome) {
        const { plan, after } = projected;
        return { ...outcome, plan, after, findings: this.findings(), warnings: [...this.warnings] };
      }
      projected = this.replan();
    }
    throw new Error('no safe plan was found: the forecast kept changing as fields were held back');
  }

  /** Without the server's view of its fields, the projection would have to guess at these objects. */
  private needsAllFields(plan: Plan): boolean {
    if (plan.status !== 'fixable' && !this.given.blockers) return false;
    if (takesOrphans(this.subject.intent) || this.subject.next) return true;
    return !isBuiltIn(this.live.apiVersion) && plan.decisions.some((each) => removes(each) || each.ifDefault);
  }

  private findings(holds: Findings['holds'] = this.holds): Findings {
    return { ...this.given, defaults: this.defaults, unowned: this.unowned, holds };
  }

  private replan(holds?: Findings['holds']): ProjectedPlan {
    return this.forecaster.projectPlan(planObject(this.subject, this.findings(holds)), this.allFields);
  }

  /** Hopes first that every candidate is a default. It mostly is, and that dry run is then the forecast too. */
  private async withDefaultsRemoved(cautious: Plan): Promise<ProjectedPlan> {
    // A removal is planned after the apply. It keeps to the defaults which that has proven, since a value that the deployer
    // still owns is not removed at all, and would only seem to come back.
    const { defaults: proven } = this.given;
    const candidates = valuePaths(cautious, (decision) => decision.ifDefault === true).filter(
      (path) => !proven || has(proven, path),
    );
    if (candidates.length === 0) return this.forecaster.projectPlan(cautious, this.allFields);

    this.defaults = setOf(candidates);
    const hopeful = this.replan();
    const result = await this.forecaster.dryRun(hopeful);
    const back = setOf(comingBack(this.live, result, candidates));
    const rest = candidates.filter((path) => !has(back, path));
    if (rest.length === 0) return hopeful;

    const isRefused = result.outcome === 'refused';
    const doubtful = isRefused ? rest : rest.filter(mayDependOnOthers);
    const more = isRefused || doubtful.length > 1 ? await findDefaults(this.runs, doubtful) : [];
    this.defaults = union(back, setOf(more));
    return this.replan();
  }

  /** Undefined if a guard has protected more, and the plan must be made again. */
  private async forecast(
    projected: ProjectedPlan,
  ): Promise<Pick<CheckedPlan, 'forecast' | 'content'> | undefined> {
    const { live } = this;
    const { plan, projection } = projected;
    const input = this.guardInput(projected);
    if (await this.holdsMore((guard) => guard.byProjection?.(input))) return undefined;

    const answer = await this.forecaster.dryRun(projected);
    if (answer.outcome === 'refused') {
      if (await this.holdsMore((guard) => guard.byRefusal?.(input, this.refusalOf(projected, guard.name))))
        return undefined;
      throw new Error(`the server would refuse the deployer's next apply: ${answer.message}`);
    }
    if (this.revokesDefaults(plan, answer)) return undefined;

    const result = answer.outcome === 'accepted' ? answer.object : projection.object;
    const answered = result === live ? [] : parseEntries(result.metadata.managedFields);
    const changes = changesBetween(
      live,
      result,
      union(this.owned, this.allFields ?? EMPTY, ownedFields(answered)),
    );
    const { manifest, claimed, applied } = input;
    const declared = manifest
      ? manifestLeaves(this.subject, changes, claimed)
      : leavesOf(difference(applied, this.subject.pending ?? EMPTY));
    if (await this.holdsMore((guard) => guard.byForecast?.(input, { result, changes, declared })))
      return undefined;

    const byPlan = setOf([...valuePaths(plan, removes), ...input.freed]);
    const attributed = changes.map((change) =>
      manifest && !overlaps(byPlan, change.path) ? { ...change, byManifest: true as const } : change,
    );
    return {
      forecast: {
        checked: answer.outcome === 'accepted' ? 'server' : 'local',
        rollout: restartsPods(live, result),
        changes: redactChanges(live, attributed),
      },
      content: { sent: projection.object, result },
    };
  }

  private guardInput({ plan, projection }: ProjectedPlan): GuardInput {
    const { next, intent, deployer } = this.subject;
    const { before } = this.forecaster;
    const leftToApply = this.removal?.leftToApply ?? EMPTY;
    const isLeftover = (each: Decision) =>
      removes(each) &&
      !each.ifDefault &&
      !each.bookkeeping &&
      !each.goesAnyway &&
      !has(leftToApply, each.path);
    const isOwnUpdate = (entry: Entry) =>
      deployer.clientSide !== undefined && deployer.names.some((name) => isUpdateOf(entry, name));
    return {
      runs: this.runs,
      live: this.live,
      manifest: next,
      projection,
      trustsManifest: intent.trustsManifest,
      isInstalledWhole: deployer.installsWhole === true,
      leftovers: valuePaths(plan, isLeftover),
      freed: this.freedBy(plan, projection),
      released: valuePaths(plan, ({ role, reason }) => role === 'kept' && reason === 'take-flag'),
      kept: valuePaths(plan, ({ action }) => action === 'protect'),
      ownUpdates: ownedFields(before.filter(isOwnUpdate)),
      neighbours: (type) => this.neighbours(type),
      warn: (message) => this.warnings.add(message),
      claimed: union(this.owned, this.unowned ?? EMPTY),
      takesOrphans: takesOrphans(intent),
      applied: ownedFields(before.filter((entry) => isApplyOf(entry, plan.deployer))),
      allFields: this.allFields,
      askAllFields: async () => (this.allFields ??= await this.runs.allFields()),
      unownedValues: (paths) => this.adoptValues(paths),
    };
  }

  /** A value that is handed over goes with the deploy. One that is deleted now must not be in use before that either. */
  private neighbours(type: string): Promise<KubeObject[]>[] {
    const afterDeploy = this.runs.neighboursAfterDeploy?.(type);
    if (!afterDeploy) return [this.runs.neighbours(type)];
    return this.removal ? [this.runs.neighbours(type), afterDeploy] : [afterDeploy];
  }

  /** The values that the manifest has dropped, and that go because they are transferred. */
  private freedBy(plan: Plan, { object }: Projection): Path[] {
    if (!this.subject.next) return [];
    // A null in the manifest resets a value whoever owns it.
    const isDropped = (path: Path) => nextValue(this.subject, path) === undefined;
    return valuePaths(plan, (each) => each.isDeployers && moves(each)).filter(
      (path) => isDropped(path) && resolves(this.live, path) && !resolves(object, path),
    );
  }

  /** Unowned paths that prove to be someone's values enter the plan, so that it can protect them. */
  private async adoptValues(paths: Path[]): Promise<Path[]> {
    const fresh = difference(setOf(paths), this.examined);
    this.examined = union(this.examined, fresh);
    const values = difference(fresh, setOf(await findDefaults(this.runs, leavesOf(fresh))));
    if (!isEmpty(values)) this.unowned = union(this.unowned ?? EMPTY, values);
    return leavesOf(values);
  }

  private refusalOf(projected: ProjectedPlan, rule: Rule): Refusal {
    const acceptsHolding = async (paths: Path[]) => {
      const held = union(this.holds.get(rule) ?? EMPTY, setOf(paths));
      const answer = await this.forecaster.dryRun(this.replan(new Map([...this.holds, [rule, held]])));
      return answer.outcome !== 'refused';
    };
    return { removals: valuesThatGo(projected), acceptsHolding };
  }

  /** A value that came back by itself may not do so together with the other removals. */
  private revokesDefaults(plan: Plan, answer: DryRunResult): boolean {
    const removed = valuePaths(plan, (decision) => decision.ifDefault === true && removes(decision));
    const lost = difference(setOf(removed), setOf(comingBack(this.live, answer, removed)));
    this.defaults = difference(this.defaults, lost);
    return !isEmpty(lost);
  }

  /** Asks the guards that are switched on, in turn, and stops at the first that has news. */
  private async holdsMore(
    ask: (guard: NamedGuard) => Path[] | Promise<Path[]> | undefined,
  ): Promise<boolean> {
    for (const guard of GUARDS) {
      const answer = this.subject.policy.unprotect.includes(guard.name) ? undefined : ask(guard);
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

/** The values that go because of the plan: its leftovers, and transferred ones that a manifest has dropped. */
function valuesThatGo({ plan, projection }: ProjectedPlan): Path[] {
  const pruned = setOf(projection.pruned);
  const isDropped = (each: Decision) => each.isDeployers && moves(each) && covers(pruned, each.path);
  const dropped = setOf(valuePaths(plan, isDropped));
  const goesWithItem = ({ path }: Decision) => covers(dropped, path.slice(0, -1));
  return valuePaths(plan, (each) => (removes(each) || isDropped(each)) && !goesWithItem(each));
}

/** What a manifest declares: the `known` leaves that it has, and what it adds. */
function manifestLeaves(subject: Subject, changes: readonly Change[], known: FieldSet): Path[] {
  const additions = changes.filter((change) => !('from' in change)).map(({ path }) => path);
  return [...leavesOf(known).filter((path) => (nextValue(subject, path) ?? null) !== null), ...additions];
}
