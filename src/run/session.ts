import { Listings, loadApps, type Apps } from '../deployers/index.js';
import { UsageError } from '../errors.js';
import type { DryRuns } from '../forecast/index.js';
import {
  clusterId,
  connect,
  discover,
  dryRun,
  findType,
  isRequestError,
  Neighbours,
  ServerDryRuns,
  VersionCatalog,
  type Cluster,
  type ConnectOptions,
  type Discovery,
  type ResourceType,
  type SendDryRun,
} from '../kube/index.js';
import { once } from '../model/memo.js';
import { contextWords } from '../model/object/names.js';
import { groupOf, type KubeObject, type ObjectRef } from '../model/object/object.js';
import { shellCommand } from '../model/text/shell.js';
import type { Config } from '../policy/index.js';
import { DEFAULT_NAMESPACE, type ClusterStamp } from '../records/index.js';
import { PastRuns } from './past/runs.js';

export interface Connection extends ConnectOptions {
  /** The hub, where Argo CD runs in another cluster. */
  controllerContext?: string;
}

/** One cluster, and what a run learns about it once. */
export class Session {
  readonly versions: VersionCatalog;
  /** About journals that could not be read. */
  readonly warnings = new Set<string>();
  readonly neighbours: Neighbours;
  private loadedApps?: Promise<Apps>;
  private pastRuns?: PastRuns;
  private knownStamp?: ClusterStamp;

  private constructor(
    readonly cluster: Cluster,
    readonly discovery: Discovery,
    readonly connection: Connection,
  ) {
    this.versions = new VersionCatalog(cluster);
    this.neighbours = new Neighbours(cluster, discovery);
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

  readonly listings = once(async () => new Listings(await this.apps()));

  /** A kubectl command for a shell, aimed at this cluster as the user has aimed fieldmend. */
  kubectl(words: string[], context = this.connection.context): string {
    const { kubeconfig, as, asGroups = [] } = this.connection;
    return shellCommand([
      ...['kubectl', ...words],
      ...(kubeconfig ? ['--kubeconfig', kubeconfig] : []),
      ...contextWords(context),
      ...(as ? ['--as', as] : []),
      ...asGroups.flatMap((group) => ['--as-group', group]),
    ]);
  }

  readonly sendDryRun: SendDryRun = (request) => dryRun(this.cluster, request);

  dryRuns(
    type: ResourceType,
    live: KubeObject,
    send = this.sendDryRun,
    afterDeploy?: DryRuns['neighboursAfterDeploy'],
  ): DryRuns {
    const neighbours = (name: string) => this.neighbours.list(name, live.metadata.namespace);
    return new ServerDryRuns(send, type, live, neighbours, afterDeploy);
  }

  async stamp(): Promise<ClusterStamp> {
    if (this.knownStamp) return this.knownStamp;
    const { context, server } = this.cluster;
    const id = await clusterId(this.cluster).catch((error: unknown) => {
      if (!isRequestError(error)) throw error;
      throw new UsageError(
        `Cannot tell which cluster "${context}" is: ${error.message}`,
        'Try again. Nothing was written.',
      );
    });
    return (this.knownStamp = { id, server, context });
  }

  /** The cluster's earlier runs. The config says which namespace holds their journals. */
  runs(config: Config | undefined): PastRuns {
    return (this.pastRuns ??= new PastRuns(this, config?.journals?.namespace ?? DEFAULT_NAMESPACE));
  }

  /** For an object that a journal or a plan names. */
  typeOf({ apiVersion, kind }: ObjectRef): ResourceType {
    const type = findType(this.discovery, groupOf(apiVersion), kind);
    if (!type) throw new Error(`the cluster does not serve ${kind} in ${apiVersion} at the moment`);
    return type;
  }
}
