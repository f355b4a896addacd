import { extname } from 'node:path';
import { pMapIterable } from 'p-map';
import { UsageError } from '../../errors.js';
import { realChanges } from '../../forecast/index.js';
import { fileSafe } from '../../records/index.js';
import { hasFinding, ReportBuilder, type Report } from '../../report/index.js';
import { withPlacedSource } from '../load/placed-source.js';
import { orOnlyUnblock, prepare, type Candidate, type Prepared } from './prepare.js';
import { beginRun } from '../execute/begin.js';
import { execute } from '../execute/execute.js';
import { runScopeOfJob } from '../load/run-scope.js';
import { Waves, type WaveOptions } from '../execute/waves.js';
import { contextsOf, visitFleet, type Fleet } from '../fleet.js';
import { listedCandidates } from '../load/listed.js';
import { mayDeleteNow, type Instructions, type Job } from '../load/subject.js';
import type { Session } from '../session.js';
import type { Ui } from '../ui.js';
import { findCandidates } from './candidates.js';
import { conclude, type Batch } from './conclude.js';
import { canaryOrder, refuseUnchecked, Selection, type Caps } from './selection.js';

export interface MigrateOptions extends Caps {
  waves: WaveOptions;
  dryRun: boolean;
  allowUnchecked?: boolean;
  journal?: string;
  /** Save the plan here instead of carrying it out. */
  out?: string;
  /** Go on to the next cluster after one that failed. */
  keepGoing?: boolean;
}

export async function migrate(fleet: Fleet, job: Job, options: MigrateOptions, ui: Ui): Promise<Report> {
  const contexts = await contextsOf(fleet);
  if (options.out !== undefined && contexts.length > 1) {
    throw new UsageError('A saved plan is for one cluster.', 'Run --out once for each context.');
  }
  const preview = options.dryRun || options.out !== undefined;
  const waves = new Waves(options.waves);
  const selection = new Selection(options, waves);
  const stopAfter = (report: Report) =>
    preview ? undefined : waves.stop ? 'the run halted' : reasonToStop(report, options, ui);
  const inOrder = !preview || options.limit !== undefined || options.maxRollouts !== undefined;

  return visitFleet(
    { ...fleet, contexts },
    { command: 'migrate', preview, inOrder, stopAfter },
    async (session) => {
      const path =
        contexts.length > 1
          ? journalFor(session.cluster.context, contexts, options.journal)
          : options.journal;
      const beginning = { path, dryRun: preview, finishesChecks: mayDeleteNow(job.policy) && waves.watches };
      const { journal, unfinished } = await beginRun(session, runScopeOfJob(session, job), beginning, ui);
      const batch = await propose(
        session,
        await withPlacedSource(session, job),
        { ...options, dryRun: preview },
        selection,
        ui,
      );
      if (options.out !== undefined) {
        const { savePlan } = await import('./saved-plan.js');
        await savePlan(session, options.out, job.policy, batch.chosen);
      }
      return conclude(session, { ...batch, waves, unfinished }, journal, ui);
    },
  );
}

async function propose(
  session: Session,
  job: Job,
  options: MigrateOptions,
  selection: Selection,
  ui: Ui,
): Promise<Pick<Batch, 'chosen' | 'rest'>> {
  const rest = new ReportBuilder('migrate');
  const { candidates: found, unmatched } = await findCandidates(session, job, rest, ui.progress);
  // A flag may name an orphan, which only a forecast finds.
  if (!job.policy.orphans && !job.policy.fix) unmatched.refuseTypos();
  const instructions: Instructions = { ...job, onAssessed: (subject, plan) => unmatched.see(subject, plan) };
  const candidates = selection.prefersDeletions ? canaryOrder(found) : found;
  // A canary looks at too few of them for lists to pay.
  const listed = options.limit === undefined ? listedCandidates(session.cluster, candidates) : undefined;
  const chosen: Prepared[] = [];
  await selection.countPendingRollouts(session, runScopeOfJob(session, job));

  async function examine(candidate: Candidate): Promise<{ candidate: Candidate; prepared: Prepared }> {
    // A canary need not wait for the forecasts of a whole cluster.
    if (selection.isFull || ui.interrupted.aborted)
      return { candidate, prepared: { ...candidate, instructions: job } };
    const whole = await prepare(session, candidate, instructions, await listed?.(candidate));
    const prepared = await orOnlyUnblock(session, whole, selection.defer);
    return { candidate, prepared: options.dryRun ? await execute(session, prepared, undefined) : prepared };
  }

  function select(examined: Prepared): void {
    const deferral = examined.migration && selection.deferral(examined.report, examined.migration);
    const prepared = deferral || options.allowUnchecked ? examined : refuseUnchecked(examined);
    const { migration, report } = prepared;
    if (migration && !deferral) {
      selection.count(report, migration);
      chosen.push({ ...prepared, defer: selection.defer });
    } else if (report.status === 'fixable') {
      rest.add({ ...report, ...(deferral ?? { deferred: selection.isFull ? 'limit' : 'interrupted' }) });
    } else {
      rest.add(report, job.all === true || hasFinding(report));
    }
  }

  // Those that seemed to have a deletion and have none come after all that do.
  const passedOver: Prepared[] = [];
  let examined = 0;
  for await (const { candidate, prepared } of pMapIterable(candidates, examine, {
    concurrency: session.connection.concurrency,
    backpressure: 256,
  })) {
    ui.progress(`Forecasting ${session.cluster.context}: ${++examined} of ${candidates.length}`);
    const mayWait = selection.prefersDeletions && (candidate.expectedRisk ?? 0) > 0;
    if (!mayWait) passedOver.splice(0).forEach(select);
    if (mayWait && prepared.migration && realChanges(prepared.migration.forecast).length === 0)
      passedOver.push(prepared);
    else select(prepared);
  }
  passedOver.forEach(select);
  unmatched.refuseTypos();
  for (const warning of [...unmatched.warnings(), ...(await session.apps()).releases.warnings])
    rest.warnings.add(warning);
  return { chosen, rest };
}

function reasonToStop(
  { contexts: [context], errors, summary, objects }: Report,
  options: MigrateOptions,
  ui: Ui,
): string | undefined {
  if (ui.interrupted.aborted) return 'the run was interrupted';
  if (objects.some(({ deferred }) => deferred === 'declined'))
    return `the plan for "${context ?? ''}" was declined`;
  const incomplete = errors.length > 0 || summary.failed > 0;
  return incomplete && !options.keepGoing ? `"${context ?? ''}" failed; --keep-going would go on` : undefined;
}

/** Each cluster has a journal of its own: `run.jsonl` becomes `run-prod.jsonl`. */
function journalFor(context: string, contexts: string[], path: string | undefined): string | undefined {
  if (path === undefined) return undefined;
  const name = fileSafe(context);
  const clashes = contexts.some((other) => other !== context && fileSafe(other) === name);
  const extension = extname(path);
  return `${path.slice(0, path.length - extension.length)}-${name}${clashes ? `-${contexts.indexOf(context) + 1}` : ''}${extension}`;
}
