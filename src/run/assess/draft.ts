import {
  absorbed,
  forbiddenNulls,
  leftEmpty,
  maskAllocations,
  namePaths,
  projectApply,
  type DryRuns,
  type Projection,
  type Trial,
} from '../../forecast/index.js';
import type { Path } from '../../model/fieldset/path.js';
import { resolve } from '../../model/fieldset/resolve.js';
import {
  difference,
  EMPTY,
  filter,
  parentsIn,
  setOf,
  union,
  type FieldSet,
} from '../../model/fieldset/set.js';
import { jsonEqual, type Json } from '../../model/json/value.js';
import { resolvesEither } from '../../model/ownership/aliases.js';
import {
  DELETER,
  isApplyOf,
  ownedFields,
  parseEntries,
  printEntries,
  type Entry,
} from '../../model/ownership/entry.js';
import {
  isApplier,
  planObject,
  rewriteEntries,
  type Findings,
  type Plan,
  type Subject,
} from '../../plan/index.js';

/** A plan, the entries that carry it out, and what then becomes of the object. */
export interface Draft {
  plan: Plan;
  after: Entry[];
  projection: Projection;
}

/** What is forecast: the deployer's next apply, or with `--now` the removal of the leftovers alone. */
export type Stage = 'apply' | 'removal';

/** The value in each of the deployer's last and next manifests that has the path; undefined under its alias. */
export function declaredAt({ last, next }: Subject, path: Path): (Json | undefined)[] {
  return [last, next].flatMap((manifest) =>
    manifest && resolvesEither(manifest, path) ? [resolve(manifest, path)] : [],
  );
}

/** Drafts plans for one live object, and asks the server what it makes of each one's outcome. */
export class Drafter {
  readonly before: Entry[];
  private readonly now = new Date().toISOString().replace(/\.\d+/, '');

  constructor(
    private readonly runs: DryRuns,
    private readonly subject: Subject,
    private readonly stage: Stage = 'apply',
  ) {
    this.before = parseEntries(runs.live.metadata.managedFields);
  }

  draft(findings: Findings, shape: FieldSet | undefined, plan = planObject(this.subject, findings)): Draft {
    const { before } = this;
    // Under a client-side deployer the handover is only imagined, to tell what would go with it.
    const isImagined = this.subject.delivery.clientSide !== undefined && !plan.skip;
    const after = rewriteEntries(before, isImagined ? { ...plan, target: DELETER } : plan, this.now);
    const isIdle = plan.skip !== undefined || plan.status !== 'fixable';
    const projection = isIdle
      ? { pruned: [], nulled: [], object: this.runs.live }
      : this.project(after, shape, isImagined ? DELETER : undefined, findings.premature);
    return {
      plan,
      after: isImagined ? before.filter(({ manager }) => manager !== DELETER) : after,
      projection,
    };
  }

  /** What becomes of the object once it has these entries. */
  project(
    after: Entry[],
    shape: FieldSet | undefined,
    target = this.subject.delivery.target ?? '',
    spared = EMPTY,
  ): Projection {
    const { before } = this;
    const { live } = this.runs;
    const { next, pending = EMPTY, delivery } = this.subject;
    const applied = ownedFields(before.filter((entry) => isApplyOf(entry, target)));
    if (this.stage === 'apply') {
      const entries = absorbed(after, target, (entry) => isApplier(entry, delivery));
      return projectApply({
        live,
        target,
        before,
        after: entries,
        manifest: next,
        declared: difference(applied, pending),
        shape,
      });
    }
    // What earlier runs have left pending stays the controller's to delete.
    const isDeclared = (path: Path) => declaredAt(this.subject, path).length > 0;
    const known = union(ownedFields(before), shape ?? EMPTY);
    const isDeclaredEmpty = (path: Path) =>
      declaredAt(this.subject, path).some((value) => jsonEqual(value, {}));
    const declared = next
      ? union(applied, spared, filter(known, isDeclared), setOf(parentsIn(known).filter(isDeclaredEmpty)))
      : union(applied, spared);
    return leftEmpty(projectApply({ live, target, before, after, declared, shape }), live, (path) =>
      declaredAt(this.subject, path),
    );
  }

  async tryOut({ projection, after }: Pick<Draft, 'projection' | 'after'>): Promise<Trial> {
    const { live } = this.runs;
    const { object, pruned } = projection;
    if (pruned.length === 0 && (!this.subject.next || this.stage === 'removal' || object === live))
      return { outcome: 'accepted', object: live };
    // The answer's entries tell how a manifest's new lists are keyed, and the server tracks only an object that has some.
    const withEntries = this.subject.next !== undefined;
    const sent =
      withEntries && this.before.length === 0
        ? { ...object, metadata: { ...object.metadata, managedFields: printEntries(after) } }
        : object;
    const trial = await this.runs.content(sent, { withEntries });
    if (trial.outcome !== 'accepted') return trial;
    const nulls = forbiddenNulls(projection, trial.object);
    if (nulls.length > 0) return { outcome: 'refused', message: `${namePaths(nulls)} would be left null` };
    return { ...trial, object: maskAllocations(trial.object, object, live) };
  }
}
