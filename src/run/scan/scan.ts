import { ReportBuilder, type Report } from '../../report/index.js';
import { visitFleet, type Fleet } from '../fleet.js';
import { withPlacedSource } from '../load/placed-source.js';
import type { Job } from '../load/subject.js';
import { survey } from '../load/survey.js';
import type { Progress } from '../ui.js';
import { OldVersions } from './old-versions.js';

/** Reports on live clusters from lists of metadata alone. */
export function scan(fleet: Fleet, job: Job, progress: Progress): Promise<Report> {
  return visitFleet(fleet, { command: 'scan', preview: true }, async (session) => {
    const builder = new ReportBuilder('scan');
    const oldVersions = new OldVersions();
    const unmatched = await survey(
      session,
      await withPlacedSource(session, job),
      builder,
      progress,
      ({ type, subject }) => {
        if (!job.policy.relabelVersions && !subject.deployer.handsOff) oldVersions.see(type, subject.live);
        return false;
      },
    );
    for (const warning of [...unmatched.warnings(), ...(await oldVersions.warnings(session))])
      builder.warnings.add(warning);
    if (job.policy.orphans) {
      builder.warnings.add(
        'scan reads no content, so it can only suspect orphans. `migrate --dry-run --orphans` finds them all.',
      );
    }
    return builder.build(true);
  });
}
