import { UsageError } from '../errors.js';
import { weaklyMemoized } from '../model/memo.js';
import { refOf, stubOf, type KubeObject } from '../model/object/object.js';
import { appTitle, type App, type AppName, type ReleaseName } from './apps/app.js';
import type { Apps, Listing } from './apps/apps.js';
import type { Deletion } from './apps/deletion.js';
import { keysOf } from './apps/membership.js';
import { deletionByRelease } from './helm/deletion.js';
import { helm } from './helm/helm.js';
import { releaseNamedBy } from './helm/recorded.js';
import { revisionsOf, type Release } from './helm/releases.js';
import type { Stated } from './stated.js';

/** A Helm release or an app: something that keeps a list of the objects it deploys, and deletes by that list. */
export interface Lister extends Deletion {
  /** As `--app` takes it. A HelmRelease and its own record have the HelmRelease's. */
  id: string;
  title: string;
  /** How it would apply an object that is new to it. */
  stated: Stated;
  /** The namespace that it gives to manifests that name none. */
  destination?: string;
  /** Whether an object is on its list. */
  has(object: KubeObject): boolean;
  /** Its record, if it deploys through Helm and that could be read. */
  release?: Release;
  /** The app, if it is one or one drives it. */
  app?: App;
}

/** Who lists each object of one cluster. The apps are at hand, and Helm's records are read as they are needed. */
export class Listings {
  /** What may keep a lister from being found, once `listersOf` has been asked. */
  readonly warnings = new Set<string>();

  constructor(private readonly apps: Apps) {}

  /** The release or app that the user has named with a flag. */
  async find(text: string, flag: string): Promise<Lister> {
    const name = releaseInAppFlag(text);
    if (!name) return this.ofApp(this.apps.find(text, flag));
    const lister = await this.ofRelease(name);
    const title = `The Helm release ${name.namespace}/${name.name}`;
    if (lister) return lister;
    // An empty list would read as "all clean".
    if (this.apps.releases.get(name))
      throw new UsageError(`${title} was not found.`, 'List them with: helm list -A');
    throw new UsageError(`${title} cannot be read.`, 'Ask for the right to list Secrets in its namespace.');
  }

  /** Undefined if it is not installed, or its record cannot be read. */
  async ofRelease(name: ReleaseName): Promise<Lister | undefined> {
    await this.apps.releases.read(name);
    const release = this.apps.releases.get(name);
    return release && !['absent', 'uninstalled'].includes(release.status)
      ? this.listerOf(release)
      : undefined;
  }

  /** The app that an object is, if it is one. `elsewhere` if it deploys to another cluster. */
  async of({ kind, metadata }: KubeObject): Promise<Lister | 'elsewhere' | undefined> {
    const isIt = (app: AppName) =>
      app.kind === kind && app.namespace === metadata.namespace && app.name === metadata.name;
    const listing = this.apps.all.find(({ app }) => isIt(app) && (app.uid ?? metadata.uid) === metadata.uid);
    return listing ? this.ofApp(listing) : this.apps.elsewhere.some(isIt) ? 'elsewhere' : undefined;
  }

  /** A release lists what its deployed revision and any later one have. An Application lists no hook, and nothing that awaits pruning. */
  async listersOf(live: KubeObject): Promise<Lister[]> {
    const { apps } = this;
    const named = releaseNamedBy(live);
    const [isWhole] = await Promise.all([
      apps.releases.readAll(live.metadata.namespace ?? ''),
      named && apps.releases.read(named),
    ]);
    if (!isWhole)
      this.warnings.add(
        "Helm's releases could not be listed in every namespace. Ask for the right to list Secrets.",
      );
    for (const warning of apps.unreadable) this.warnings.add(warning);
    const own = apps.appsListing(live).filter((app) => !app.notApplied?.(live));
    const listers = [
      ...apps.releases.listing(refOf(live)).map(this.listerOf),
      ...(await Promise.all(apps.all.filter(({ app }) => own.includes(app)).map((each) => this.ofApp(each)))),
    ];
    return [...new Map(listers.map((lister) => [lister.id, lister])).values()].sort((a, b) =>
      a.id.localeCompare(b.id),
    );
  }

  /**
   * The arguments with which kubectl makes Helm forget a release, and deletes none of its objects. That is offered only
   * where no program drives the release, and another lister has deployed each of its `live` objects since.
   */
  async wordsToForget({ id, release, app }: Lister, live: KubeObject[]): Promise<string[] | undefined> {
    if (!release || app) return undefined;
    for (const object of live) {
      const isDriven = object.metadata.managedFields?.some(({ manager = '' }) => DRIVES_HELM.test(manager));
      const hasMoved = (await this.listersOf(object)).some(
        (other) => other.id !== id && other.hasDeployed(object),
      );
      if (isDriven || !hasMoved) return undefined;
    }
    const { storedAs = 'Secret', namespace, name } = release;
    return ['delete', storedAs.toLowerCase(), '-n', namespace, '-l', `owner=helm,name=${name}`];
  }

  private async ofApp({ app, manager }: Listing): Promise<Lister> {
    const members = new Set(app.members);
    const own = (app.release && (await this.ofRelease(app.release))) ?? {
      ...app.deletion,
      stated: { manager, serverSide: app.isServerSide?.(ANY_OBJECT) ?? true },
    };
    return {
      ...own,
      id: idOfApp(app),
      title: appTitle(app),
      destination: app.destination,
      app,
      has: (object) => keysOf(object).some((key) => members.has(key)),
      whyItStays: (live, occasion) =>
        (occasion === 'removal' ? app.keepsRelease : undefined) ?? own.whyItStays(live, occasion),
    };
  }

  private readonly listerOf = weaklyMemoized((release: Release): Lister => {
    const { namespace, name } = release;
    const driver = this.apps.all.find(
      ({ app }) => app.release?.namespace === namespace && app.release.name === name,
    );
    const [newest] = revisionsOf(release);
    return {
      ...deletionByRelease(release),
      id: driver ? idOfApp(driver.app) : `release/${namespace}/${name}`,
      title: driver ? appTitle(driver.app) : `Helm release ${namespace}/${name}`,
      stated: { manager: driver?.manager ?? helm.manager, serverSide: newest?.serverSide },
      destination: newest?.namespace,
      has: (object) => this.apps.releases.lists(release, refOf(object)),
      release,
      app: driver?.app,
    };
  });
}

const DRIVES_HELM = /^(helm-controller$|fleetagent$|terraform-provider-helm)/;

/** Stands for an object with no options of its own. */
const ANY_OBJECT = stubOf({ apiVersion: 'v1', kind: '', name: '' });

const idOfApp = ({ kind, namespace, name }: AppName) => `${kind.toLowerCase()}/${namespace}/${name}`;

/** The Helm release that `--app` names, if it names one. */
export function releaseInAppFlag(app: string | undefined): ReleaseName | undefined {
  const [, namespace, name] = /^releases?\/([^/]+)\/([^/]+)$/i.exec(app ?? '') ?? [];
  return namespace && name ? { namespace, name } : undefined;
}
