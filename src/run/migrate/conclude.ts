import type { Journal } from '../../records/index.js';
import { ReportBuilder, type Report } from '../../report/index.js';
import type { Prepared } from '../assess/prepare.js';
import { whileWriting, writeAll } from '../execute/batch.js';
import { execute, type Approval } from '../execute/execute.js';
import { nameOfObject } from '../execute/watch.js';
import type { Waves } from '../execute/waves.js';
import type { Session } from '../session.js';
import type { Ui } from '../ui.js';

/** A cluster's migration, ready to be shown: the writes, and the report on everything else. */
export interface Batch {
  chosen: Prepared[];
  rest: ReportBuilder;
  approve?: Approval;
  /** With `--now`. */
  waves?: Waves;
}

/** Shows the batch and, given a journal and a yes, carries it out. */
export async function conclude(
  session: Session,
  { chosen, rest, approve, waves }: Batch,
  journal: Journal | undefined,
  ui: Ui,
): Promise<Report> {
  const shown = new ReportBuilder('migrate').include(rest.build(true));
  for (const { report } of chosen) shown.add(report);
  const preview = shown.build(true);
  if (!journal) return preview;

  const open = (await waves?.openChecks(session)) ?? [];
  if (open.length > 0) {
    const names = open.map(({ report }) => nameOfObject(report)).join(', ');
    preview.warnings.push(
      `An interrupted run has not checked the health of ${names}. That comes first, and what is not healthy gets its values back.`,
    );
  }
  if (ui.interrupted.aborted || (await ui.confirm(preview, chosen.length + open.length))) {
    const writing = { session, journal, builder: rest, ui };
    await whileWriting(writing, async () => {
      if (!waves)
        return writeAll(
          writing,
          chosen,
          async (item) => (await execute(session, item, journal, approve)).report,
        );
      await waves.finish(writing, open);
      await waves.run(writing, chosen, approve);
    });
  } else {
    for (const { report } of chosen) rest.add({ ...report, deferred: 'declined' });
  }
  return rest.build(false);
}
