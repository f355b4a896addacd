import { findDefaults, type Subject } from '../../compare/index.js';
import type { DryRuns } from '../../forecast/index.js';
import { withoutPaths } from '../../model/fieldset/edit.js';
import type { Path } from '../../model/fieldset/path.js';
import { resolve } from '../../model/fieldset/resolve.js';
import { covers, EMPTY, filter, setOf, union } from '../../model/fieldset/set.js';
import { jsonEqual } from '../../model/json/value.js';
import { aliasOf } from '../../model/ownership/aliases.js';
import { isApplyOf, ownedFields, parseEntries } from '../../model/ownership/entry.js';
import { Forecaster } from '../../repair/index.js';
import type { Deletion } from './explanation.js';

/** Plays the apply that would follow if the path were deleted from Git, as a dry run. Undefined if the server will not say. */
export async function deletionFromGit(
  subject: Subject,
  runs: DryRuns,
  path: Path,
): Promise<Deletion | undefined> {
  const { live, next, pending = EMPTY, deployer } = subject;
  const deleted = setOf([path, aliasOf(live, path) ?? path]);
  const entries = parseEntries(live.metadata.managedFields);
  // To the projection, what the deployer owns and no longer declares is pending.
  const dropped = filter(ownedFields(entries.filter((entry) => isApplyOf(entry, deployer.manager))), (each) =>
    covers(deleted, each),
  );
  const forecaster = new Forecaster(runs, {
    ...subject,
    next: next && withoutPaths(next, deleted),
    pending: union(pending, dropped),
  });
  const answer = await forecaster.dryRun({
    projection: forecaster.projectApply(entries, await runs.allFields()),
    after: entries,
  });
  if (answer.outcome === 'unsupported') return undefined;
  if (answer.outcome === 'refused') return { outcome: 'refused', message: answer.message };
  const after = resolve(answer.object, path);
  if (after === undefined) return { outcome: 'removed' };
  const isDefault =
    !jsonEqual(after, resolve(live, path)) ||
    (!aliasOf(live, path) && (await findDefaults(runs, [path])).length === 1);
  return { outcome: isDefault ? 'reset' : 'stays' };
}
