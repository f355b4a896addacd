import pLimit from 'p-limit';
import { messageOf } from '../../errors.js';
import {
  findType,
  hasCode,
  isRequestError,
  listObjects,
  METADATA_LIST,
  orUndefined,
  type Cluster,
  type Discovery,
  type ListOptions,
} from '../../kube/index.js';
import { getOrAdd } from '../../model/memo.js';
import type { KubeObject, ObjectRef } from '../../model/object/object.js';
import type { ReleaseName } from '../apps/app.js';
import { pastRevisionOf, type PastRevision } from './history.js';
import { keyIn, revisionOf, unpackRevision, type Revision } from './record.js';

export interface ReleaseRevision extends ReleaseName {
  revision: number;
}

export interface Release extends ReleaseName {
  /** That of the newest revision. `absent` if there is no record. */
  status: string;
  /** The kind of its records. */
  storedAs?: string;
  /** The number of the newest revision, whatever its status. */
  newest: number;
  deployed?: Revision;
  /** The newest revision, if that failed. */
  failed?: Revision;
  /** Every revision since the deployed one, newest first. Each has failed or not ended, and may be running in part. */
  attempts: Revision[];
  /**
   * Where no revision is deployed, the last that once was. A failed rollback or a record deleted by hand leaves a
   * release so, and Helm still upgrades it.
   */
  superseded?: Revision;
}

const DRIVERS = ['Secret', 'ConfigMap'];
const RECORDS = 'owner=helm';
const LABEL_VALUE = /^[\w.-]{1,63}$/;
/** Each holds a whole unpacked record for a moment. */
const PARALLEL_READS = 4;

const newestOf = (records: KubeObject[]) => Math.max(0, ...records.map(revisionOf));
const isIn = (status: string) => (record: KubeObject) => record.metadata.labels?.status === status;
const idOf = ({ namespace, name }: ReleaseName) => `${namespace}/${name}`;

/** The revisions that may be running, newest first. */
export function revisionsOf({ attempts, deployed, superseded }: Release): Revision[] {
  return [...attempts, deployed, superseded].filter((revision) => revision !== undefined);
}

/** The revision that the next upgrade compares its manifests with. */
export const upgradedFrom = ({ deployed, failed, superseded }: Release): Revision | undefined =>
  deployed ?? failed ?? superseded;

const hasManifest = (release: Release, ref: ObjectRef) =>
  revisionsOf(release).some((each) => keyIn(each, ref));

/** Helm's release records in one cluster. Each is read at most once, and none is ever written. */
export class Releases {
  readonly warnings = new Set<string>();
  /** `readAll` has found the releases of the cluster, or at least of a namespace. */
  hasSearched = false;
  private readonly known = new Map<string, Release | undefined>();
  private readonly histories = new Map<string, PastRevision[]>();
  private readonly reads = new Map<string, Promise<unknown>>();
  private readonly inTurn = pLimit(PARALLEL_READS);

  constructor(
    private readonly cluster: Cluster,
    private readonly discovery: Discovery,
  ) {}

  get context(): string {
    return this.cluster.context;
  }

  /** Undefined if it has not been read, or could not be. */
  get(name: ReleaseName): Release | undefined {
    return this.known.get(idOf(name));
  }

  /** Undefined once there is nothing to wait for. A failure is a warning. */
  read(name: ReleaseName): Promise<unknown> | undefined {
    const id = idOf(name);
    if (this.known.has(id)) return undefined;
    return getOrAdd(this.reads, id, () =>
      this.inTurn(async () => this.known.set(id, await this.fetch(name))),
    );
  }

  /** Every stored revision, once `readHistory` has settled. */
  historyOf(name: ReleaseName): PastRevision[] {
    return this.histories.get(idOf(name)) ?? [];
  }

  /** Undefined once there is nothing to wait for. */
  readHistory(name: ReleaseName): Promise<unknown> | undefined {
    const id = idOf(name);
    if (this.histories.has(id)) return undefined;
    return getOrAdd(this.reads, `${id} history`, () =>
      this.inTurn(async () => this.histories.set(id, await this.fetchHistory(name))),
    );
  }

  /** Reads the releases of the whole cluster and resolves to true, or for a user who may not, those of the namespace. */
  readAll(namespace: string): Promise<unknown> {
    const readIn = (where?: string) =>
      getOrAdd(this.reads, where ?? '', async () => {
        await Promise.all((await this.namesIn(where)).map(async (name) => this.read(name)));
        return (this.hasSearched = true);
      });
    return readIn().catch(() => orUndefined(readIn(namespace)).then(() => false));
  }

  /** Rejects if Helm's Secrets cannot be listed. */
  async namesIn(namespace?: string): Promise<ReleaseName[]> {
    const list = (kind: string) => this.list(kind, { namespace, selector: RECORDS, accept: METADATA_LIST });
    const [secrets, maps = []] = await Promise.all([list('Secret'), orUndefined(list('ConfigMap'))]);
    const names = [...secrets, ...maps].map(({ metadata }) => ({
      namespace: metadata.namespace ?? '',
      name: metadata.labels?.name ?? '',
    }));
    return [...new Map(names.map((name) => [idOf(name), name])).values()];
  }

  /** Whether the release has been read, is still installed, and has the object in its manifest. */
  lists(name: ReleaseName, ref: ObjectRef): boolean {
    const release = this.get(name);
    return release !== undefined && release.status !== 'uninstalled' && hasManifest(release, ref);
  }

  /** Of the releases read so far, those that list the object. */
  listing(ref: ObjectRef): Release[] {
    return [...this.known.values()].flatMap((release) =>
      release && this.lists(release, ref) ? release : [],
    );
  }

  /** Whether Helm has begun another revision since the release was read. Only the records' labels are fetched. */
  async hasChanged(name: ReleaseName): Promise<boolean> {
    return newestOf(await this.recordsOf(name, '', METADATA_LIST)) !== this.get(name)?.newest;
  }

  private async fetch(name: ReleaseName): Promise<Release | undefined> {
    const fallBack = 'are judged by ownership alone';
    try {
      // A release keeps up to ten old revisions, each as large as the chart, and they are rarely needed.
      const current = await this.recordsOf(name, ',status!=superseded');
      const isSettled = current.some(
        (each) => isIn('deployed')(each) && revisionOf(each) === newestOf(current),
      );
      const all = isSettled ? current : await this.recordsOf(name, '');
      const records = all.sort((a, b) => revisionOf(b) - revisionOf(a));
      const status = records[0]?.metadata.labels?.status ?? 'absent';
      const deployed = records.find(isIn('deployed'));
      const superseded = deployed ? undefined : records.find(isIn('superseded'));
      const running = deployed ?? superseded;
      const later = records.slice(0, running && records.indexOf(running));
      const attempts = await Promise.all(
        later.filter((each) => !isIn('uninstalled')(each)).map(unpackRevision),
      );
      return {
        ...name,
        status,
        storedAs: records[0]?.kind,
        newest: newestOf(records),
        deployed: deployed && (await unpackRevision(deployed)),
        failed: status === 'failed' ? attempts[0] : undefined,
        attempts,
        superseded: superseded && (await unpackRevision(superseded)),
      };
    } catch (error) {
      const problem = isRequestError(error) ? `could not be read (${error.message})` : messageOf(error);
      this.warnings.add(
        hasCode(error, 403)
          ? `Reading Helm's release records is forbidden, so their objects ${fallBack}. Ask for the right to list Secrets, or pass --source.`
          : `The record of the Helm release ${idOf(name)} ${problem}, so its objects ${fallBack}. Pass its manifests with --source.`,
      );
      return undefined;
    }
  }

  private async fetchHistory(name: ReleaseName): Promise<PastRevision[]> {
    const history: PastRevision[] = [];
    for (const record of (await orUndefined(this.recordsOf(name, ''))) ?? [])
      history.push(await pastRevisionOf(record));
    return history;
  }

  private async recordsOf(
    { namespace, name }: ReleaseName,
    narrowing: string,
    accept?: ListOptions['accept'],
  ): Promise<KubeObject[]> {
    if (!LABEL_VALUE.test(name) || !LABEL_VALUE.test(namespace)) return [];
    let failure: Error | undefined;
    for (const kind of DRIVERS) {
      const records = await this.list(kind, {
        namespace,
        selector: `${RECORDS}${narrowing},name=${name}`,
        accept,
      }).catch((error: unknown) => {
        if (!isRequestError(error)) throw error;
        failure ??= error;
        return [];
      });
      if (records.length > 0) return records;
    }
    if (failure) throw failure;
    return [];
  }

  private async list(kind: string, options: ListOptions): Promise<KubeObject[]> {
    const type = findType(this.discovery, '', kind);
    return type ? listObjects(this.cluster, type, options) : [];
  }
}
