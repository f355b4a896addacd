import { loadApps, type Apps } from '../deployers/index.js';
import { UsageError } from '../errors.js';
import type { DryRuns } from '../forecast/index.js';
import {
  AdmissionHooks,
  clusterId,
  connect,
  discover,
  findType,
  isRequestError,
  Neighbours,
  ServerDryRuns,
  VersionCatalog,
  type Cluster,
  type ConnectOptions,
  type Discovery,
  type ResourceType,
} from '../kube/index.js';
import { groupOf, type KubeObject, type ObjectRef } from '../model/object/object.js';
import { indexJournals, journalsOf, type ClusterStamp, type Intent } from '../records/index.js';

export interface Connection extends ConnectOptions {
  /** The hub, where Argo CD runs in another cluster. */
  controllerContext?: string;
}

const RECENT_JOURNALS = 20;

/** One cluster, and what a run learns about it once. */
export class Session {
  readonly versions: VersionCatalog;
  private readonly neighbours: Neighbours;
  private readonly hooks: AdmissionHooks;
  private loadedApps?: Promise<Apps>;
  private journalIndex?: ReturnType<typeof indexJournals>;

  private constructor(
    readonly cluster: Cluster,
    readonly discovery: Discovery,
    readonly connection: Connection,
  ) {
    this.versions = new VersionCatalog(cluster);
    this.neighbours = new Neighbours(cluster, discovery);
    this.hooks = new AdmissionHooks(cluster, discovery);
  }

  /** Connects, runs `work`, and disconnects. */
  static async use<T>(connection: Connection, work: (session: Session) => Promise<T>): Promise<T> {
    const cluster = await connect(connection);
    try {
      return await work(new Session(cluster, await discover(cluster), connection));
    } finally {
      cluster.close();
    }
  }

  /** Loaded once. `namespaces` are tried too, by a user who may not list apps in all of them. */
  apps(namespaces: string[] = []): Promise<Apps> {
    const { cluster, discovery } = this;
    const home = { cluster, discovery, namespaces };
    const { controllerContext: context } = this.connection;
    return (this.loadedApps ??=
      context === undefined
        ? loadApps(home)
        : Session.use({ ...this.connection, context }, (hub) => loadApps(home, hub)));
  }

  dryRuns(type: ResourceType, live: KubeObject): DryRuns {
    return new ServerDryRuns(this.cluster, this.hooks, type, live, (name) =>
      this.neighbours.list(name, live.metadata.namespace),
    );
  }

  async stamp(): Promise<ClusterStamp> {
    const { context, server } = this.cluster;
    const id = await clusterId(this.cluster).catch((error: unknown) => {
      if (!isRequestError(error)) throw error;
      throw new UsageError(
        `Cannot tell which cluster "${context}" is: ${error.message}`,
        'Try again. Nothing was written.',
      );
    });
    return { id, server, context };
  }

  /** The writes to an object in this cluster's recent journals on this machine. */
  async earlierWrites(uid: string): Promise<Intent[]> {
    this.journalIndex ??= journalsOf(() => this.stamp(), RECENT_JOURNALS).then(indexJournals);
    return (await this.journalIndex)(uid);
  }

  /** For an object that a journal or a plan names. */
  typeOf({ apiVersion, kind }: ObjectRef): ResourceType {
    const type = findType(this.discovery, groupOf(apiVersion), kind);
    if (!type) throw new Error(`the cluster does not serve ${kind} in ${apiVersion} at the moment`);
    return type;
  }
}
