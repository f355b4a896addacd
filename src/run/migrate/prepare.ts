import type { DeployerFacts } from '../../compare/index.js';
import type { ReleaseName } from '../../deployers/index.js';
import { UsageError } from '../../errors.js';
import {
  healthBefore,
  movedBy,
  takenValues,
  withoutComingValues,
  type Forecast,
  type Health,
} from '../../forecast/index.js';
import type { ResourceType, Write } from '../../kube/index.js';
import type { Path } from '../../model/fieldset/path.js';
import { unresolved } from '../../model/fieldset/resolve.js';
import { setOf } from '../../model/fieldset/set.js';
import type { JsonObject } from '../../model/json/value.js';
import type { KubeObject } from '../../model/object/object.js';
import { DELETER, ownedFields, parseEntries, type Identity } from '../../model/ownership/entry.js';
import type { Versions } from '../../model/ownership/versions.js';
import type { Repair } from '../../repair/index.js';
import { describeForecast, type ObjectReport } from '../../report/index.js';
import { failed, untilSettled } from '../attempts.js';
import { describeEffects } from '../execute/effects.js';
import type { RecordedWrite } from '../execute/reversal.js';
import { withValues, writeFor } from '../execute/write.js';
import { load } from '../load/load.js';
import { neighboursAfterDeploy } from '../load/neighbours-after-deploy.js';
import type { Instructions, LoadedSubject } from '../load/subject.js';
import type { Session } from '../session.js';
import { planFor } from './planners.js';

/** An object that deserves a closer look than its metadata allows. */
export interface Candidate {
  type: ResourceType;
  /** What is known of it so far. */
  report: ObjectReport;
  /** The rank of the riskiest deletion that its metadata shows. */
  expectedRisk?: number;
}

/** Everything needed to carry out one object's plan. */
export interface Migration extends Pick<Repair, 'needsSource' | 'needsDeploy'> {
  write: Write;
  /** The version that the forecast's paths are spelled for. The write may go through another. */
  apiVersion: string;
  /** The Helm release whose record the plan went by. */
  release?: ReleaseName;
  forecast: Forecast;
  /** The forecast for the journal. */
  recordedForecast: Forecast;
  next?: KubeObject;
  deployer: DeployerFacts;
  /** The entry that receives what is handed over. */
  newOwner?: Identity;
  /** Its purpose is that the deployer's apply passes, forced or not. */
  unblocks?: boolean;
  /** The object's health before the write, if a health check is to follow it. */
  health?: Health;
  valueless: Path[];
  values?: JsonObject;
}

export type Deferral = Pick<ObjectReport, 'deferred' | 'hint'>;

export interface Prepared extends Candidate {
  instructions: Instructions;
  /** Absent if there is nothing to write. */
  migration?: Migration;
  /** Why a plan that is made again after a conflict must wait after all, if it must. */
  defer?: (migration: Migration) => Deferral | undefined;
  /** A health check follows the write of an object that reports its health. */
  watches?: boolean;
  /** There is work to do once the user confirms the inferred deployer. */
  needsConsent?: boolean;
  /** Once it has been carried out. */
  written?: RecordedWrite;
  /** It failed, but may have been written all the same. */
  unconfirmed?: boolean;
}

/** Reads the object, plans it and forecasts the result. A failure is told in the report. */
export async function prepare(
  session: Session,
  candidate: Candidate,
  instructions: Instructions,
  listed?: KubeObject,
): Promise<Prepared> {
  try {
    return await untilSettled((isRetry) =>
      prepareOnce(session, candidate, instructions, isRetry ? undefined : listed),
    );
  } catch (error) {
    if (error instanceof UsageError) throw error;
    return { type: candidate.type, instructions, report: failed(candidate.report, error) };
  }
}

/** Where `fix` must put off an object's deletions, it still clears the way for its apply. */
export async function orOnlyUnblock(
  session: Session,
  prepared: Prepared,
  defer: NonNullable<Prepared['defer']>,
): Promise<Prepared> {
  const { instructions, migration } = prepared;
  const deferral = instructions.policy.fix && migration?.unblocks && defer(migration);
  if (!deferral) return prepared;

  const policy = { ...instructions.policy, unblock: true, now: false };
  const unblocking = await prepare(session, prepared, { ...instructions, policy });
  if (!unblocking.migration) return prepared;
  const warning = `Only the way for its apply is cleared, and its leftovers stay. ${deferral.hint ?? ''}`;
  const { report } = unblocking;
  return { ...unblocking, report: { ...report, warnings: [...(report.warnings ?? []), warning] } };
}

/** As `prepare`, but throws, also on a conflict. */
export async function prepareOnce(
  session: Session,
  { type, report: known }: Candidate,
  instructions: Instructions,
  listed?: KubeObject,
): Promise<Prepared> {
  const subject = await load(session, type, known, instructions, listed);
  const runs = session.dryRuns(type, subject.live, neighboursAfterDeploy(session, subject, instructions));
  const { report, repair, unblocks } = await planFor(subject, runs, instructions, known);
  if (!repair) return { type, instructions, report };

  const { plan, forecast } = repair;
  instructions.onAssessed?.(subject, plan);
  if (plan.status === 'fixable' || forecast.byController)
    report.forecast = describeForecast(subject.live, forecast, subject.deployer);
  if (plan.status !== 'fixable') return { type, instructions, report, needsConsent: plan.needsConsent };

  const migration = { ...(await migrationOf(session, type, subject, repair)), unblocks };
  Object.assign(report, await describeEffects(runs, forecast));
  return { type, instructions, report, migration };
}

async function migrationOf(
  session: Session,
  type: ResourceType,
  { live, next, deployer, release, versions }: LoadedSubject & { versions: Versions },
  { plan, after, forecast, findings, content, needsSource, needsDeploy }: Repair,
): Promise<Migration> {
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
    needsDeploy,
    health: healthBefore(live, forecast),
    valueless: unresolved(live, ownedFields(before)),
    values: takenValues(live, { before, after }),
  };
}
