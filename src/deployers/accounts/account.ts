// Pairs one live object with what lists it. `diff`'s findings about whole objects and `inventory` both read this.
import { isGeneratedObject, isHelmRecord, Wholeness } from '../../compare/index.js';
import { has } from '../../model/fieldset/set.js';
import { LAST_APPLIED_PATH } from '../../model/object/last-applied.js';
import { isControlled, type KubeObject } from '../../model/object/object.js';
import {
  createdAt,
  HOLDER,
  isLater,
  isMainApply,
  KEEPER,
  lastWrite,
  MOVER,
  type Entry,
} from '../../model/ownership/entry.js';
import { detectDeployer, managersAtWork, writersOf } from '../delivery/detect.js';
import type { Clues } from '../delivery/infer.js';
import type { Writer } from '../deployer.js';
import { isHelmsName, releaseNamedBy } from '../helm/recorded.js';
import { deployerNamed } from '../list.js';
import { terraformTyped } from '../others.js';
import { claimsOn, type Claimant, type ObjectClaim } from './claims.js';
import { missingKeepMark } from './contest.js';
import type { Lister, Listings } from './listings.js';

export type Standing = 'deployed' | 'contested' | 'left-behind' | 'unmanaged';

export interface Account {
  /** Absent for what a controller or the cluster made. */
  standing?: Standing;
  /** The releases and apps that list it. */
  listers: Lister[];
  /** Who deploys it, contests it, or has left it behind. */
  parties: Claimant[];
  /** For `contested`: its listers, and any app that no longer has it and would still delete it. */
  rivals?: Lister[];
  /** For `left-behind`: what has happened, as a sentence. Without proof, it is only probable. */
  left?: { why: string; isProven: boolean; keepMark?: string };
  /** Its deployer keeps a list, and whether that has the object is not known. */
  doubt?: { why?: string; isUnreadable: boolean };
}

/** Needs only the object's metadata. The listings must have been read. */
export function accountFor(
  live: KubeObject,
  listings: Listings,
  configuredManagers: Clues['configuredManagers'],
): Account {
  const listers = listings.listing(live);
  if (listers.length > 0) {
    const rivals = [...listers, ...stillArmed(live, listings)];
    return rivals.length > 1
      ? { standing: 'contested', listers, parties: rivals, rivals }
      : { standing: 'deployed', listers, parties: listers };
  }
  if (isControlled(live) || isHelmRecord(live)) return { listers, parties: [] };

  const clues = { configuredManagers, onlyReads: true };
  const claims = claimsOn(live, listings);
  const [latest] = claims;
  if (latest) {
    const successor = successorOf(latest, claims, live);
    return successor === undefined ? byClaims(latest, claims, live, listings) : deployedBy(successor);
  }

  const entries = writersOf(live);
  const { deployer, skip } = detectDeployer(live, entries, managersAtWork(live), clues);
  // A program that only seems to embed Helm may have copied the marks, and no release says otherwise.
  const named = releaseNamedBy(live);
  const isCopy = deployer?.usesRelease && named && listings.apps.releases.get(named)?.status === 'deployed';
  if (deployer && !isCopy) return deployedBy(deployer.manager);
  if (skip?.reason === 'ambiguous')
    return deployedBy(...new Set(entries.filter(isMainApply).map(({ manager }) => manager)));
  const hook = entries.find(({ manager, subresource }) => isHelmsName(manager) && !subresource);
  if (hook) return deployedBy(hook.manager);
  return {
    standing: isGeneratedObject(live, configuredManagers) ? undefined : 'unmanaged',
    listers,
    parties: [],
  };
}

function deployedBy(...managers: string[]): Account {
  const titleOf = (manager: string) =>
    isHelmsName(manager) ? `${manager}, in no release (hooks, crds/, namespaces)` : manager;
  return { standing: 'deployed', listers: [], parties: managers.map((id) => ({ id, title: titleOf(id) })) };
}

/** The apps that have dropped the object, and whose marks on it would make them delete it. */
function stillArmed(live: KubeObject, listings: Listings): Lister[] {
  return listings.apps
    .appsListing(live)
    .filter((app) => app.notApplied?.(live)?.leftBehind && app.deletion.hasDeployed(live))
    .map((app) => listings.listerOfApp(app))
    .filter((lister) => missingKeepMark(lister, live) !== undefined);
}

/** A deployer that keeps no list, and that has deployed the whole object since. People apply by hand what a chart has dropped. */
function successorOf(latest: ObjectClaim, claims: ObjectClaim[], live: KubeObject): string | undefined {
  const claimants = claims.flatMap(({ entries }) => entries.map(({ manager }) => manager));
  const isSince = (entry: Writer) =>
    !claimants.includes(entry.manager) && !isLater(lastWrite(latest.entries), lastWrite([entry]));
  if (!writersOf(live).some(isSince)) return undefined;
  const wholeness = new Wholeness(live);
  const deploys = (entry: Entry) =>
    deployerNamed(entry.manager) !== undefined ||
    entry.manager === terraformTyped.manager ||
    has(entry.fields, LAST_APPLIED_PATH) ||
    (isMainApply(entry) && wholeness.isWholeEntry(entry));
  const atWork = [KEEPER, HOLDER, MOVER, ...managersAtWork(live)];
  return wholeness.entries.find(
    (entry) => isSince(entry) && !atWork.includes(entry.manager) && deploys(entry),
  )?.manager;
}

function byClaims(latest: ObjectClaim, claims: ObjectClaim[], live: KubeObject, { apps }: Listings): Account {
  const hasLetGo = ({ verdict }: ObjectClaim) => verdict === 'dropped' || verdict === 'gone';
  // A controller's entry keeps its time while its applies change nothing, so an older one may still be at work.
  const holder = claims.find(
    (claim) => (claim === latest || claim.deployer.isController) && !hasLetGo(claim),
  );
  const deployed = { standing: 'deployed' as const, listers: [], parties: [(holder ?? latest).by] };
  if (holder?.verdict === 'made') return deployed;
  if (holder) {
    const why = holder.verdict === 'unsettled' ? undefined : holder.why;
    return { ...deployed, doubt: { why, isUnreadable: holder.verdict === 'unreadable' } };
  }

  const written = lastWrite(latest.entries);
  // A restore copies entries too, perhaps to another namespace. And a deploy may have begun since the lists were read.
  const isRestored =
    live.metadata.labels?.['velero.io/restore-name'] !== undefined && isLater(createdAt(live), written);
  if (isRestored || isLater(written, apps.readAt)) return { ...deployed, doubt: { isUnreadable: false } };

  const { by, why = '', verdict, deployer } = latest;
  const left = { why, isProven: verdict === 'dropped', keepMark: deployer.keepMarkOn?.(live) };
  return { standing: 'left-behind', listers: [], parties: [by], left };
}
