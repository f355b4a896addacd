import type { Journal } from '../../records/index.js';
import { whileWriting, type Writing } from '../execute/batch.js';
import type { Approval } from '../execute/execute.js';
import type { Prepared } from '../execute/migration.js';
import type { Unfinished } from '../execute/open-checks.js';
import { countChecks, deferralFor, previewOpenChecks, warnOfLivingRuns } from '../execute/unfinished.js';
import type { Waves } from '../execute/waves.js';
import type { Results } from '../ui.js';

/** A migration of one cluster that has begun. A dry run has no journal. */
export interface Run extends Pick<Writing, 'session' | 'results' | 'ui'> {
  journal?: Journal;
  waves: Waves;
  /** Other runs' open health checks, for a run that deletes and watches. */
  unfinished: Unfinished;
}

/** Shows the planned writes and, given a journal and a yes, carries them out. */
export async function conclude(
  { session, results, ui, journal, waves, unfinished }: Run,
  planned: Prepared[],
  approve?: Approval,
): Promise<'done' | 'declined'> {
  const chosen: Prepared[] = [];
  for (const item of planned.splice(0)) {
    const deferral = item.migration && deferralFor(unfinished, item.migration);
    if (deferral) results.add({ ...item.result, ...deferral });
    else chosen.push(item);
  }
  const writes = chosen.length + countChecks(unfinished);
  warnOfLivingRuns(unfinished, results);
  results.warn(...session.warnings, ...((writes > 0 && journal?.notices) || []));

  function addPlanned(preview: Results, deferred?: 'declined'): void {
    const shown = chosen.map(({ result }) => (deferred ? { ...result, deferred } : result));
    for (const result of shown) preview.add(result);
    previewOpenChecks(unfinished, preview, deferred ? [] : shown);
  }
  if (!journal) {
    addPlanned(results);
    return 'done';
  }
  if (!ui.interrupted.aborted && !(await ui.confirm(session.cluster.context, addPlanned, writes))) {
    addPlanned(results, 'declined');
    return 'declined';
  }
  await whileWriting({ session, journal, results, ui }, async (writing) => {
    await waves.finish(writing, unfinished.dead);
    await waves.run(writing, chosen, approve);
  });
  return 'done';
}
