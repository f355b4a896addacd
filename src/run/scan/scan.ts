import { visitFleet, type Fleet } from '../fleet.js';
import { withPlacedSource } from '../load/placed-source.js';
import type { Job } from '../load/subject.js';
import { survey } from '../load/survey.js';
import type { Output } from '../ui.js';
import { OldVersions } from './old-versions.js';

/** Reports on live clusters from lists of metadata alone. */
export function scan(fleet: Fleet, job: Job, output: Output): Promise<void> {
  return visitFleet(fleet, output, async (session, results) => {
    const oldVersions = new OldVersions();
    const placed = await withPlacedSource(session, job);
    const { unmatched } = await survey(session, placed, results, output.progress, ({ type, subject }) => {
      if (!job.policy.relabelVersions && !subject.deployer.handsOff) oldVersions.see(type, subject.live);
      return false;
    });
    results.warn(...unmatched.warnings(), ...(await oldVersions.warnings(session)));
    if (job.policy.orphans)
      results.warn(
        'scan reads no content, so it can only suspect orphans. `migrate --dry-run --orphans` finds them all.',
      );
  });
}
