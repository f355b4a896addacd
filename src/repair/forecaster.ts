import { Wanted, isApplier, type Subject } from '../compare/index.js';
import type { Plan } from '../decide/index.js';
import {
  absorbed,
  forbiddenNulls,
  leftEmpty,
  maskAllocations,
  namePaths,
  projectApply,
  withoutRemoved,
  type DryRuns,
  type Projection,
  type DryRunResult,
} from '../forecast/index.js';
import type { Path } from '../model/fieldset/path.js';
import {
  difference,
  EMPTY,
  filter,
  has,
  parentsIn,
  setOf,
  union,
  type FieldSet,
} from '../model/fieldset/set.js';
import { jsonEqual } from '../model/json/value.js';
import {
  DELETER,
  isApplyOf,
  ownedFields,
  parseEntries,
  printEntries,
  type Entry,
} from '../model/ownership/entry.js';
import { rewriteEntries } from './entries.js';

/** A plan, the entries that carry it out, and what then becomes of the object. */
export interface ProjectedPlan {
  plan: Plan;
  after: Entry[];
  projection: Projection;
}

/** How fieldmend deletes the leftovers itself. */
export interface Removal {
  /** Leftovers that are only handed over, because they can go only together with the deployer's next apply. */
  leftToApply: FieldSet;
  /** Maps that are left as `{}`, where only the deployer's entry tells that it declares them. */
  emptyMaps: FieldSet;
}

/**
 * Works out what a plan does to one live object, and asks the server what it makes of that.
 * It forecasts the deployer's next apply or, given a `removal`, the deletion of the leftovers alone.
 */
export class Forecaster {
  readonly before: Entry[];
  private readonly now = new Date().toISOString().replace(/\.\d+/, '');

  constructor(
    private readonly runs: DryRuns,
    private readonly subject: Subject,
    private readonly removal?: Removal,
  ) {
    this.before = parseEntries(runs.live.metadata.managedFields);
  }

  projectPlan(plan: Plan, allFields: FieldSet | undefined): ProjectedPlan {
    const { before, removal } = this;
    const after = rewriteEntries(before, plan, this.now);
    if (plan.skip !== undefined || plan.status !== 'fixable')
      return { plan, after, projection: { pruned: [], nulled: [], object: this.runs.live } };
    if (!removal) return { plan, after, projection: this.projectApply(after, allFields) };

    if (this.subject.deployer.clientSide) {
      // A client-side deployer prunes nothing. An imagined applier, given the leftovers, shows what goes with them.
      const newOwner = { manager: DELETER, operation: 'Apply', apiVersion: plan.apiVersion };
      const decisions = plan.decisions.filter(({ isDeployers }) => !isDeployers);
      const imagined = rewriteEntries(before, { ...plan, newOwner, decisions }, this.now);
      return { plan, after, projection: this.projectRemoval(imagined, allFields, DELETER, removal) };
    }
    const projection = this.projectRemoval(after, allFields, plan.deployer ?? '', removal);
    return { plan, after: withoutRemoved(after, plan.deployer, projection), projection };
  }

  /** What the deployer's next apply makes of the object, once that has these entries. */
  projectApply(after: Entry[], allFields: FieldSet | undefined): Projection {
    const { next, pending = EMPTY, deployer } = this.subject;
    const target = deployer.manager ?? '';
    return projectApply({
      live: this.runs.live,
      target,
      before: this.before,
      after: absorbed(after, target, (entry) => isApplier(entry, deployer)),
      manifest: next,
      declared: difference(this.appliedBy(target), pending),
      allFields,
    });
  }

  /** A removal is an apply of what is live and declared. What earlier runs left pending stays the deployer's to delete. */
  private projectRemoval(
    after: Entry[],
    allFields: FieldSet | undefined,
    target: string,
    removal: Removal,
  ): Projection {
    const { before } = this;
    const { live } = this.runs;
    const wanted = new Wanted(this.subject);
    const isInManifest = (path: Path) => wanted.valuesAt(path).length > 0;
    const isDeclaredEmpty = (path: Path) => wanted.valuesAt(path).some((value) => jsonEqual(value, {}));

    const known = this.subject.next ? union(ownedFields(before), allFields ?? EMPTY) : EMPTY;
    const declared = union(
      target === DELETER ? EMPTY : wanted.applied,
      removal.leftToApply,
      filter(known, isInManifest),
      setOf(parentsIn(known).filter(isDeclaredEmpty)),
    );
    return leftEmpty(projectApply({ live, target, before, after, declared, allFields }), live, (path) =>
      has(removal.emptyMaps, path) ? [{}] : wanted.valuesAt(path),
    );
  }

  private appliedBy(manager: string): FieldSet {
    return ownedFields(this.before.filter((entry) => isApplyOf(entry, manager)));
  }

  /** The server's answer to the projected object, with its defaults filled in. */
  async dryRun({ projection, after }: Pick<ProjectedPlan, 'projection' | 'after'>): Promise<DryRunResult> {
    const { live } = this.runs;
    const { object, pruned } = projection;
    const appliesManifest = this.subject.next !== undefined && !this.removal && object !== live;
    if (pruned.length === 0 && !appliesManifest) return { outcome: 'accepted', object: live };

    // The answer's entries tell how a manifest's new lists are keyed, and the server tracks only an object that has some.
    const sent =
      this.subject.next && this.before.length === 0
        ? { ...object, metadata: { ...object.metadata, managedFields: printEntries(after) } }
        : object;
    const result = await this.runs.content(sent);
    if (result.outcome !== 'accepted') return result;
    const nulls = forbiddenNulls(projection, result.object);
    if (nulls.length > 0) return { outcome: 'refused', message: `${namePaths(nulls)} would be left null` };
    return { ...result, object: maskAllocations(result.object, object, live) };
  }
}
