import { Journal, JournalError } from '../../records/index.js';
import { hasFinding, ReportBuilder, type ObjectReport, type Report } from '../../report/index.js';
import { prepare, type Candidate } from '../assess/prepare.js';
import { reportJournal } from '../execute/batch.js';
import { execute } from '../execute/execute.js';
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
import { refuseUnchecked } from './selection.js';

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
  options: { journal?: string; allowUnchecked?: boolean },
  ui: Ui,
  reviewer: Reviewer,
): Promise<FixResult> {
  return Session.use(connection, async (session) => {
    const journal = await Journal.prepare('migrate', await session.stamp(), options.journal);
    const builder = new ReportBuilder('migrate');
    const candidates = await findCandidates(
      session,
      job,
      builder,
      ui.progress,
      ({ plan }) => plan.status === 'review',
    );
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
        const { report: result } = await execute(
          session,
          options.allowUnchecked ? prepared : refuseUnchecked(prepared),
          journal,
        );
        if (result.status === 'migrated') done.push({ object: result, choices });
        reviewer.tell(result);
        return result;
      }
    }

    ui.beginWrites();
    try {
      for (const [index, candidate] of candidates.entries()) {
        const stopped =
          ui.interrupted.aborted || journal.failure ? 'interrupted' : standing === 'quit' && 'declined';
        const report = stopped
          ? leftForLater(candidate.report, stopped)
          : await review(candidate, index).catch((error: unknown) => {
              if (!(error instanceof JournalError)) throw error;
              return leftForLater(candidate.report, 'interrupted');
            });
        builder.add(report, hasFinding(report));
      }
    } finally {
      await journal.close();
    }
    reportJournal(session, journal, builder);
    return { report: builder.build(false), done };
  });
}

function leftForLater(report: ObjectReport, deferred: ObjectReport['deferred']): ObjectReport {
  return report.status === 'fixable' ? { ...report, deferred } : report;
}
