import type { Journal } from '../../records/index.js';
import { ReportBuilder, type Report } from '../../report/index.js';
import type { Prepared } from '../assess/prepare.js';
import { writeAll } from '../execute/batch.js';
import { execute, type Approval } from '../execute/execute.js';
import type { Session } from '../session.js';
import type { Ui } from '../ui.js';

/** A cluster's migration, ready to be shown: the writes, and the report on everything else. */
export interface Batch {
  chosen: Prepared[];
  rest: ReportBuilder;
  approve?: Approval;
}

/** Shows the batch and, given a journal and a yes, carries it out. */
export async function conclude(
  session: Session,
  { chosen, rest, approve }: Batch,
  journal: Journal | undefined,
  ui: Ui,
): Promise<Report> {
  const shown = new ReportBuilder('migrate').include(rest.build(true));
  for (const { report } of chosen) shown.add(report);
  const preview = shown.build(true);
  if (!journal) return preview;

  if (ui.interrupted.aborted || (await ui.confirm(preview, chosen.length))) {
    const write = async (job: Prepared) => (await execute(session, job, journal, approve)).report;
    await writeAll(session, chosen, { journal, builder: rest, ui }, write);
  } else {
    for (const { report } of chosen) rest.add({ ...report, deferred: 'declined' });
  }
  return rest.build(false);
}
