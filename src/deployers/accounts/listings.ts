import { UsageError } from '../../errors.js';
import { weaklyMemoized } from '../../model/memo.js';
import { refOf, stubOf, type KubeObject } from '../../model/object/object.js';
import { isLater, lastWrite } from '../../model/ownership/entry.js';
import { appTitle, type App, type AppName, type ReleaseName } from '../apps/app.js';
import type { Apps, Listing } from '../apps/apps.js';
import type { Deletion } from '../apps/deletion.js';
import { keysOf } from '../apps/membership.js';
import { managersAtWork, writersOf } from '../delivery/detect.js';
import type { Deployer, Writer } from '../deployer.js';
import { deletionByRelease } from '../helm/deletion.js';
import { helm } from '../helm/helm.js';
import { DRIVES_HELM, isHelmsName, releaseNamedBy } from '../helm/recorded.js';
import { isInstalled, revisionsOf, type Release } from '../helm/releases.js';
import { deployerNamed } from '../list.js';
import type { Stated } from '../stated.js';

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

  constructor(readonly apps: Apps) {}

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
    return release && isInstalled(release) ? this.listerOf(release) : undefined;
  }

  /** The app that an object is, if it is one. `elsewhere` if it deploys to another cluster. */
  async of({ kind, metadata }: KubeObject): Promise<Lister | 'elsewhere' | undefined> {
    const isIt = (app: AppName) =>
      app.kind === kind && app.namespace === metadata.namespace && app.name === metadata.name;
    const listing = this.apps.all.find(({ app }) => isIt(app) && (app.uid ?? metadata.uid) === metadata.uid);
    return listing ? this.ofApp(listing) : this.apps.elsewhere.some(isIt) ? 'elsewhere' : undefined;
  }

  /** Reads every release. A user who may not list them everywhere gets those of the namespace. */
  async readAll(namespace: string): Promise<void> {
    this.noteGaps(Boolean(await this.apps.releases.readAll(namespace)));
  }

  /** Reads what `listing` needs for the objects of these namespaces and of their releases, and for those with these names. */
  async readAround(namespaces: string[], names: string[]): Promise<void> {
    this.noteGaps(await this.apps.releases.readAround(namespaces, names));
  }

  private noteGaps(hasEveryRelease: boolean): void {
    if (!hasEveryRelease) this.warnings.add(NOT_ALL_RELEASES);
    for (const warning of this.apps.unreadable) this.warnings.add(warning);
  }

  /** Reads what `listing` needs for the object, and then asks it. */
  async listersOf(live: KubeObject): Promise<Lister[]> {
    const named = releaseNamedBy(live);
    await Promise.all([this.readAll(live.metadata.namespace ?? ''), named && this.apps.releases.read(named)]);
    return this.listing(live);
  }

  /** A release lists what its deployed revision and any later one have. An Application lists no hook, and nothing that awaits pruning. */
  listing(live: KubeObject): Lister[] {
    const { apps } = this;
    const listers = [
      ...apps.releases.listing(refOf(live)).map(this.listerOf),
      ...apps
        .appsListing(live)
        .filter((app) => !app.notApplied?.(live))
        .map((app) => this.listerOfApp(app))
        .filter((lister) => lister.has(live)),
    ];
    if (listers.length < 2) return listers;
    return [...new Map(listers.map((lister) => [lister.id, lister])).values()].sort((a, b) =>
      a.id.localeCompare(b.id),
    );
  }

  /** Every app, and every release that has been read and that no app drives. */
  get all(): Lister[] {
    const releases = this.apps.releases.installed.map(this.listerOf).filter(({ app }) => !app);
    return [...releases, ...this.apps.all.map(({ app }) => this.listerOfApp(app))];
  }

  /** Whether another lister has deployed the object since this one did. */
  hasLost(lister: Lister, live: KubeObject): boolean {
    return this.listing(live).some(
      (other) =>
        other.id !== lister.id &&
        other.hasDeployed(live) &&
        !(lister.hasDeployed(live) && isLater(writtenAt(lister, live), writtenAt(other, live))),
    );
  }

  /**
   * The arguments with which kubectl makes Helm forget a release, and deletes none of its objects. That is offered only
   * where no program drives the release, and another lister has deployed each of its `live` objects since.
   */
  wordsToForget(lister: Lister, live: KubeObject[]): string[] | undefined {
    const { release, app } = lister;
    if (!release || app || live.some((each) => driverOf(each) !== undefined || !this.hasLost(lister, each)))
      return undefined;
    const { storedAs = 'Secret', namespace, name } = release;
    return ['delete', storedAs.toLowerCase(), '-n', namespace, '-l', `owner=helm,name=${name}`];
  }

  private async ofApp({ app }: Listing): Promise<Lister> {
    if (app.release) await this.apps.releases.read(app.release);
    return this.listerOfApp(app);
  }

  /** An app that drives Helm goes by its release, if that has been read. */
  listerOfApp(app: App): Lister {
    const { manager, members } = this.factsOf(app);
    const release = app.release && this.apps.releases.get(app.release);
    const recorded = release && isInstalled(release) ? this.listerOf(release) : undefined;
    const own = recorded ?? {
      ...app.deletion,
      stated: { manager, serverSide: app.isServerSide?.(ANY_OBJECT) ?? true },
    };
    return {
      ...own,
      id: idOfApp(app),
      title: appTitle(app),
      destination: app.destination,
      app,
      // Any key but the first stands for an object's labels, which outlast its place in the record.
      has: (object) =>
        recorded?.has(object) === true ||
        keysOf(object)
          .slice(0, recorded ? 1 : undefined)
          .some((key) => members.has(key)),
      whyItStays: (live, occasion) =>
        (occasion === 'removal' ? app.keepsRelease : undefined) ?? own.whyItStays(live, occasion),
    };
  }

  private readonly factsOf = weaklyMemoized((app: App) => ({
    manager: this.apps.all.find((each) => each.app === app)?.manager,
    members: new Set(app.members),
  }));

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

export const NOT_ALL_RELEASES =
  "Helm's releases could not be listed in every namespace. Ask for the right to list Secrets.";

/** The program that has written the object by driving Helm, if one has. */
function driverOf({ metadata }: KubeObject): string | undefined {
  return metadata.managedFields?.find(({ manager = '' }) => DRIVES_HELM.test(manager))?.manager;
}

/** The deployer's own entries on the object. */
export function entriesBy(deployer: Deployer | undefined, live: KubeObject): Writer[] {
  const names = [deployer?.manager, ...(deployer?.clientSide?.managers ?? [])];
  const atWork = managersAtWork(live);
  return writersOf(live).filter(
    (entry) =>
      (deployer === helm ? isHelmsName(entry.manager) : names.includes(entry.manager)) &&
      !entry.subresource &&
      (entry.operation === 'Apply' || !atWork.includes(entry.manager)),
  );
}

/** When the lister's program last changed the object, in seconds. */
export function writtenAt({ stated }: Lister, live: KubeObject): number | undefined {
  return lastWrite(entriesBy(deployerNamed(stated.manager), live));
}

/** Stands for an object with no options of its own. */
const ANY_OBJECT = stubOf({ apiVersion: 'v1', kind: '', name: '' });

export const idOfApp = ({ kind, namespace, name }: AppName) => `${kind.toLowerCase()}/${namespace}/${name}`;

/** The Helm release that `--app` names, if it names one. */
export function releaseInAppFlag(app: string | undefined): ReleaseName | undefined {
  const [, namespace, name] = /^releases?\/([^/]+)\/([^/]+)$/i.exec(app ?? '') ?? [];
  return namespace && name ? { namespace, name } : undefined;
}
