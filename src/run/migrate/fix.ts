import pMap from 'p-map';
import { hasFinding, ReportBuilder, type ObjectReport, type Report } from '../../report/index.js';
import { listedCandidates } from '../load/listed.js';
import { withPlacedSource } from '../load/placed-source.js';
import { orOnlyUnblock, prepare, type Candidate, type Prepared } from './prepare.js';
import { mustStop, unlessStopped, whileWriting, type Writing } from '../execute/batch.js';
import { journalFor } from '../execute/begin.js';
import { runScopeOfJob } from '../load/run-scope.js';
import {
  countChecks,
  deferralFor,
  NOTHING_UNFINISHED,
  previewOpenChecks,
  warnOfLivingRuns,
} from '../execute/unfinished.js';
import { Waves, type WaveOptions } from '../execute/waves.js';
import type { Instructions, Job } from '../load/subject.js';
import { findUnfinished, type Unfinished } from '../past/open-checks.js';
import { Session, type Connection } from '../session.js';
import { progressBar, type Ui } from '../ui.js';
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

export type Reply = 'fix' | 'skip' | 'choose' | 'all' | 'quit';

/** The person at the terminal. */
export interface Reviewer {
  show(object: ObjectReport): void;
  ask(position: Position): Promise<Reply>;
  /** The paths to prune, of those offered. Undefined if the question was abandoned. */
  choose(fields: Choice[]): Promise<string[] | undefined>;
  tell(result: ObjectReport): void;
}

export interface Position {
  index: number;
  total: number;
}

export interface FixOptions {
  journal?: string;
  allowUnchecked?: boolean;
  waves: WaveOptions;
}

export interface FixResult {
  report: Report;
  /** Each object that was fixed, with what was chosen for it. */
  done: { object: ObjectReport; choices: Choices }[];
}

/** Walks the objects that are fixable or need review, and fixes each on request. */
export function fixInteractively(
  connection: Connection,
  given: Job,
  options: FixOptions,
  ui: Ui,
  reviewer: Reviewer,
): Promise<FixResult> {
  return Session.use(connection, async (session) => {
    const job = await withPlacedSource(session, given);
    const waves = new Waves(options.waves);
    const runScope = runScopeOfJob(session, job);
    const unfinished = waves.watches
      ? await findUnfinished(session, runScope, options.journal, ui)
      : NOTHING_UNFINISHED;
    const journal = await journalFor(session, 'migrate', runScope, options.journal);
    for (const notice of journal.notices) ui.tell(`Warning: ${notice}`);

    const builder = new ReportBuilder('migrate');
    const candidates = await findWork(session, job, builder, ui);
    warnOfLivingRuns(unfinished, builder);
    const finishes = await confirmOpenChecks(session, unfinished, ui);
    const dialogue = new Dialogue({ job, options, waves, unfinished, reviewer });

    await whileWriting({ session, journal, builder, ui }, async (writing) => {
      if (finishes) await waves.finish(writing, unfinished.dead);
      for (const [index, candidate] of candidates.entries()) {
        const stopped = mustStop(writing)
          ? 'interrupted'
          : (waves.stop?.deferred ?? (dialogue.hasQuit && 'declined'));
        const review = () => dialogue.review(writing, candidate, { index, total: candidates.length });
        const report = stopped
          ? leftForLater(candidate.report, stopped)
          : await unlessStopped(writing, candidate.report, review);
        builder.add(report, hasFinding(report));
      }
    });
    return { report: builder.build(false), done: dialogue.done };
  });
}

/** Forecasts every object first, so that only those with something to decide are counted and shown. */
async function findWork(session: Session, job: Job, builder: ReportBuilder, ui: Ui): Promise<Candidate[]> {
  const { candidates, unmatched } = await findCandidates(session, job, builder, ui.progress);
  const instructions: Instructions = { ...job, onAssessed: (subject, plan) => unmatched.see(subject, plan) };
  const listed = listedCandidates(session.cluster, candidates);
  let examined = 0;
  async function examine(candidate: Candidate): Promise<Candidate[]> {
    const { type, report } = await prepare(session, candidate, instructions, await listed(candidate));
    ui.progress(`Forecasting ${session.cluster.context} ${progressBar(++examined, candidates.length)}`);
    if (isToDecide(report)) return [{ type, report }];
    builder.add(report, job.all === true || hasFinding(report));
    return [];
  }
  const work = await pMap(candidates, examine, { concurrency: session.connection.concurrency });
  unmatched.refuseTypos();
  for (const warning of [...unmatched.warnings(), ...session.warnings]) builder.warnings.add(warning);
  return work.flat();
}

async function confirmOpenChecks(session: Session, unfinished: Unfinished, ui: Ui): Promise<boolean> {
  if (countChecks(unfinished) === 0) return false;
  const open = new ReportBuilder('migrate');
  open.contexts.push(session.cluster.context);
  previewOpenChecks(unfinished, open, []);
  return ui.confirm(open.build(true), countChecks(unfinished));
}

const isToDecide = ({ status }: ObjectReport) => status === 'fixable' || status === 'review';

function leftForLater(report: ObjectReport, deferred: ObjectReport['deferred']): ObjectReport {
  return report.status === 'fixable' ? { ...report, deferred } : report;
}

/** Asks about one object after another, and remembers the answers that hold for the rest. */
class Dialogue {
  readonly done: FixResult['done'] = [];
  private standing?: Extract<Reply, 'all' | 'quit'>;
  private readonly selection: Selection;

  constructor(
    private readonly run: {
      job: Job;
      options: FixOptions;
      waves: Waves;
      unfinished: Unfinished;
      reviewer: Reviewer;
    },
  ) {
    this.selection = new Selection({}, run.waves);
  }

  get hasQuit(): boolean {
    return this.standing === 'quit';
  }

  async review(writing: Writing, candidate: Candidate, position: Position): Promise<ObjectReport> {
    const { reviewer, unfinished } = this.run;
    let choices = NO_CHOICES;
    for (;;) {
      const prepared = await this.forecast(writing, candidate, choices);
      const { report, migration } = prepared;
      // The object is shown as if its inferred deployer were confirmed, and a yes then confirms it.
      if (prepared.needsConsent && choices.to === undefined) {
        choices = { ...choices, to: report.target };
        continue;
      }
      if (report.status === 'failed') reviewer.tell(report);
      if (!isToDecide(report) && choices === NO_CHOICES) return report;
      if (writing.ui.interrupted.aborted) return leftForLater(report, 'interrupted');
      const deferral = migration && (deferralFor(unfinished, migration) ?? this.selection.defer(migration));
      if (deferral) return { ...report, ...deferral };

      const hint =
        choices.to === undefined
          ? report.hint
          : `${choices.to} seems to be its deployer. A yes confirms that.`;
      reviewer.show({ ...report, hint });
      const answer = (choices.to === undefined && this.standing) || (await reviewer.ask(position));
      if (answer === 'all' || answer === 'quit') this.standing = answer;
      if (answer === 'skip' || answer === 'quit') return leftForLater(candidate.report, 'declined');
      if (answer !== 'choose') return this.write(writing, prepared, choices);

      const offered = choosableFields(report);
      const toPrune = await reviewer.choose(offered);
      if (toPrune) choices = reviseChoices(choices, offered, toPrune);
    }
  }

  private async forecast(
    { session, ui }: Writing,
    candidate: Candidate,
    choices: Choices,
  ): Promise<Prepared> {
    const { job } = this.run;
    ui.progress(`Forecasting ${candidate.report.kind}/${candidate.report.name}`);
    const prepared = await prepare(session, candidate, { ...job, policy: withChoices(job.policy, choices) });
    return orOnlyUnblock(session, prepared, this.selection.defer);
  }

  private async write(writing: Writing, prepared: Prepared, choices: Choices): Promise<ObjectReport> {
    const { options, waves, reviewer } = this.run;
    const checked = options.allowUnchecked ? prepared : refuseUnchecked(prepared);
    const result = await waves.runOne(writing, { ...checked, defer: this.selection.defer });
    if (result.status === 'migrated') this.done.push({ object: result, choices });
    reviewer.tell(result);
    return result;
  }
}
