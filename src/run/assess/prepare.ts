import { pendingDeletions, type Forecast } from '../../forecast/index.js';
import {
  ConflictError,
  fingerprintOf,
  readObject,
  ServerDryRuns,
  type ResourceType,
  type Write,
} from '../../kube/index.js';
import { pathsOf, resolves, type FieldSet, type Path } from '../../model/fieldset/index.js';
import { refOf, type KubeObject, type ObjectRef } from '../../model/object/index.js';
import {
  carriesOver,
  isApplyOf,
  ownedFields,
  parseEntries,
  printEntries,
  type Entry,
  type Versions,
} from '../../model/ownership/index.js';
import { goalVersion, workingVersion } from '../../plan/index.js';
import { targetOf, type Policy } from '../../policy/index.js';
import { loadForecast } from '../../records/index.js';
import { describeForecast, describePlan, type ObjectReport } from '../../report/index.js';
import { failed, Obstacle, untilSettled } from '../execute/attempts.js';
import { circumstancesOf, type Job } from '../load/survey.js';
import type { Session } from '../session.js';
import { appraise } from './assess.js';

/** An object that deserves a closer look than its metadata allows. */
export interface Candidate {
  type: ResourceType;
  /** What is known of it so far. */
  report: ObjectReport;
}

export interface Rules {
  policy: Policy;
  source?: Job['source'] | ((live: KubeObject) => Job['source']);
}

/** Everything needed to carry out one object's plan. */
export interface Migration {
  write: Write;
  forecast: Forecast;
  manifest?: KubeObject;
  valueless: Path[];
}

export interface Prepared extends Candidate {
  rules: Rules;
  /** Absent if there is nothing to write. */
  migration?: Migration;
}

/** Reads the object, plans it and forecasts the next reconcile. A failure is told in the report. */
export async function prepare(session: Session, candidate: Candidate, rules: Rules): Promise<Prepared> {
  try {
    return await untilSettled(() => prepareOnce(session, candidate, rules));
  } catch (error) {
    return { type: candidate.type, rules, report: failed(candidate.report, error) };
  }
}

/** As `prepare`, but throws, also on a conflict. */
export async function prepareOnce(
  session: Session,
  { type, report: known }: Candidate,
  rules: Rules,
): Promise<Prepared> {
  const { cluster } = session;
  const { policy } = rules;
  const [versions, apps] = await Promise.all([session.versions.complete(type), session.apps()]);
  const first = await readAt(
    session,
    type,
    known,
    versions.served.includes(known.apiVersion) ? known.apiVersion : versions.main,
  );
  const source = typeof rules.source === 'function' ? rules.source(first) : rules.source;
  const live = await atWorkingVersion(session, type, first, policy, source?.find(known), versions);

  const pending = await pendingOn(session, live);
  const { facts, surroundings } = circumstancesOf(live, { policy, source }, apps, { versions, pending });
  const { plan, after, forecast, warnings } = await appraise(
    new ServerDryRuns(cluster, type, live),
    policy,
    facts,
  );
  const { manifest } = facts;
  if (manifest && manifest.apiVersion !== live.apiVersion) {
    warnings.push(
      `The manifest is at ${manifest.apiVersion} and was read as ${live.apiVersion}; the forecast may show too much.`,
    );
  }
  warnings.push(...(surroundings.warnings ?? []));
  const report = describePlan(live, plan, { ...surroundings, context: cluster.context, warnings });
  if (plan.status !== 'fixable') return { type, rules, report };

  const write = await writeFor(session, type, live, after, versions);
  const valueless = pathsOf(ownedFields(parseEntries(write.before))).filter((path) => !resolves(live, path));
  const migration = { write, forecast, manifest: plan.skip ? undefined : manifest, valueless };
  return { type, rules, report: { ...report, forecast: describeForecast(forecast) }, migration };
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

async function pendingOn(session: Session, { metadata }: KubeObject): Promise<FieldSet | undefined> {
  const writes = await session.earlierWrites(metadata.uid ?? '');
  if (writes.length === 0) return undefined;
  const migrations = writes.map(({ target, after, forecast }) => ({
    target,
    after: parseEntries(after),
    changes: forecast ? loadForecast(forecast).changes : [],
  }));
  return pendingDeletions(parseEntries(metadata.managedFields), migrations);
}

async function atWorkingVersion(
  session: Session,
  type: ResourceType,
  object: KubeObject,
  policy: Policy,
  manifest: KubeObject | undefined,
  versions: Versions,
): Promise<KubeObject> {
  if (versions.served.length === 1) return object;
  const entries = parseEntries(object.metadata.managedFields);
  const target = targetOf(entries, policy);
  const at = async (version: string) =>
    version === object.apiVersion ? object : readAt(session, type, refOf(object), version);
  const working = workingVersion(entries, target, manifest, versions);
  if (goalVersion(working, policy, versions) === working) return at(working);
  // The target's own entry moves to the storage version too, if it means the same there.
  const newer = await at(versions.main);
  const applied = entries.filter((entry) => isApplyOf(entry, target));
  return applied.every((entry) => carriesOver(entry, newer)) ? newer : at(working);
}

async function readAt(
  session: Session,
  type: ResourceType,
  ref: ObjectRef,
  apiVersion: string,
): Promise<KubeObject> {
  const object = await readObject(session.cluster, type, { ...ref, apiVersion });
  if (!object) throw new Obstacle('it has been deleted', 'Nothing was written to it.');
  return object;
}
