import type { Skip } from '../../compare/index.js';
import { UsageError } from '../../errors.js';
import type { KubeObject } from '../../model/object/object.js';
import { Releases } from '../helm/releases.js';
import { deployerNamed, DEPLOYERS } from '../list.js';
import { appTitle, type App, type AppKind, type AppName, type Loaded, type Site } from './app.js';
import { releasesForcedByFleet } from './fleet-bundles.js';
import { keysOf } from './membership.js';

export const STILL_LISTS = 'still lists this object';

export interface About {
  app?: App;
  /** Several of the target's apps list the object. */
  skip?: Skip;
  /** Opt-outs that may bear on the object could not be read. */
  unreadable?: boolean;
  /** Which opt-outs were not checked and why, as a sentence. */
  unchecked?: string;
  warnings: string[];
}

/** What a cluster's Kustomizations, HelmReleases, Applications and Helm releases say about its objects. */
export interface Apps {
  releases: Releases;
  /** The names of the releases whose objects Fleet replaces whole. */
  forcedByFleet: ReadonlySet<string>;
  /** The one app of this deployer that lists the object. */
  appOf(object: KubeObject, manager: string): App | undefined;
  /** The managers of the deployers that have an app which lists the object. */
  deployersListing(object: KubeObject): string[];
  appsListing(object: KubeObject): App[];
  /** The namespaces that apps give to manifests that name none. */
  destinations: string[];
  /**
   * Needs only the object's metadata. With no target, names the app if just one lists the object. `speaker` stands for
   * all that list it.
   */
  about(object: KubeObject, target: string | undefined, speaker?: App): About;
  /** Every app that deploys to this cluster. */
  all: Listing[];
  /** When the apps were read, in seconds. */
  readAt: number;
  /** The apps that were read, and deploy to another cluster. */
  elsewhere: AppName[];
  /** Why there may be apps that could not be read, each as a sentence. */
  unreadable: string[];
  /** Whether that goes for the apps of this deployer. */
  isUnreadable(manager: string): boolean;
  /** The app `KIND/NAMESPACE/NAME`, as the user has given it to a flag. */
  find(text: string, flag: string, mayBeEmpty?: boolean): Listing;
  /** The opt-outs that could not be checked, for the objects that `about` has been asked about. */
  warnings(): string[];
}

/** `hub` is the cluster where Argo CD runs, if that is not `home`. What cannot be read is never an error. */
export async function loadApps(home: Site, hub?: Site): Promise<Apps> {
  const readAt = Date.now() / 1000;
  const loading = DEPLOYERS.flatMap(({ manager, apps: controller }) =>
    controller ? controller.load(home, hub).then((loaded) => ({ manager, controller, ...loaded })) : [],
  );
  const [sources, forcedByFleet] = await Promise.all([
    Promise.all(loading),
    releasesForcedByFleet(hub ?? home),
  ]);
  return { ...indexApps(sources, new Releases(home.cluster, home.discovery)), forcedByFleet, readAt };
}

type AppSource = Loaded & { manager: string; controller: AppKind };

export interface Listing {
  app: App;
  manager: string;
}

function indexApps(sources: AppSource[], releases: Releases): Omit<Apps, 'forcedByFleet' | 'readAt'> {
  const index = new Map<string, Listing[]>();
  const gaps = new Map<string, string>();
  for (const { manager, controller, apps, gap } of sources) {
    const { title, kind } = controller;
    if (gap) gaps.set(manager, `Opt-outs in ${title} ${kind}s were not checked: ${gap.cause}. ${gap.remedy}`);
    for (const app of apps) {
      const listing = { app, manager };
      for (const key of new Set(app.members)) index.set(key, [...(index.get(key) ?? []), listing]);
    }
  }
  const unchecked = new Set<string>();
  const isUnreadable = (manager: string) =>
    sources.some((each) => each.manager === manager && each.gap?.unreadable);
  const listingsOf = (object: KubeObject) =>
    index.size === 0 ? [] : keysOf(object).flatMap((key) => index.get(key) ?? []);

  return {
    releases,
    appOf: (object, manager) => listingsOf(object).find((listing) => listing.manager === manager)?.app,
    appsListing: (object) => listingsOf(object).map(({ app }) => app),
    deployersListing: (object) => [...new Set(listingsOf(object).map(({ manager }) => manager))],
    destinations: [...new Set(sources.flatMap(({ apps }) => apps.flatMap((app) => app.destination ?? [])))],
    about(object, target, speaker) {
      const listings = listingsOf(object);
      if (target === undefined)
        return { app: listings.length === 1 ? listings[0]?.app : undefined, warnings: [] };
      const own = listings.filter(({ manager }) => manager === target).map(({ app }) => app);
      const warnings = listings
        .filter(({ manager }) => manager !== target)
        .map(({ app }) => `${appTitle(app)} ${STILL_LISTS}: ${app.threat}`);
      const chosen = own.find((each) => each === speaker);
      if (own.length > 1 && !chosen) {
        const hint = `${own.map(appTitle).join(' and ')} each list this object. Remove it from all but one.`;
        return { skip: { reason: 'ambiguous', hint }, warnings };
      }
      const app = chosen ?? own[0];
      const gap = app ? app.unchecked : gaps.get(target);
      const unreadable = app ? gap !== undefined : isUnreadable(target);
      // A controller that runs elsewhere has marked its objects, so one without marks has no app to be missed.
      const isAbsent = sources.some((each) => each.manager === target && each.gap?.absent);
      const bears = !app && isAbsent && !hasMarks(object, target) ? undefined : gap;
      if (bears) unchecked.add(bears);
      return { app, unreadable, unchecked: bears, warnings };
    },
    all: sources.flatMap(({ apps, manager }) => apps.map((app) => ({ app, manager }))),
    elsewhere: sources.flatMap(({ elsewhere }) => elsewhere),
    unreadable: sources.flatMap(({ controller: { kind }, gap }) =>
      gap?.unreadable ? `${kind}s were not all read: ${gap.cause}. ${gap.remedy}` : [],
    ),
    isUnreadable,
    find: (...args) => findApp(sources, ...args),
    warnings: () => [...[...unchecked].sort(), ...releases.warnings],
  };
}

/** Whether a deployer tracks its objects by this label or annotation, or may be set to. */
export function isMarkOf(manager: string, key: string): boolean {
  return key === 'app.kubernetes.io/instance' || deployerNamed(manager)?.marks.test(key) === true;
}

function hasMarks({ metadata: { labels, annotations } }: KubeObject, manager: string): boolean {
  return Object.keys({ ...labels, ...annotations }).some((key) => isMarkOf(manager, key));
}

function findApp(sources: AppSource[], text: string, flag: string, mayBeEmpty = false): Listing {
  const [type = '', namespace, name, ...more] = text.split('/');
  const source = sources.find(({ controller }) => namesOf(controller).includes(type.toLowerCase()));
  if (!source || !namespace || !name || more.length > 0) {
    throw new UsageError(
      `${flag} ${text} is not KIND/NAMESPACE/NAME of a Kustomization, HelmRelease, Application or Helm release.`,
      `Write it as in ${flag} kustomization/flux-system/apps, application/argocd/shop or release/shop/web.`,
    );
  }
  const { controller, manager, apps, elsewhere, gap } = source;
  const title = appTitle({ kind: controller.kind, namespace, name });
  const isWanted = (app: AppName) => app.namespace === namespace && app.name === name;
  const app = apps.find(isWanted);
  if (app && (mayBeEmpty || app.members.length > 0)) return { app, manager };

  // An empty scope would read as "all clean".
  if (app)
    throw new UsageError(
      `${title} lists no objects yet.`,
      flag === '--app' ? 'Scope the run with -n or -l instead.' : 'Try again once it has been reconciled.',
    );
  if (gap) throw new UsageError(`${title} cannot be used: ${gap.cause}.`, gap.remedy);
  if (elsewhere.some(isWanted))
    throw new UsageError(`${title} deploys to another cluster.`, controller.whenRemote);
  throw new UsageError(
    `${title} was not found.`,
    `List them with: kubectl get ${controller.kind.toLowerCase()}s.${controller.group} -A`,
  );
}

function namesOf({ kind, group, shortNames }: AppKind): string[] {
  const singular = kind.toLowerCase();
  return [singular, `${singular}s`, ...shortNames].flatMap((name) => [name, `${name}.${group}`]);
}
