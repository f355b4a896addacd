import {
  catalogued,
  isMetadataPatch,
  namesManager,
  valuesOf,
  Wholeness,
  type Skip,
  type Subject,
} from '../../compare/index.js';
import { fieldPath, type Path } from '../../model/fieldset/path.js';
import { has } from '../../model/fieldset/set.js';
import { LAST_APPLIED_PATH } from '../../model/object/last-applied.js';
import { isControlled, refOf, type KubeObject } from '../../model/object/object.js';
import { resolvesEither } from '../../model/ownership/aliases.js';
import {
  DELETER,
  HOLDER,
  isFromCreation,
  isMainApply,
  KEEPER,
  lastWrite,
  MOVER,
  type Entry,
} from '../../model/ownership/entry.js';
import { matchesGlob } from '../../model/text/glob.js';
import type { Apps } from '../apps/apps.js';
import type { Deployer } from '../deployer.js';
import { helm } from '../helm/helm.js';
import { RELEASE_NAME, releaseNamedBy } from '../helm/recorded.js';
import { lastAppliedTo } from '../last-applied.js';
import { deployerNamed } from '../list.js';
import { clientSideApplier, embeddedHelm, serverSideApplier, terraformTyped } from '../others.js';

// Who deploys an object that has no entry of a known deployer. Controllers copy annotations to what they make, so on
// a controlled object an annotation shows nothing.

/** Who deploys an object, or why that cannot be told. */
export type Detected =
  | {
      deployer: Deployer;
      /** `entry`: it has written under a known name. `listing`: its app or release lists the object. */
      by: 'entry' | 'listing' | 'inference';
      /** The controllers that have written it too, and whose apps no longer list it. */
      movedFrom?: string[];
      skip?: undefined;
    }
  | { deployer?: undefined; by?: undefined; movedFrom?: undefined; skip: Skip };

export interface Clues {
  apps?: Apps;
  /** The run writes nothing, so it may go by evidence that is too weak to delete on. */
  onlyReads?: boolean;
  /** The words of `--to` and `--from`. */
  move?: { to: string; from: string[] };
  /** The object's manifest, if the user gave one. */
  rendered?: KubeObject;
  configuredManagers?: Subject['configuredManagers'];
}

const RELEASE_NAME_PATH = fieldPath('metadata', 'annotations', RELEASE_NAME);

/** These own what others wrote. */
const STAND_INS = ['before-first-apply', 'ancient-changes', KEEPER, HOLDER, DELETER, MOVER];

export function inferDeployer(object: KubeObject, atWork: string[], clues: Clues): Detected {
  const listing = clues.apps?.deployersListing(object) ?? [];
  if (listing.length > 1) return ambiguous(listing, 'each have an app that lists it');
  const app = deployerNamed(listing[0]);
  if (app) return { deployer: app, by: 'listing' };

  const wholeness = new Wholeness(object);
  const writers = wholeness.entries.filter(
    (entry) => mayDeploy(entry.manager, clues) && (isMainApply(entry) || !atWork.includes(entry.manager)),
  );
  return (
    byRelease(object, writers, clues) ??
    byLatestApply(object, writers, wholeness, clues) ??
    byTypedResource(writers, wholeness, clues) ?? { skip: unmanaged(wholeness.entries) }
  );
}

export function ambiguous(managers: string[], what: string): Detected {
  const names = managers.toSorted().join(' and ');
  return { skip: { reason: 'ambiguous', hint: `${names} ${what}. Choose one with --to.` } };
}

/** A known person, restore or controller is never the deployer, whatever it owns. */
function mayDeploy(manager: string, { configuredManagers: { old = [], live = [] } = {} }: Clues): boolean {
  if (STAND_INS.includes(manager)) return false;
  if (live.some((glob) => matchesGlob(glob, manager)) || old.some((glob) => namesManager(glob, manager)))
    return false;
  return (catalogued(manager)?.by ?? 'former-deployer') === 'former-deployer';
}

/** A program that embeds Helm writes under its own name, and owns the release's annotations. */
function byRelease(object: KubeObject, writers: Entry[], { apps }: Clues): Detected | undefined {
  const name = releaseNamedBy(object);
  if (!name || isControlled(object)) return undefined;
  // kubectl owns the annotations too, where its manifest was saved from a cluster.
  const program = newestFirst(writers).find(
    ({ manager, fields }) =>
      has(fields, RELEASE_NAME_PATH) && !has(fields, LAST_APPLIED_PATH) && !catalogued(manager),
  );
  const embedded =
    program &&
    embeddedHelm(
      program.manager,
      writers.map(({ manager }) => manager),
    );
  if (apps?.releases.lists(name, refOf(object))) return { deployer: embedded ?? helm, by: 'listing' };

  // Without the release's word, anyone who has applied the object since is the better guess.
  const hasApplier = writers.some((entry) => isMainApply(entry) || has(entry.fields, LAST_APPLIED_PATH));
  return embedded && !hasApplier ? { deployer: embedded, by: 'inference' } : undefined;
}

/** The latest manager to apply the whole object. Given a manifest, the one that owns most of that. */
function byLatestApply(
  object: KubeObject,
  writers: Entry[],
  wholeness: Wholeness,
  { rendered }: Clues,
): Detected | undefined {
  let candidates = wholeAppliers(object, writers, wholeness, rendered);
  if (rendered && candidates.length > 1)
    candidates = highest(candidates, (entry) => wholeness.shareOf(rendered, entry));
  candidates = latestOf(candidates, object);

  // Tools move from client-side apply to server-side, so that settles a tie.
  const appliers = candidates.filter(isMainApply).map(({ manager }) => manager);
  if (appliers.length > 1) return ambiguous(appliers, 'have each applied all of it');
  if (appliers[0] !== undefined) return { deployer: serverSideApplier(appliers[0]), by: 'inference' };
  return candidates[0] && { deployer: clientSideApplier(candidates[0].manager), by: 'inference' };
}

/** Terraform's typed resources never apply, so nothing but their entry shows them. */
function byTypedResource(writers: Entry[], wholeness: Wholeness, clues: Clues): Detected | undefined {
  const entry = writers.find(({ manager }) => manager === terraformTyped.manager);
  const isIts =
    entry && (isFromCreation(entry, wholeness.live) || wholeness.isWholeEntry(entry) || writers.length === 1);
  return isIts && clues.onlyReads && !clues.rendered
    ? { deployer: terraformTyped, by: 'inference' }
    : undefined;
}

function wholeAppliers(
  object: KubeObject,
  writers: Entry[],
  wholeness: Wholeness,
  rendered: KubeObject | undefined,
): Entry[] {
  const last = isControlled(object) ? undefined : lastAppliedTo(object);
  const clientSide = last ? updatesOwning(writers, LAST_APPLIED_PATH) : [];
  const serverSide = writers.filter((entry) => isMainApply(entry) && wholeness.isWholeEntry(entry));
  const appliers = clientSide.map(({ manager }) => manager);
  if (last && clientSide.length > 0 && !isMetadataPatch(object, last, appliers)) {
    // An applier that has none of the annotation's values has added its own beside them, and replaced nobody.
    const rivals = serverSide.filter(({ fields }) =>
      valuesOf(fields).some(
        (path) => resolvesEither(last, path) || (rendered && resolvesEither(rendered, path)),
      ),
    );
    // Leftovers can outnumber what a ConfigMap's manifest has, so with no rival it need not be half.
    const needsProof = wholeness.isWorkload || rivals.length > 0;
    if (!needsProof || wholeness.isWholeManifest(last)) return [...rivals, ...clientSide];
  }
  if (serverSide.length > 0 || !rendered) return serverSide;

  // Hand edits can overwrite most of a small object. Its only other writer is then still its deployer.
  const [only, ...others] = writers;
  const isLeft = only && others.length === 0 && isMainApply(only) && wholeness.shareOf(rendered, only) > 0;
  return isLeft && wholeness.isWholeManifest(rendered) ? [only] : [];
}

function updatesOwning(entries: Entry[], path: Path): Entry[] {
  return entries.filter((entry) => !isMainApply(entry) && has(entry.fields, path));
}

/** An applier that has never changed a value has no time. All that is known is that it came after the creation. */
function latestOf(entries: Entry[], object: KubeObject): Entry[] {
  const created = object.metadata.creationTimestamp;
  const [timed, untimed] = [entries.filter(({ time }) => time), entries.filter(({ time }) => !time)];
  const latest = highest(timed, (entry) => lastWrite([entry]) ?? 0);
  return [...untimed, ...latest.filter(({ time }) => untimed.length === 0 || time !== created)];
}

function newestFirst(entries: Entry[]): Entry[] {
  return entries.toSorted((a, b) => (lastWrite([b]) ?? 0) - (lastWrite([a]) ?? 0));
}

function highest(entries: Entry[], scoreOf: (entry: Entry) => number): Entry[] {
  const scores = entries.map(scoreOf);
  const best = Math.max(...scores);
  return entries.filter((_, index) => scores[index] === best);
}

function unmanaged(entries: Entry[]): Skip {
  const managers = [...new Set(entries.map(({ manager }) => manager))].sort().join(', ');
  const found = managers
    ? `None of its managers (${managers}) has applied all of it.`
    : 'Nobody has applied it.';
  return { reason: 'unmanaged', hint: `${found} Name its deployer with --to, and give its manifest.` };
}
