import type { Inspection } from '../compare/index.js';
import { withIntent, type SubjectWithPolicy } from '../decide/index.js';
import { carriesOver, isRemoved } from '../model/ownership/versions.js';
import type { ApplyCheck } from './apply-check.js';
import { checkPlan } from './check-plan.js';

const THEN_CHECK =
  "Only its entries' API versions are repaired in one run. Whatever else it needs shows after that.";

/**
 * The verdict on an apply that the server cannot convert to the API version of one of the object's entries. The cure
 * moves all entries to the manifest's version: any write that left one behind would wipe them all.
 */
export async function checkOldEntries(
  given: SubjectWithPolicy,
  inspection: Inspection,
  message: string,
): Promise<ApplyCheck> {
  const { live, oldEntries = [], versions, deployer } = given;
  const refused = { verdict: 'refused' as const, inTheWay: [], oldEntries, message };
  const stray = oldEntries.find(
    (entry) => !isRemoved(entry.apiVersion, versions) && !carriesOver(entry, live),
  );
  if (stray) {
    const advice = `The entry of ${stray.manager} at ${stray.apiVersion} has fields that ${live.apiVersion} lacks, so it cannot be moved. Have that manager write at ${live.apiVersion}, or deploy at ${stray.apiVersion}.`;
    return { ...refused, advice };
  }
  if (deployer.handsOff) return { ...refused, advice: deployer.handsOff.hint };
  const checked = await checkPlan(withIntent(given, { select: 'blockers' }), inspection);
  return { ...refused, cure: { checked: { ...checked, warnings: [THEN_CHECK] }, flags: [], notes: [] } };
}
