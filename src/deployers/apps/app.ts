import type { Exemptions, Skip } from '../../compare/index.js';
import type { Cluster, Discovery } from '../../kube/index.js';
import type { JsonObject } from '../../model/json/value.js';
import { contextWords } from '../../model/object/names.js';
import type { KubeObject, ObjectMeta } from '../../model/object/object.js';
import { clip } from '../../model/text/printable.js';
import { shellCommand } from '../../model/text/shell.js';
import type { AppRenderer, RenderSite } from '../render/renderer.js';
import type { Deletion } from './deletion.js';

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
  /** In seconds. */
  createdAt?: number;
  /** The keys, as `keysOf` makes them, of the objects that it lists. */
  members: string[];
  /** What it will do to an object that has gone to another controller, and how to stop that. */
  threat: string;
  /** Opt-outs that apply to it and could not be read, as a sentence. */
  unchecked?: string;
  failure?: AppFailure;
  /** When it last reported that the cluster matches Git, in seconds. */
  inSyncAt?: number;
  /** Where its Helm release is recorded. */
  release?: ReleaseName;
  /** The namespace that it gives to manifests that name none. */
  destination?: string;
  /** What it would delete. An app that drives Helm deletes through its release, so this is for where that cannot be read. */
  deletion: Deletion;
  /** Its last apply has ended and not failed, so its list is up to date. */
  isSettled: boolean;
  /** Whether it makes the object without ever listing it, as it does a hook. */
  makesUnlisted?(object: KubeObject): boolean;
  /** The settings under which it neither applies nor deletes anything, even when it is deleted itself. */
  standDown: StandDown;
  object: KubeObject;
  /** The app as it would be with another object, such as one with a pull request's `spec`. */
  as(object: KubeObject): App;
  /** Whether its controller says that the object differs from Git. */
  isOutOfSync?(object: KubeObject): boolean;
  /** The context that it is in, if that is not the one it deploys to. */
  hub?: string;
  /** For an app that drives Helm: why deleting it would not uninstall its release, as a sentence. */
  keepsRelease?: string;
  /** For the same: whether becoming this manifest makes it uninstall its release, and install another. */
  reinstallsFor?(next: KubeObject): boolean;
  /** A manager that it is told to take over, besides those that its controller always does. */
  takesFrom?: string;
  /** Whether it is set to send the whole object in place of the live one. */
  replaces?: boolean;
  /** Whether it is set to force, and so to delete and re-create an object that it cannot change. */
  recreates?: boolean;

  // These are given the object with the annotations that Git has for it, where those are known.
  report(object: KubeObject): AppReport;
  exemptions(object: KubeObject): Exemptions;
  adds?(object: KubeObject): Marks;
  /** Whether it is set to apply server-side, whatever it did last. */
  isServerSide?(object: KubeObject): boolean;
  /** Whether it soon applies the object again without anyone asking, if only the object's ownership has changed. */
  reconciles?(object: KubeObject): boolean;
  /** The fields whose live values it puts into a manifest before it applies that. */
  keepsLive?(object: KubeObject): Pick<Exemptions, 'managers' | 'paths'> | undefined;
  /** Why it will not apply the object again, although it lists it. */
  notApplied?(object: KubeObject): Skip | undefined;
}

export interface StandDown {
  /** As a person would be told to make them: "set spec.suspend: true". */
  steps: string;
  /** As a merge patch. Absent once they are made. */
  patch?: JsonObject;
  /** How to delete it then, where that matters: " with kubectl". */
  deletion?: string;
}

export interface Loaded {
  apps: App[];
  /** Apps that were read, but deploy to another cluster. */
  elsewhere: AppName[];
  /** Why some apps, or all, may be missing. */
  gap?: AppGap;
}

export interface AppGap {
  /** The controller is not installed here. */
  absent?: boolean;
  /** A clause: "this cluster has no Kustomization CRD". */
  cause: string;
  /** A sentence. */
  remedy: string;
  /** There may be apps that could not be read, as opposed to there being none. */
  unreadable?: boolean;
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
  /** Absent where the apps' manifests cannot be had. `apps` are all of this kind that deploy to the cluster. */
  renderer?(site: RenderSite, apps: KubeObject[]): Promise<AppRenderer>;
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

export interface AppFailure extends AppName {
  /** The controller's own. */
  message: string;
  /** The command that finds the cause. */
  check: string;
}

const LONGEST_MESSAGE = 800;

/** `render` prints the app's manifests. Without it, `scope` names the releases to check against their records. */
export function failureOf(
  { kind, namespace, name }: AppName,
  said: string,
  context: string,
  check: { render?: string[]; scope?: string[] },
): AppFailure {
  const message = /\bSecret\b|\bsecrets\b/.test(said)
    ? 'Its message is withheld, as it could quote a Secret.'
    : clip(withoutPatches(said).replace(/\s*\n\s*/g, ' '), LONGEST_MESSAGE);
  const { render, scope = [] } = check;
  const words = ['fieldmend', 'check', ...(render ? ['-'] : []), ...scope, ...contextWords(context)];
  return {
    kind,
    namespace,
    name,
    message,
    check: [...(render ? [render] : []), words].map(shellCommand).join(' | '),
  };
}

/** A client-side apply that fails quotes its whole patch or template, values and all, as JSON or as Go prints it. */
function withoutPatches(message: string): string {
  return message.replace(/\{\\?"[^]*\}|\bmap\[[^]*\]|\b\w+\.[A-Z]\w*\{[^]*\}/, '(patch omitted)');
}

/** Labels and annotations that a deployer sets, over whatever the manifest says. */
export type Marks = Pick<ObjectMeta, 'labels' | 'annotations'>;

/** Where a release is recorded. */
export interface ReleaseName {
  namespace: string;
  name: string;
}
