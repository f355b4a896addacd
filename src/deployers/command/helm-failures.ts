import { gzipSync } from 'node:zlib';
import pMap from 'p-map';
import { UsageError } from '../../errors.js';
import { dryRun, findType, orUndefined, readObject, ServerDryRuns } from '../../kube/index.js';
import { groupBy } from '../../model/group.js';
import { groupOf, objectKey, refOf, type KubeObject } from '../../model/object/object.js';
import { number } from '../../model/text/words.js';
import { ASK_FOR_THE_RIGHT } from '../../repair/index.js';
import type { ReleaseName } from '../apps/app.js';
import { whyNotAdopted } from '../helm/adoption.js';
import { copiesIn } from '../helm/record.js';
import { UNLOCK } from '../helm/recorded.js';
import { Releases, upgradedFrom } from '../helm/releases.js';
import type { Stated } from '../stated.js';
import type { CommandSite, Refusal } from './rendering.js';

/** The most that a Secret or a ConfigMap can hold, in bytes. */
const LARGEST_RECORD = 2 ** 20;

const PARALLEL_READS = 8;

interface ComingRelease {
  stated: Stated & { release: ReleaseName };
  objects: KubeObject[];
  record?: KubeObject;
  /** The release as Helm will store it, before that is packed. */
  text: string;
  /** Helm has refused to adopt one of the objects. */
  isAdoptionRefused: boolean;
}

export async function laterFailures(coming: ComingRelease, site: CommandSite): Promise<Refusal[]> {
  const [ofRecord, ofObjects] = await Promise.all([
    refusalOfRecord(coming, site),
    refusalsOfObjects(coming, site),
  ]);
  return [...(ofRecord ? [ofRecord] : []), ...ofObjects];
}

/** The object in which Helm stores a revision, without its content. There is none where Helm uses a database. */
export function recordOf({ namespace, name }: ReleaseName, revision: number): KubeObject | undefined {
  const driver = process.env.HELM_DRIVER || 'secret';
  const labels = { owner: 'helm', name, version: String(revision) };
  const metadata = { namespace, name: `sh.helm.release.v1.${name}.v${revision}`, labels };
  if (driver.startsWith('configmap')) return { apiVersion: 'v1', kind: 'ConfigMap', metadata };
  return driver.startsWith('secret')
    ? { apiVersion: 'v1', kind: 'Secret', metadata, type: 'helm.sh/release.v1' }
    : undefined;
}

async function refusalOfRecord(
  { record, text }: ComingRelease,
  site: CommandSite,
): Promise<Refusal | undefined> {
  const type = record && findType(site.discovery, '', record.kind);
  if (!type) return undefined;
  // It is stored packed, in base64.
  const sizeOf = (bytes: number) => Math.ceil(bytes / 3) * 4;
  const size =
    sizeOf(Buffer.byteLength(text)) > LARGEST_RECORD ? sizeOf(gzipSync(text, { level: 9 }).length) : 0;
  if (size > LARGEST_RECORD) {
    const message = `Helm's record of the release would take ${number(size)} bytes, and the limit is ${number(LARGEST_RECORD)}`;
    return {
      ...refOf(record),
      message,
      hint: 'Split the chart, or leave large files out of it with .helmignore.',
    };
  }
  const runs = new ServerDryRuns(
    (request) => dryRun(site.cluster, request),
    type,
    record,
    () => Promise.resolve([]),
  );
  const answer = await orUndefined(runs.create(record, { hasUsersRights: site.isSameUser }));
  // A namespace that is missing is found elsewhere, and may be one that Helm creates.
  if (answer?.outcome !== 'refused' || answer.code === 404) return undefined;
  const message = `Helm could not store its record of the release: ${answer.message}`;
  return {
    ...refOf(record),
    message,
    isForbidden: answer.isForbidden,
    hint: answer.isForbidden ? ASK_FOR_THE_RIGHT : 'Make room for it, or allow it.',
  };
}

export async function refusalOfPending(
  name: ReleaseName,
  { cluster, discovery }: CommandSite,
): Promise<Refusal> {
  const releases = new Releases(cluster, discovery);
  await releases.read(name);
  const { status = 'pending', newest = 0 } = releases.get(name) ?? {};
  const record = recordOf(name, newest);
  const ref = record ? refOf(record) : { apiVersion: 'v1', kind: 'Secret', ...name };
  return { ...ref, message: `the release ${name.namespace}/${name.name} is ${status}`, hint: UNLOCK };
}

export const forcesClientSide = () =>
  new UsageError(
    'Helm would fail: --force-conflicts needs server-side apply, and this release is client-side.',
    'Add --server-side=true, or leave out --force-conflicts.',
  );

/** The flags that Helm rejects once it updates an object, as an upgrade does, and an install that adopts one. */
function faultInFlags({ serverSide, force, replaces }: Stated): UsageError | undefined {
  if (force && !serverSide) return forcesClientSide();
  if (!replaces || !serverSide) return undefined;
  return new UsageError(
    'Helm would fail: it cannot replace objects under server-side apply.',
    'Add --server-side=false, or leave out --force and --force-replace.',
  );
}

/** The failures that depend on which objects exist. Those are read only where something points to one. */
async function refusalsOfObjects(
  coming: ComingRelease,
  { cluster, discovery }: CommandSite,
): Promise<Refusal[]> {
  const { stated, objects, isAdoptionRefused } = coming;
  const fault = faultInFlags(stated);
  if (fault && !stated.installs) throw fault;
  const groups = [...groupBy(objects, (object) => objectKey(refOf(object))).values()];
  const doubtful = groups.filter(
    ({ length }) => fault ?? (isAdoptionRefused || (length > 1 && !stated.serverSide)),
  );
  if (doubtful.length === 0) return [];

  const releases = new Releases(cluster, discovery);
  await releases.read(stated.release);
  const known = stated.installs ? undefined : releases.get(stated.release);
  const base = known && upgradedFrom(known);

  async function refusalOf([manifest, copy]: KubeObject[]): Promise<Refusal[]> {
    const type = manifest && findType(discovery, groupOf(manifest.apiVersion), manifest.kind);
    if (!type) return [];
    const ref = refOf(manifest);
    // To Helm, an object at another API version is a new one.
    if (copiesIn(base, ref).some(({ apiVersion }) => apiVersion === ref.apiVersion)) return [];
    const live = await readObject(cluster, type, ref);
    if (live && fault) throw fault;
    const refusal = live && isAdoptionRefused ? whyNotAdopted(live, stated.release) : undefined;
    if (refusal) return [{ ...ref, ...refusal }];
    if (live ?? (!copy || stated.serverSide)) return [];
    const message = 'the chart renders it twice, and client-side Helm can create it only once';
    return [{ ...ref, message, hint: 'Render it once.', isLate: true }];
  }
  const found = await pMap(doubtful, (copies) => orUndefined(refusalOf(copies)), {
    concurrency: PARALLEL_READS,
  });
  return found.flatMap((refusals) => refusals ?? []);
}
