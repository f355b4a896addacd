import { withIntent } from '../../decide/index.js';
import {
  healthBefore,
  isUnwatchable,
  movedBy,
  readersOfChangedData,
  takenValues,
  withoutComingValues,
} from '../../forecast/index.js';
import type { ResourceType } from '../../kube/index.js';
import { unresolved } from '../../model/fieldset/resolve.js';
import { setOf } from '../../model/fieldset/set.js';
import { DELETER, ownedFields, parseEntries } from '../../model/ownership/entry.js';
import type { Versions } from '../../model/ownership/versions.js';
import type { Repair } from '../../repair/index.js';
import type { Migration, Prepared } from '../execute/migration.js';
import { withValues, writeFor } from '../execute/write.js';
import type { Candidate, Listed } from '../load/listed.js';
import type { Instructions, LoadedSubject } from '../load/subject.js';
import { inspect, inspectOnce, type Inspected, type Step } from '../pipeline.js';
import { failed, withWarnings } from '../result.js';
import type { Session } from '../session.js';
import { compactMigration, compactResult } from './compact.js';
import { planFor } from './plan.js';

/** Reads the object, plans it and forecasts the outcome. A failure is told in the result. */
export function prepare(
  session: Session,
  candidate: Required<Candidate>,
  instructions: Instructions,
  listed?: Listed,
): Promise<Prepared> {
  const { type, result } = candidate;
  const onError = (error: unknown) => ({ type, result: failed(result, error) });
  return inspect(session, candidate, listed, stepFor(session, candidate, instructions), onError);
}

function stepFor(
  session: Session,
  candidate: Required<Candidate>,
  instructions: Instructions,
): Step<Prepared> {
  return { instructions, work: (found) => prepareInspected(session, candidate, found, instructions) };
}

/** Where a run must put off an object's deletions, it still clears the way for its apply. */
export async function orOnlyUnblock(
  session: Session,
  prepared: Prepared,
  instructions: Instructions,
  defer: NonNullable<Prepared['defer']>,
): Promise<Prepared> {
  const { migration } = prepared;
  const deferral = instructions.intent.clearsBlockers && migration?.unblocks && defer(migration);
  if (!deferral) return prepared;
  const unblocking = await prepare(session, prepared, withIntent(instructions, { select: 'blockers' }));
  if (!unblocking.migration || unblocking.migration.needsDeploy) return prepared;
  const warning = `Only the way for its apply is cleared, and its leftovers stay. ${deferral.hint ?? ''}`;
  return { ...unblocking, result: withWarnings(unblocking.result, [warning]) };
}

async function prepareInspected(
  session: Session,
  { type, result: known }: Required<Candidate>,
  inspection: Inspected,
  instructions: Instructions,
): Promise<Prepared> {
  const { subject, runs } = inspection;
  const { result, repair, unblocks } = await planFor(inspection, known);
  if (!repair) return { type, result };

  const { plan, forecast } = repair;
  instructions.onAssessed?.(subject, plan);
  if (plan.status === 'fixable' || forecast.byController) result.forecast = forecast;
  if (plan.status !== 'fixable') return { type, result, needsConsent: plan.needsConsent };

  const needsDeploy = instructions.rendered?.whyNotDeployed(subject.live) ?? repair.needsDeploy;
  const migration = { ...(await migrationOf(session, type, subject, repair)), unblocks, needsDeploy };
  // A preview must also tell of the effects that no health check of this object will show.
  const readBy = await readersOfChangedData(runs, forecast);
  if (readBy.length > 0) result.readBy = readBy;
  if (isUnwatchable(subject.live, forecast)) result.notWatched = true;
  const planned = { type, result: compactResult(result) };
  const replan = () => inspectOnce(session, planned, stepFor(session, planned, instructions));
  return { ...planned, migration: { ...compactMigration(migration), replan } };
}

async function migrationOf(
  session: Session,
  type: ResourceType,
  { live, next, deployer, release, versions }: LoadedSubject & { versions: Versions },
  { plan, after, forecast, findings, content, needsSource }: Repair,
): Promise<Omit<Migration, 'replan'>> {
  let write = await writeFor(session, type, live, after, versions);
  if (forecast.now && forecast.changes.length > 0)
    write = withValues(write, live, content, forecast.changes, DELETER);
  const before = parseEntries(write.before);
  return {
    write,
    apiVersion: plan.apiVersion,
    release,
    forecast,
    recordedForecast: next
      ? withoutComingValues(forecast, {
          next,
          moved: movedBy({ before, after }),
          conflicts: setOf(findings.blockers?.conflicts ?? []),
        })
      : forecast,
    next: plan.skip ? undefined : next,
    deployer,
    newOwner: plan.newOwner,
    needsSource,
    health: healthBefore(live, forecast),
    valueless: unresolved(live, ownedFields(before)),
    values: takenValues(live, { before, after }),
  };
}
