import {
  forbiddenNulls,
  maskAllocations,
  namePaths,
  projectApply,
  type DryRuns,
  type Projection,
  type Trial,
} from '../../forecast/index.js';
import type { FieldSet } from '../../model/fieldset/set.js';
import { parseEntries, printEntries, type Entry } from '../../model/ownership/entry.js';
import { planObject, rewriteEntries, type Findings, type Plan, type Subject } from '../../plan/index.js';

/** A plan, the entries that carry it out, and the reconcile that would follow. */
export interface Draft {
  plan: Plan;
  after: Entry[];
  projection: Projection;
}

/** Drafts plans for one live object, and asks the server what it makes of each one's reconcile. */
export class Drafter {
  readonly before: Entry[];
  private readonly now = new Date().toISOString().replace(/\.\d+/, '');

  constructor(
    private readonly runs: DryRuns,
    private readonly subject: Subject,
  ) {
    this.before = parseEntries(runs.live.metadata.managedFields);
  }

  draft(findings: Findings, shape: FieldSet | undefined): Draft {
    const { before } = this;
    const { live } = this.runs;
    const { next: manifest, pending } = this.subject;
    const plan = planObject(this.subject, findings);
    const after = rewriteEntries(before, plan, this.now);
    const { target } = plan;
    const projection =
      plan.skip || plan.status !== 'fixable' || target === undefined
        ? { pruned: [], nulled: [], object: live }
        : projectApply({ live, target, before, after, manifest, pending, shape });
    return { plan, after, projection };
  }

  async tryOut({ projection, after }: Draft): Promise<Trial> {
    const { live } = this.runs;
    const { object, pruned } = projection;
    if (pruned.length === 0 && (!this.subject.next || object === live))
      return { outcome: 'accepted', object: live };
    // The answer's entries tell how new lists are keyed, and the server tracks only an object that has some.
    const tracked = { ...object, metadata: { ...object.metadata, managedFields: printEntries(after) } };
    const trial = await this.runs.content(this.before.length > 0 ? object : tracked);
    if (trial.outcome !== 'accepted') return trial;
    const nulls = forbiddenNulls(projection, trial.object);
    if (nulls.length > 0) return { outcome: 'refused', message: `${namePaths(nulls)} would be left null` };
    return { ...trial, object: maskAllocations(trial.object, object, live) };
  }
}
