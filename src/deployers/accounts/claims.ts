// What the marks on an object that nothing lists say of it. Marks get copied, so they count only beside their deployer's entry.
import type { KubeObject } from '../../model/object/object.js';
import { lastWrite } from '../../model/ownership/entry.js';
import { appTitle, type AppName } from '../apps/app.js';
import { hasHookMark } from '../argocd/sync.js';
import type { Deployer, Writer } from '../deployer.js';
import { helm } from '../helm/helm.js';
import { isOutsideRelease, releaseNamedBy } from '../helm/recorded.js';
import { DEPLOYERS } from '../list.js';
import { entriesBy, idOfApp, type Listings } from './listings.js';

/** A release, an app or another deployer. */
export interface Claimant {
  /** As `--app` takes it, or else the name of its manager. */
  id: string;
  title: string;
}

/** That a release or an app has deployed an object. */
export interface ObjectClaim {
  by: Claimant;
  deployer: Deployer;
  entries: Writer[];
  /**
   * - `dropped`: it was read, is settled, and does not list the object.
   * - `gone`: it does not exist, although the cluster has others of its kind.
   * - `made`: it makes the object without ever listing it, as it does a hook.
   * - `unsettled`: its last apply has failed or not ended, so its list proves nothing.
   * - `unknown`: the cluster has none of its kind. `unreadable`: it could not be read.
   */
  verdict: 'dropped' | 'gone' | 'made' | 'unsettled' | 'unknown' | 'unreadable';
  /** For `dropped` and `gone` what has happened, and for the last two what is not known. A sentence. */
  why?: string;
}

/** The latest first. */
export function claimsOn(live: KubeObject, listings: Listings): ObjectClaim[] {
  const ofApps = DEPLOYERS.flatMap((deployer) => claimOfApp(deployer, live, listings) ?? []);
  // An app that drives Helm speaks for its release.
  const ofRelease = ofApps.some(({ deployer }) => deployer.usesRelease)
    ? undefined
    : claimOfRelease(live, listings);
  return [...ofApps, ...(ofRelease ? [ofRelease] : [])].sort(
    (a, b) => (lastWrite(b.entries) ?? 0) - (lastWrite(a.entries) ?? 0),
  );
}

function claimOfApp(deployer: Deployer, live: KubeObject, listings: Listings): ObjectClaim | undefined {
  const { apps } = listings;
  const entries = deployer.apps ? entriesBy(deployer, live) : [];
  if (!deployer.apps || entries.length === 0) return undefined;
  const { kind } = deployer.apps;
  const own = apps.all.filter(({ manager }) => manager === deployer.manager).map(({ app }) => app);

  const app = own.find(({ deletion }) => deletion.hasDeployed(live));
  if (app) {
    const { id, title, release } = listings.listerOfApp(app);
    const claim = { by: { id, title }, deployer, entries };
    if (app.makesUnlisted?.(live)) return { ...claim, verdict: 'made' };
    if (
      app.release &&
      !app.isSettled &&
      !apps.releases.get(app.release) &&
      !apps.releases.isAbsent(app.release)
    )
      return { ...claim, verdict: 'unreadable', why: UNREADABLE_RELEASES };
    const isSettled = release ? release.status === 'deployed' : app.isSettled;
    return { ...claim, verdict: isSettled ? 'dropped' : 'unsettled', why: `${title} no longer has it.` };
  }

  const named = deployer.appNamedBy?.(live);
  if (!named) return undefined;
  const name = {
    kind,
    namespace: named.namespace ?? own[0]?.namespace ?? deployer.apps.namespace,
    name: named.name,
  };
  const claim = { by: { id: idOfApp(name), title: appTitle(name) }, deployer, entries };
  const isNamed = (each: AppName) =>
    each.kind === kind && each.name === named.name && (named.namespace ?? each.namespace) === each.namespace;
  const unknown = `Whether ${kind}s still list their objects is unknown`;

  if (hasHookMark(live) || (deployer.usesRelease && isOutsideRelease(live)))
    return { ...claim, verdict: 'made' };
  if (apps.isUnreadable(deployer.manager))
    return { ...claim, verdict: 'unreadable', why: `${unknown}, since not all could be read.` };
  if (own.length === 0 || apps.elsewhere.some(isNamed))
    return {
      ...claim,
      verdict: 'unknown',
      why: `${unknown}: those that their marks name do not deploy to this cluster from here.`,
    };
  // The app is there, and does not go by this mark.
  if (own.some(isNamed)) return undefined;
  return { ...claim, verdict: 'gone', why: `${claim.by.title} deployed it, and is not in this cluster.` };
}

const UNREADABLE_RELEASES =
  "Whether Helm's releases still list their objects is unknown, since not all of their records could be read.";

function claimOfRelease(live: KubeObject, { apps: { releases } }: Listings): ObjectClaim | undefined {
  const entries = entriesBy(helm, live);
  const name = releaseNamedBy(live);
  if (entries.length === 0 || !name) return undefined;
  const title = `Helm release ${name.namespace}/${name.name}`;
  const claim = { by: { id: `release/${name.namespace}/${name.name}`, title }, deployer: helm, entries };
  if (isOutsideRelease(live)) return { ...claim, verdict: 'made' };

  const status = releases.isAbsent(name) ? 'absent' : releases.get(name)?.status;
  switch (status) {
    case undefined:
      return { ...claim, verdict: 'unreadable', why: UNREADABLE_RELEASES };
    case 'deployed':
      return { ...claim, verdict: 'dropped', why: `${title} no longer has it.` };
    case 'uninstalled':
      return { ...claim, verdict: 'dropped', why: `${title} has been uninstalled.` };
    case 'absent':
      return releases.hasAny
        ? { ...claim, verdict: 'gone', why: `${title} deployed it, and has no record in this cluster.` }
        : {
            ...claim,
            verdict: 'unknown',
            why: "Whether Helm's releases still list their objects is unknown: the cluster has no record of any.",
          };
    default:
      return { ...claim, verdict: 'unsettled' };
  }
}
