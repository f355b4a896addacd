import { Journal } from '../../records/index.js';
import { hasFinding, ReportBuilder, type ObjectReport, type Report } from '../../report/index.js';
import { prepare, type Candidate } from '../assess/prepare.js';
import { mustStop, unlessStopped, whileWriting } from '../execute/batch.js';
import { execute } from '../execute/execute.js';
import { Waves, type WaveOptions } from '../execute/waves.js';
import type { Job } from '../load/subject.js';
import { Session, type Connection } from '../session.js';
import type { Ui } from '../ui.js';
import { findCandidates } from './candidates.js';
import {
  choosableFields,
  NO_CHOICES,
  reviseChoices,
  withChoices,
  type Choice,
  type Choices,
} from './field-choices.js';
import { refuseUnchecked, Selection } from './selection.js';

export type Reply = 'migrate' | 'skip' | 'choose' | 'all' | 'quit';

/** The person at the terminal. */
export interface Reviewer {
  show(object: ObjectReport): Promise<void>;
  ask(position: { index: number; total: number }): Promise<Reply>;
  /** The paths to prune, of those offered. Undefined if the question was abandoned. */
  choose(fields: Choice[]): Promise<string[] | undefined>;
  tell(result: ObjectReport): void;
}

export interface FixResult {
  report: Report;
  /** Each object that was migrated, with the fields that were chosen for it. */
  done: { object: ObjectReport; choices: Choices }[];
}

/** Walks the objects that are fixable or need review, and migrates each on request, as `migrate` would. */
export function fix(
  connection: Connection,
  job: Job,
  options: { journal?: string; allowUnchecked?: boolean; waves: WaveOptions },
  ui: Ui,
  reviewer: Reviewer,
): Promise<FixResult> {
  return Session.use(connection, async (session) => {
    const journal = await Journal.prepare('migrate', await session.stamp(), options.journal, job.policy.now);
    const builder = new ReportBuilder('migrate');
    const { candidates, unmatched } = await findCandidates(
      session,
      job,
      builder,
      ui.progress,
      ({ plan }) => plan.status === 'review',
    );
    unmatched.refuseTypos();
    for (const warning of unmatched.warnings()) builder.warnings.add(warning);
    const writing = { session, journal, builder, ui };
    const waves = job.policy.now ? new Waves(options.waves) : undefined;
    const selection = new Selection({}, waves);
    const done: FixResult['done'] = [];
    let standing: Extract<Reply, 'all' | 'quit'> | undefined;

    async function review(candidate: Candidate, index: number): Promise<ObjectReport> {
      let choices = NO_CHOICES;
      for (;;) {
        ui.progress(`Forecasting ${candidate.report.kind}/${candidate.report.name}`);
        const prepared = await prepare(session, candidate, {
          ...job,
          policy: withChoices(job.policy, choices),
        });
        const { report } = prepared;
        if (report.status === 'failed') reviewer.tell(report);
        if (report.status !== 'fixable' && report.status !== 'review' && choices === NO_CHOICES)
          return report;
        if (ui.interrupted.aborted) return leftForLater(report, 'interrupted');
        const deferral = prepared.migration && selection.defer(prepared.migration);
        if (deferral) return { ...report, ...deferral };
        await reviewer.show(report);

        const answer = standing ?? (await reviewer.ask({ index, total: candidates.length }));
        if (answer === 'all' || answer === 'quit') standing = answer;
        if (answer === 'skip' || answer === 'quit') return leftForLater(report, 'declined');
        if (answer === 'choose') {
          const offered = choosableFields(report);
          const toPrune = await reviewer.choose(offered);
          if (toPrune) choices = reviseChoices(choices, offered, toPrune);
          continue;
        }
        const checked = {
          ...(options.allowUnchecked ? prepared : refuseUnchecked(prepared)),
          defer: selection.defer,
        };
        const result = waves
          ? await waves.runOne(writing, checked)
          : (await execute(session, checked, journal)).report;
        if (result.status === 'migrated') done.push({ object: result, choices });
        reviewer.tell(result);
        return result;
      }
    }

    await whileWriting(writing, async () => {
      await waves?.finish(writing, await waves.openChecks(session));
      for (const [index, candidate] of candidates.entries()) {
        const stopped = mustStop(writing)
          ? 'interrupted'
          : waves?.halted
            ? 'halted'
            : standing === 'quit' && 'declined';
        const report = stopped
          ? leftForLater(candidate.report, stopped)
          : await unlessStopped(writing, candidate.report, () => review(candidate, index));
        builder.add(report, hasFinding(report));
      }
    });
    return { report: builder.build(false), done };
  });
}

function leftForLater(report: ObjectReport, deferred: ObjectReport['deferred']): ObjectReport {
  return report.status === 'fixable' ? { ...report, deferred } : report;
}
