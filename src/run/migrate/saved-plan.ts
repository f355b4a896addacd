import { basename } from 'node:path';
import pMap from 'p-map';
import { migrateIntent } from '../../decide/index.js';
import { UsageError } from '../../errors.js';
import { changesBeyond, mapChanges, namePaths, type Change } from '../../forecast/index.js';
import { traceIn } from '../../kube/index.js';
import { field, fieldName, formatPath } from '../../model/fieldset/path.js';
import { resolves } from '../../model/fieldset/resolve.js';
import { filter, intersection, overlaps } from '../../model/fieldset/set.js';
import type { Json } from '../../model/json/value.js';
import {
  LAST_APPLIED,
  objectKey,
  pickRef,
  type KubeObject,
  type ManagedFieldsEntry,
} from '../../model/object/object.js';
import { isSensitive, OMITTED, withoutLastApplied } from '../../model/object/redact.js';
import {
  HOLDER,
  isApplyOf,
  KEEPER,
  normalize,
  ownedFields,
  parseEntries,
  sameOwnership,
  type Entry,
} from '../../model/ownership/entry.js';
import { expiredRules, type Policy } from '../../policy/index.js';
import { describeCluster, isSameCluster, loadForecast, storeForecast } from '../../records/index.js';
import { readPlan, writePlan, type PlannedObject } from '../../records/plan/saved-plan.js';
import { withLiveSecretValues, withoutSecretValues } from '../../records/plan/secret-manifest.js';
import { Obstacle } from '../attempts.js';
import { beginRun } from '../execute/begin.js';
import { execute } from '../execute/execute.js';
import type { Migration, Prepared } from '../execute/migration.js';
import { Waves, type WaveOptions } from '../execute/waves.js';
import { visitCluster } from '../fleet.js';
import type { Candidate } from '../load/listed.js';
import { runScopeOfObjects } from '../load/run-scope.js';
import { failed, type ObjectResult } from '../result.js';
import type { Connection, Session } from '../session.js';
import type { Ui } from '../ui.js';
import { conclude } from './conclude.js';
import { prepare } from './prepare.js';
import { Selection } from './selection.js';

const REPLAN = 'Make a new plan with --out, and have it reviewed.';

export async function savePlan(
  session: Session,
  path: string,
  policy: Policy,
  chosen: Prepared[],
): Promise<void> {
  const objects = chosen.flatMap(({ result, migration }): PlannedObject[] => {
    if (!migration) return [];
    const { write, forecast, next } = migration;
    const manifest = result.basis === 'source' ? next : undefined;
    return [
      {
        ...write.ref,
        apiVersion: migration.apiVersion,
        uid: write.uid,
        target: migration.deployer.manager,
        forecast: storeForecast(mapChanges(forecast, omittingLastApplied)),
        kept: (result.plan?.decisions ?? [])
          .filter(({ kind, action }) => kind === 'value' && action === 'protect')
          .map(({ path, rule }) => ({ path: formatPath(path), rule })),
        manifest: manifest && withoutSecretValues(withoutLastApplied(manifest)),
        revision: result.release?.revision,
        before: write.before,
        after: write.after,
      },
    ];
  });
  await writePlan(path, {
    created: new Date().toISOString(),
    cluster: await session.stamp(),
    policy,
    objects,
  });
}

function omittingLastApplied(change: Change): Change {
  const omit = (value: Json) =>
    fieldName(change.path.at(-1)) === LAST_APPLIED ? OMITTED : withoutLastApplied(value);
  const { from, to } = change;
  return {
    ...change,
    ...(from !== undefined && { from: omit(from) }),
    ...(to !== undefined && { to: omit(to) }),
  };
}

/** Plans each object again under the saved policy, and writes it only if that gives the saved plan. */
export async function migrateByPlan(
  connection: Connection,
  path: string,
  options: { dryRun: boolean; journal?: string; now?: boolean; waves: WaveOptions },
  ui: Ui,
): Promise<void> {
  const saved = await readPlan(path);
  const policy = { ...saved.policy, now: saved.policy.now || options.now };
  const waves = new Waves(options.waves);
  const { defer } = new Selection({}, waves);
  const planned = new Map(saved.objects.map((object) => [objectKey(object), object]));
  const approve = (fresh: Migration) => requireAsPlanned(fresh, planned.get(objectKey(fresh.write.ref)));

  return visitCluster(connection, ui, async (session, results) => {
    const stamp = await session.stamp();
    if (!isSameCluster(saved.cluster, stamp)) {
      throw new UsageError(
        `The plan ${path} was made for another cluster: ${describeCluster(saved.cluster)}, not ${describeCluster(stamp)}.`,
        'Choose that cluster with --context, or make a plan for this one with --out.',
      );
    }
    const runScope = runScopeOfObjects(`plan ${basename(path)}`, saved.objects, policy.config);
    const finishesChecks = policy.now === true && waves.watches;
    const beginning = { path: options.journal, dryRun: options.dryRun, finishesChecks };
    const run = { session, results, ui, waves, ...(await beginRun(session, runScope, beginning, ui)) };
    const apps = await session.apps([...new Set(saved.objects.flatMap(({ namespace }) => namespace ?? []))]);
    let checked = 0;
    async function check(object: PlannedObject): Promise<Prepared[]> {
      const result: ObjectResult = {
        context: stamp.context,
        ...pickRef(object),
        target: object.target,
        status: 'fixable',
      };
      try {
        const prepared = await recheck(session, { type: session.typeOf(object), result }, object, policy);
        const found = options.dryRun ? await execute(session, prepared, undefined, approve) : prepared;
        const deferral = found.migration && defer(found.migration);
        if (found.migration && !deferral) return [{ ...found, defer }];
        results.add({ ...found.result, ...deferral }, true);
      } catch (error) {
        results.add(failed(result, error));
      } finally {
        ui.progress(`Checking the plan: ${++checked} of ${saved.objects.length}`);
      }
      return [];
    }
    const chosen = (await pMap(saved.objects, check, { concurrency: connection.concurrency })).flat();
    results.expired = expiredRules(policy.config);
    results.warn(...apps.warnings());
    await conclude(run, chosen, approve);
  });
}

async function recheck(
  session: Session,
  candidate: Required<Candidate>,
  planned: PlannedObject,
  policy: Policy,
): Promise<Prepared> {
  let isDone = false;
  // Called with the object as it is read, which is also the chance to see whether the plan was carried out before.
  const find = (live: KubeObject) => {
    isDone = wasCarriedOut(planned, live);
    return planned.manifest && withLiveSecretValues(planned.manifest, live);
  };
  const prepared = await prepare(session, candidate, {
    policy,
    intent: migrateIntent(policy),
    source: { find },
  });
  const { result, migration } = prepared;
  if (migration && planned.revision !== undefined && planned.revision !== result.release?.revision)
    throw new Obstacle('its Helm release has changed since the plan was made', REPLAN);
  if (migration) requireAsPlanned(migration, planned);
  else if (result.status !== 'failed' && !(isDone as boolean))
    throw new Obstacle(
      `it has changed since the plan was made, and is now ${result.reason ?? result.status}`,
      REPLAN,
    );
  return prepared;
}

/** True also after the controller has pruned, so that a plan that was cut short can be run again. */
function wasCarriedOut(planned: PlannedObject, live: KubeObject): boolean {
  const [current, before] = [settled(live.metadata.managedFields), settled(planned.before)];
  if (live.metadata.uid !== planned.uid || traceIn(current, before, settled(planned.after)) !== 'present')
    return false;
  // Deleting the stale entry by hand looks the same, but leaves its values to nobody.
  const owned = ownedFields(current);
  return planned.forecast.changes.every(
    (change) => 'to' in change || overlaps(owned, change.elements) || !resolves(live, change.elements),
  );
}

function requireAsPlanned({ write, forecast }: Migration, planned: PlannedObject | undefined): void {
  if (write.uid !== planned?.uid)
    throw new Obstacle('it was deleted and made anew since the plan was made', REPLAN);
  if (!sameOwnership(settled(write.before), settled(planned.before))) {
    throw new Obstacle('its ownership has changed since the plan was made', REPLAN);
  }
  // The plan cannot know which of a Secret's values the manifest changes, and does not hold last-applied.
  const comparable = (changes: Change[]) =>
    changes
      .map(omittingLastApplied)
      .filter(
        (change) =>
          fieldName(change.path.at(-1)) !== LAST_APPLIED &&
          !(isSensitive(planned, change.path) && 'from' in change && 'to' in change),
      );
  const [now, then] = [comparable(forecast.changes), comparable(loadForecast(planned.forecast).changes)];
  const differing = [...changesBeyond(now, then), ...changesBeyond(then, now)].map(({ path }) => path);
  if (differing.length > 0 || forecast.checked !== planned.forecast.checked) {
    const where = differing.length > 0 ? `, at ${namePaths(differing.slice(0, 1))}` : '';
    throw new Obstacle(`its forecast has changed since the plan was made${where}`, REPLAN);
  }
  // A plan may list what the write removes under the deployer. The forecast has vouched for that part already.
  const after = settled(write.after);
  const standing = ownedFields(after.filter((entry) => isApplyOf(entry, planned.target)));
  const plannedAfter = settled(planned.after).map((entry) =>
    forecast.now && isApplyOf(entry, planned.target)
      ? { ...entry, fields: intersection(entry.fields, standing) }
      : entry,
  );
  if (!sameOwnership(after, normalize(plannedAfter))) {
    throw new Obstacle("planning it now gives other entries than the plan's", REPLAN);
  }
}

/** Ownership apart from status, which changes all the time and means no change of plan. Older plans have kept for held. */
function settled(managedFields: ManagedFieldsEntry[] | undefined): Entry[] {
  const entries = parseEntries(managedFields).filter(({ subresource }) => subresource !== 'status');
  return normalize(
    entries.map((entry) => ({
      ...entry,
      manager: entry.manager === HOLDER ? KEEPER : entry.manager,
      fields: filter(entry.fields, (path) => path[0] !== field('status')),
    })),
  );
}
