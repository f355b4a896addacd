import type { Journal } from '../../records/index.js';
import { ReportBuilder, type Report } from '../../report/index.js';
import type { Prepared } from './prepare.js';
import { whileWriting } from '../execute/batch.js';
import type { Approval } from '../execute/execute.js';
import {
  countChecks,
  deferralFor,
  NOTHING_UNFINISHED,
  previewOpenChecks,
  warnOfLivingRuns,
} from '../execute/unfinished.js';
import type { Waves } from '../execute/waves.js';
import type { Unfinished } from '../past/open-checks.js';
import type { Session } from '../session.js';
import type { Ui } from '../ui.js';

/** A cluster's migration, ready to be shown: the writes, and the report on everything else. */
export interface Batch {
  chosen: Prepared[];
  rest: ReportBuilder;
  approve?: Approval;
  waves: Waves;
  /** Other runs' open health checks, for a run that deletes and watches. */
  unfinished?: Unfinished;
}

/** Shows the batch and, given a journal and a yes, carries it out. */
export async function conclude(
  session: Session,
  { chosen: planned, rest, approve, waves, unfinished = NOTHING_UNFINISHED }: Batch,
  journal: Journal | undefined,
  ui: Ui,
): Promise<Report> {
  const chosen: Prepared[] = [];
  for (const item of planned) {
    const deferral = item.migration && deferralFor(unfinished, item.migration);
    if (deferral) rest.add({ ...item.report, ...deferral });
    else chosen.push(item);
  }
  const writes = chosen.length + countChecks(unfinished);
  warnOfLivingRuns(unfinished, rest);
  for (const warning of [...session.warnings, ...((writes > 0 && journal?.notices) || [])])
    rest.warnings.add(warning);

  const shown = new ReportBuilder('migrate').include(rest.build(true));
  const reports = chosen.map(({ report }) => report);
  for (const report of reports) shown.add(report);
  previewOpenChecks(unfinished, shown, reports);
  const preview = shown.build(true);
  if (!journal) return preview;

  if (ui.interrupted.aborted || (await ui.confirm(preview, writes))) {
    await whileWriting({ session, journal, builder: rest, ui }, async (writing) => {
      await waves.finish(writing, unfinished.dead);
      await waves.run(writing, chosen, approve);
    });
  } else {
    for (const report of reports) rest.add({ ...report, deferred: 'declined' });
    previewOpenChecks(unfinished, rest, []);
  }
  return rest.build(false);
}
