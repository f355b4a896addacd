import { extname } from 'node:path';
import { mayDeleteNow } from '../../decide/index.js';
import { UsageError } from '../../errors.js';
import { fileSafe } from '../../records/index.js';
import { beginRun } from '../execute/begin.js';
import type { Prepared } from '../execute/migration.js';
import { Waves, type WaveOptions } from '../execute/waves.js';
import { contextsOf, visitFleet, type Fleet } from '../fleet.js';
import { withPlacedSource } from '../load/placed-source.js';
import { runScopeOfJob } from '../load/run-scope.js';
import type { Job } from '../load/subject.js';
import { withRenderedApps } from '../render/render-apps.js';
import type { Session } from '../session.js';
import type { Results, Ui } from '../ui.js';
import { conclude } from './conclude.js';
import { converse, type Reviewer } from './dialogue.js';
import { forecastAll } from './forecasts.js';
import { refuseUnchecked, Selection, type Caps } from './selection.js';

export interface MigrateOptions extends Caps {
  waves: WaveOptions;
  dryRun: boolean;
  allowUnchecked?: boolean;
  journal?: string;
  /** Save the plan here instead of carrying it out. */
  out?: string;
  /** Go on to the next cluster after one that failed. */
  keepGoing?: boolean;
  /** Ask about each object, rather than once about them all. */
  reviewer?: Reviewer;
}

/** Runs `fix` or `migrate`, which differ only in the job's intent. */
export async function migrate(fleet: Fleet, given: Job, options: MigrateOptions, ui: Ui): Promise<void> {
  const contexts = await contextsOf(fleet);
  if (options.out !== undefined && contexts.length > 1) {
    throw new UsageError('A saved plan is for one cluster.', 'Run --out once for each context.');
  }
  const { reviewer, allowUnchecked } = options;
  const dryRun = options.dryRun || options.out !== undefined;
  const waves = new Waves(options.waves);
  const selection = new Selection(options, waves);
  let wasDeclined = false;

  async function migrateCluster(session: Session, results: Results): Promise<void> {
    const path =
      contexts.length > 1
        ? journalPathFor(session.cluster.context, contexts, options.journal)
        : options.journal;
    const job = await withRenderedApps(session, given, ui);
    const runScope = runScopeOfJob(session, job);
    const beginning = { path, dryRun, finishesChecks: mayDeleteNow(job.intent) && waves.watches };
    const run = { session, results, ui, waves, ...(await beginRun(session, runScope, beginning, ui)) };
    await selection.countPendingRollouts(session, runScope);

    const placed = await withPlacedSource(session, job);
    const forecasts = forecastAll(session, placed, { results, ui, selection, rehearses: dryRun });
    if (reviewer) return converse(run, forecasts, { job: placed, reviewer, selection, allowUnchecked });

    const chosen = await select(forecasts, selection, results, allowUnchecked);
    if (options.out !== undefined) {
      const { savePlan } = await import('./saved-plan.js');
      await savePlan(session, options.out, job.policy, chosen);
    }
    wasDeclined = (await conclude(run, chosen)) === 'declined';
  }

  function stopAfter(context: string, { isIncomplete }: Results): string | undefined {
    if (dryRun) return undefined;
    if (waves.stop) return 'the run halted';
    if (ui.interrupted.aborted) return 'the run was interrupted';
    if (wasDeclined) return `the plan for "${context}" was declined`;
    return isIncomplete && !options.keepGoing ? `"${context}" failed; --keep-going would go on` : undefined;
  }
  const inOrder = !dryRun || options.limit !== undefined || options.maxRollouts !== undefined;
  return visitFleet({ ...fleet, contexts }, ui, migrateCluster, { inOrder, stopAfter });
}

/** The writes that the run makes. All other objects are added to `results`. */
async function select(
  forecasts: AsyncIterable<Prepared>,
  selection: Selection,
  results: Results,
  allowUnchecked = false,
): Promise<Prepared[]> {
  const chosen: Prepared[] = [];
  for await (const examined of forecasts) {
    const deferral = examined.migration && selection.deferral(examined.result, examined.migration);
    const prepared = deferral || allowUnchecked ? examined : refuseUnchecked(examined);
    const { migration, result } = prepared;
    if (migration && !deferral) {
      selection.count(result, migration);
      chosen.push({ ...prepared, defer: selection.defer });
    } else if (result.status === 'fixable') {
      results.add({ ...result, ...(deferral ?? { deferred: selection.isFull ? 'limit' : 'interrupted' }) });
    } else {
      results.add(result);
    }
  }
  return chosen;
}

/** Each cluster has a journal of its own: `run.jsonl` becomes `run-prod.jsonl`. */
function journalPathFor(context: string, contexts: string[], path: string | undefined): string | undefined {
  if (path === undefined) return undefined;
  const name = fileSafe(context);
  const clashes = contexts.some((other) => other !== context && fileSafe(other) === name);
  const extension = extname(path);
  return `${path.slice(0, path.length - extension.length)}-${name}${clashes ? `-${contexts.indexOf(context) + 1}` : ''}${extension}`;
}
