import type { Cluster, Discovery } from '../kube/index.js';
import type { KubeObject } from '../model/object/object.js';
import type { Exemptions } from '../policy/index.js';

export interface Site {
  cluster: Cluster;
  discovery: Discovery;
  /** More places to look for apps, for a user who may not list them across the cluster. */
  namespaces?: readonly string[];
}

export type AppName = Pick<AppReport, 'kind' | 'namespace' | 'name'>;

/** A Kustomization, HelmRelease or Application that deploys to the cluster in hand. */
export interface App extends AppName {
  uid?: string;
  /** The keys, as `keysOf` makes them, of the objects that it lists. */
  members: string[];
  /** What it will do to an object that has gone to another controller, and how to stop that. */
  threat: string;
  /** Opt-outs that apply to it and could not be read, as a sentence. */
  unchecked?: string;
  report(object: KubeObject): AppReport;
  exemptions(object: KubeObject): Exemptions;
}

export interface Loaded {
  apps: App[];
  /** Apps that were read, but deploy to another cluster. */
  elsewhere: AppName[];
  /** Why some apps, or all, may be missing. */
  gap?: AppGap;
}

export interface AppGap {
  /** A clause: "this cluster has no Kustomization CRD". */
  cause: string;
  /** A sentence. */
  remedy: string;
}

/** The objects in which a deployer keeps its apps. */
export interface AppKind {
  title: string;
  group: string;
  kind: string;
  shortNames: string[];
  /** Where its apps usually are. */
  namespace: string;
  /** What to do where a cluster lacks its CRD. */
  whenAbsent: string;
  /** What to do about an app that deploys to another cluster. */
  whenRemote: string;
  load(home: Site, hub?: Site): Promise<Loaded>;
}

export function appName({ kind, metadata }: KubeObject): AppName {
  return { kind, namespace: metadata.namespace ?? '', name: metadata.name };
}

export function appTitle({ kind, namespace, name }: AppName): string {
  return `${kind} ${namespace}/${name}`;
}

/** The Kustomization, HelmRelease or Application that an object belongs to. */
export interface AppReport {
  kind: string;
  namespace: string;
  name: string;
  /** When the prune will come, as a phrase: "within 10m", "once it is resumed". */
  prune: string;
  /** The command that reconciles it now. */
  reconcile: string;
}
