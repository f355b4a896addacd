import { onlyUnblocks, type SubjectWithPolicy } from '../decide/index.js';
import { absorbed, changesBetween, redactChanges, type Change, type DryRuns } from '../forecast/index.js';
import { childAt } from '../model/fieldset/resolve.js';
import { covers, EMPTY, hasWithin, setOf, subsetAt, union, type FieldSet } from '../model/fieldset/set.js';
import { ownedFields, type Entry } from '../model/ownership/entry.js';
import { isBuiltIn } from '../model/ownership/versions.js';
import { Forecaster } from './forecaster.js';
import type { CheckedPlan } from './guard-loop.js';

/** What goes besides, once the deployer has taken over the entries that the plan leaves. */
export async function takenByController(
  runs: DryRuns,
  subject: SubjectWithPolicy,
  { plan, after, forecast }: CheckedPlan,
): Promise<Change[]> {
  const { live, deployer } = subject;
  const isTaken = (entry: Entry) => deployer.takesOver?.(entry) ?? false;
  if (plan.skip || plan.deployer === undefined || onlyUnblocks(subject.intent) || !after.some(isTaken))
    return [];
  const allFields = isBuiltIn(live.apiVersion) && !subject.next ? undefined : await runs.allFields();
  const forecaster = new Forecaster(runs, subject);
  const projection = forecaster.projectApply(absorbed(after, plan.deployer, isTaken), allFields);
  const answer = await forecaster.dryRun({ projection, after });
  const result = answer.outcome === 'accepted' ? answer.object : projection.object;
  const theirs = ownedFields(after.filter(isTaken));
  const ours = setOf([...forecast.changes, ...(forecast.later ?? [])].map(({ path }) => path));
  const changes = changesBetween(live, result, union(ownedFields(forecaster.before), allFields ?? EMPTY))
    .flatMap((change) => partsBeside(change, ours, theirs))
    .filter(({ path, from, bookkeeping }) => from !== undefined && !bookkeeping && hasWithin(theirs, path));
  return redactChanges(live, changes);
}

/** A map or list may go whole only because both the plan and the controller take from it. */
function partsBeside(change: Change, ours: FieldSet, theirs: FieldSet): Change[] {
  const { path, from } = change;
  if (covers(ours, path)) return [];
  if (!hasWithin(ours, path) || 'to' in change) return [change];
  return [...subsetAt(theirs, path).children.keys()].flatMap((element) =>
    partsBeside({ path: [...path, element], from: childAt(from, element) }, ours, theirs),
  );
}
