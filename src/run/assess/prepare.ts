import type { Forecast } from '../../forecast/index.js';
import {
  ConflictError,
  fingerprintOf,
  ServerDryRuns,
  type ResourceType,
  type Write,
} from '../../kube/index.js';
import type { Path } from '../../model/fieldset/path.js';
import { resolves } from '../../model/fieldset/resolve.js';
import { pathsOf } from '../../model/fieldset/set.js';
import { refOf, type KubeObject } from '../../model/object/object.js';
import { ownedFields, parseEntries, printEntries, type Entry } from '../../model/ownership/entry.js';
import type { Versions } from '../../model/ownership/versions.js';
import { describeForecast, describePlan, type ObjectReport } from '../../report/index.js';
import { failed, untilSettled } from '../attempts.js';
import { load, readAt } from '../load/load.js';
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
  manifest?: KubeObject;
  valueless: Path[];
}

export interface Prepared extends Candidate {
  instructions: Instructions;
  /** Absent if there is nothing to write. */
  migration?: Migration;
}

/** Reads the object, plans it and forecasts the next reconcile. A failure is told in the report. */
export async function prepare(
  session: Session,
  candidate: Candidate,
  instructions: Instructions,
): Promise<Prepared> {
  try {
    return await untilSettled(() => prepareOnce(session, candidate, instructions));
  } catch (error) {
    return { type: candidate.type, instructions, report: failed(candidate.report, error) };
  }
}

/** As `prepare`, but throws, also on a conflict. */
export async function prepareOnce(
  session: Session,
  { type, report: known }: Candidate,
  instructions: Instructions,
): Promise<Prepared> {
  const subject = await load(session, type, known, instructions);
  const { live, next: manifest, versions } = subject;
  const { plan, after, forecast, warnings } = await assess(
    subject,
    new ServerDryRuns(session.cluster, type, live),
  );
  const report = describePlan(live, plan, {
    ...subject,
    warnings: [...warnings, ...(subject.warnings ?? [])],
  });
  if (plan.status !== 'fixable') return { type, instructions, report };

  const write = await writeFor(session, type, live, after, versions);
  const valueless = pathsOf(ownedFields(parseEntries(write.before))).filter((path) => !resolves(live, path));
  const migration = { write, forecast, manifest: plan.skip ? undefined : manifest, valueless };
  return { type, instructions, report: { ...report, forecast: describeForecast(forecast) }, migration };
}

/** A write that gives the object these entries and changes nothing else. */
export async function writeFor(
  session: Session,
  type: ResourceType,
  live: KubeObject,
  after: Entry[],
  versions: Versions,
): Promise<Write> {
  // A write through a CRD version that is narrower than the stored one would silently drop fields.
  const stored =
    versions.defined && versions.main !== live.apiVersion
      ? await readAt(session, type, refOf(live), versions.main)
      : live;
  if (stored.metadata.resourceVersion !== live.metadata.resourceVersion) throw new ConflictError();
  const { uid = '', resourceVersion = '', managedFields: before = [] } = stored.metadata;
  return {
    type,
    ref: refOf(stored),
    uid,
    resourceVersion,
    before,
    after: printEntries(after),
    fingerprint: fingerprintOf(stored),
  };
}
