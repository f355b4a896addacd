import { UsageError } from '../../errors.js';
import { healthBefore, realChanges, takenValues, type Forecast, type Health } from '../../forecast/index.js';
import type { ResourceType, Write } from '../../kube/index.js';
import type { Path } from '../../model/fieldset/path.js';
import { unresolved } from '../../model/fieldset/resolve.js';
import type { JsonObject } from '../../model/json/value.js';
import type { KubeObject } from '../../model/object/object.js';
import { DELETER, ownedFields, parseEntries } from '../../model/ownership/entry.js';
import { planObject, type Delivery } from '../../plan/index.js';
import { describeForecast, describePlan, isFailing, type ObjectReport } from '../../report/index.js';
import { failed, isOutOfDate, untilSettled } from '../attempts.js';
import { checkApply, checkApplyOrWarn, withVerdict } from '../check/verdict.js';
import type { RecordedWrite } from '../execute/reversal.js';
import { withValues, writeFor } from '../execute/write.js';
import { load } from '../load/load.js';
import type { Instructions } from '../load/subject.js';
import type { Session } from '../session.js';
import { assess } from './assess.js';

/** An object that deserves a closer look than its metadata allows. */
export interface Candidate {
  type: ResourceType;
  /** What is known of it so far. */
  report: ObjectReport;
}

/** Everything needed to carry out one object's plan. */
export interface Migration {
  write: Write;
  forecast: Forecast;
  next?: KubeObject;
  delivery: Delivery;
  /** Its purpose is that the deployer's apply passes, forced or not. */
  unblocks?: boolean;
  /** With `--now`, of an object that reports its health and is about to change. */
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
  /** Once it has been carried out. */
  written?: RecordedWrite;
  /** It failed, but may have been written all the same. */
  unconfirmed?: boolean;
}

/** Reads the object, plans it and forecasts the next reconcile. A failure is told in the report. */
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

/** As `prepare`, but throws, also on a conflict. */
export async function prepareOnce(
  session: Session,
  { type, report: known }: Candidate,
  instructions: Instructions,
  listed?: KubeObject,
): Promise<Prepared> {
  const subject = await load(session, type, known, instructions, listed);
  const { live, next, policy, versions } = subject;
  const runs = session.dryRuns(type, live);
  const warnings: string[] = [];
  const checked = await (policy.unblock
    ? checkApply(subject, runs, instructions.invocation)
    : checkApplyOrWarn(subject, runs, instructions.invocation, warnings));

  if (policy.unblock && checked?.cure?.flags.length !== 0) {
    const scanned = describePlan(subject, planObject(subject));
    const report = checked
      ? withVerdict(
          {
            ...scanned,
            status: 'clean',
            reason: undefined,
            hint: undefined,
            fields: [],
            warnings: undefined,
          },
          checked,
        )
      : scanned;
    return { type, instructions, report };
  }
  let assessment;
  try {
    assessment = (policy.unblock && checked?.cure?.assessment) || (await assess(subject, runs));
  } catch (error) {
    if (isOutOfDate(error) || !isFailing(checked?.report.apply)) throw error;
    return { type, instructions, report: { ...failed(known, error), ...checked?.report } };
  }

  const { plan, after, forecast, content } = assessment;
  instructions.onAssessed?.(subject, plan);
  const report = withVerdict(describePlan(subject, plan, [...warnings, ...assessment.warnings]), checked);
  if (plan.status === 'fixable' || forecast.byController) report.forecast = describeForecast(live, forecast);
  if (plan.status !== 'fixable') return { type, instructions, report };
  if (policy.unblock) delete report.remedy;

  let write = await writeFor(session, type, live, after, versions);
  if (forecast.now && forecast.changes.length > 0)
    write = withValues(write, live, content, forecast.changes, DELETER);
  const before = parseEntries(write.before);
  const migration: Migration = {
    write,
    forecast,
    next: plan.skip ? undefined : next,
    delivery: subject.delivery,
    unblocks: policy.unblock,
    health: policy.now && realChanges(forecast).length > 0 ? healthBefore(live, forecast) : undefined,
    valueless: unresolved(live, ownedFields(before)),
    values: takenValues(live, { before, after }),
  };
  return { type, instructions, report, migration };
}
