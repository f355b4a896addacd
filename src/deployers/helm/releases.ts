import pLimit from 'p-limit';
import { messageOf } from '../../errors.js';
import {
  findType,
  hasCode,
  isRequestError,
  listObjects,
  listPages,
  METADATA_LIST,
  orUndefined,
  type Cluster,
  type Discovery,
  type ListOptions,
} from '../../kube/index.js';
import { getOrAdd } from '../../model/memo.js';
import { objectKey, type KubeObject, type ObjectRef } from '../../model/object/object.js';
import type { ReleaseName } from '../apps/app.js';
import { pastRevisionOf, type PastRevision } from './history.js';
import { keyIn, mentions, revisionOf, unpackRevision, type Revision } from './record.js';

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
const nameIn = ({ metadata }: KubeObject): ReleaseName => ({
  namespace: metadata.namespace ?? '',
  name: metadata.labels?.name ?? '',
});
const idOf = ({ namespace, name }: ReleaseName) => `${namespace}/${name}`;

export const isInstalled = ({ status }: Release): boolean => status !== 'absent' && status !== 'uninstalled';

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
  /** `readAll` has found the releases of the cluster, or at least of a namespace. */
  hasSearched = false;
  private readonly known = new Map<string, Release | undefined>();
  /** The releases that have an object, by its `objectKey`, and by that without the namespace. */
  private readonly byObject = new Map<string, Set<Release>>();
  /** Why a release could not be read, and the releases that the run is about. Both by `NAMESPACE/NAME`. */
  private readonly problems = new Map<string, string>();
  private readonly wanted = new Set<string>();
  /** Every release of the cluster, where those could be listed. */
  private everyId?: Set<string>;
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

  /** The releases that have been read, and are installed. */
  get installed(): Release[] {
    return [...this.known.values()].filter((release) => release !== undefined).filter(isInstalled);
  }

  /** Whether the cluster is known to have a release. */
  get hasAny(): boolean {
    return Boolean(this.everyId?.size) || this.installed.length > 0;
  }

  /** Whether the release is known to have no record. */
  isAbsent(name: ReleaseName): boolean {
    const release = this.get(name);
    return release ? release.status === 'absent' : this.everyId?.has(idOf(name)) === false;
  }

  /** About the releases that were asked for, or are in a namespace that was. */
  get warnings(): string[] {
    const isWanted = (id: string) => this.wanted.has(id) || this.wanted.has(id.replace(/\/.*/s, '/'));
    return [...new Set([...this.problems].filter(([id]) => isWanted(id)).map(([, problem]) => problem))];
  }

  /** Undefined once there is nothing to wait for. A failure is a warning. */
  read(name: ReleaseName): Promise<unknown> | undefined {
    this.wanted.add(idOf(name));
    return this.load(name);
  }

  private load(name: ReleaseName): Promise<unknown> | undefined {
    const id = idOf(name);
    if (this.known.has(id)) return undefined;
    return getOrAdd(this.reads, id, () =>
      this.inTurn(async () => {
        const release = await this.fetch(name);
        this.known.set(id, release);
        if (release) this.index(release);
      }),
    );
  }

  private index(release: Release): void {
    for (const key of revisionsOf(release).flatMap(({ manifests }) => [...manifests.keys()]))
      for (const each of [key, key.replace(/[^/]*(\/[^/]*)$/, '$1')])
        getOrAdd(this.byObject, each, () => new Set()).add(release);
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
    this.wanted.add(`${namespace}/`);
    const readIn = (where?: string) =>
      getOrAdd(this.reads, where ?? '', async () => {
        const names = await this.namesIn(where);
        await Promise.all(names.map(async (name) => this.load(name)));
        if (!where) this.everyId = new Set(names.map(idOf));
        return (this.hasSearched = true);
      });
    return readIn().catch(() => orUndefined(readIn(namespace)).then(() => false));
  }

  /**
   * Reads the releases of these namespaces, and those elsewhere that may have an object in them, or one of theirs that
   * is outside them, or one of `moreNames`. Resolves to false for a user who may not look everywhere.
   */
  async readAround(namespaces: string[], moreNames: string[]): Promise<boolean> {
    for (const namespace of namespaces) this.wanted.add(`${namespace}/`);
    const everywhere = await orUndefined(this.namesIn());
    if (!everywhere) {
      await Promise.all(namespaces.map((namespace) => this.readAll(namespace)));
      return false;
    }
    this.everyId = new Set(everywhere.map(idOf));
    this.hasSearched = true;
    const near = everywhere.filter(({ namespace }) => namespaces.includes(namespace));
    await Promise.all(near.map(async (name) => this.load(name)));
    if (near.length === everywhere.length) return true;

    const isNamespaced = (group: string, kind: string) => findType(this.discovery, group, kind)?.namespaced;
    const outside = this.installed
      .flatMap(revisionsOf)
      .flatMap(({ manifests }) => Array.from(manifests.keys(), (key) => key.split('/')))
      .filter(
        ([group = '', kind = '', namespace = '']) =>
          !isNamespaced(group, kind) || !namespaces.includes(namespace),
      );
    const words = [...new Set([...namespaces, ...moreNames, ...outside.map(([, , , name = '']) => name)])];
    await Promise.all(DRIVERS.map((kind) => orUndefined(this.readMentioning(kind, words))));
    return true;
  }

  private async readMentioning(kind: string, words: string[]): Promise<void> {
    const type = findType(this.discovery, '', kind);
    if (!type) return;
    for await (const page of listPages(this.cluster, type, { selector: `${RECORDS},status!=superseded` })) {
      const found = page.filter((record) => !this.known.has(idOf(nameIn(record))) && mentions(record, words));
      await Promise.all(found.map(async (record) => this.load(nameIn(record))));
    }
  }

  /** Rejects if Helm's Secrets cannot be listed. */
  async namesIn(namespace?: string): Promise<ReleaseName[]> {
    const list = (kind: string) => this.list(kind, { namespace, selector: RECORDS, accept: METADATA_LIST });
    const [secrets, maps = []] = await Promise.all([list('Secret'), orUndefined(list('ConfigMap'))]);
    const names = [...secrets, ...maps].map(nameIn);
    return [...new Map(names.map((name) => [idOf(name), name])).values()];
  }

  /** Whether the release has been read, is still installed, and has the object in its manifest. */
  lists(name: ReleaseName, ref: ObjectRef): boolean {
    const release = this.get(name);
    return release !== undefined && release.status !== 'uninstalled' && hasManifest(release, ref);
  }

  /** Of the releases read so far, those that list the object. */
  listing(ref: ObjectRef): Release[] {
    return [...(this.byObject.get(objectKey(ref)) ?? [])].filter(isInstalled);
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
      this.problems.set(
        idOf(name),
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
