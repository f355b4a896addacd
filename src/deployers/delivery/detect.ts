import { groupOf, type KubeObject } from '../../model/object/object.js';
import {
  identityOf,
  isApplyOf,
  isLater,
  isMainApply,
  isUpdateOf,
  lastWrite,
  type Identity,
} from '../../model/ownership/entry.js';
import type { Deployer, Writer } from '../deployer.js';
import { helm } from '../helm/helm.js';
import { releaseNamedBy } from '../helm/recorded.js';
import { deployerNamed, DEPLOYERS } from '../list.js';
import { clientSideApplier, isOnlyClientSide, serverSideApplier, typedKubectl } from '../others.js';
import type { Stated } from '../stated.js';
import { ambiguous, inferDeployer, type Clues, type Detected } from './infer.js';

export function writersOf({ metadata }: KubeObject): Writer[] {
  return (metadata.managedFields ?? []).map((raw) => Object.assign(identityOf(raw), { time: raw.time }));
}

export function managersAtWork(object: KubeObject): string[] {
  const type = `${groupOf(object.apiVersion)}/${object.kind}`;
  const managers: string[] = [];
  for (const deployer of DEPLOYERS) managers.push(...(deployer.atWork?.(type, object) || []));
  return managers;
}

/**
 * A known deployer's entry decides, since labels get copied. Marks only settle which of several past deployers is the
 * present one. With no such entry, the deployer is inferred.
 */
export function detectDeployer(
  object: KubeObject,
  entries: readonly Writer[],
  atWork: string[],
  clues: Clues,
): Detected {
  const contenders = DEPLOYERS.filter((deployer) =>
    entries.some((entry) => isWriteOf(entry, deployer, atWork)),
  ).map((deployer) => ({
    deployer,
    applied: entries.filter((entry) => isApplyOf(entry, deployer.manager)),
    updates: entries.filter((entry) => entry.operation !== 'Apply' && isWriteOf(entry, deployer, atWork)),
  }));

  const moved = byMove(
    object,
    contenders.map(({ deployer }) => deployer),
    clues,
  );
  if (moved) return moved;

  const appliers = contenders.filter(({ deployer, applied }) => applied.length > 0 && !deployer.lastResort);
  if (appliers.length > 1) return ambiguous(managersOf(appliers), 'apply it');
  // One that has gone back to applying client-side has to prove itself like the others.
  const [sure] =
    contenders.length === 1
      ? contenders
      : appliers.filter((each) => !isLater(lastWrite(each.updates), lastWrite(each.applied)));
  if (sure) {
    const isHelmsPast = sure.deployer === helm && sure.applied.length === 0 && !releaseNamedBy(object);
    const successor = isHelmsPast ? laterApplier(object, entries, sure.updates, atWork, clues) : undefined;
    return successor ?? { deployer: sure.deployer, by: 'entry' };
  }
  if (contenders.length === 0) return inferDeployer(object, atWork, clues);

  const timeOf = ({ applied, updates }: (typeof contenders)[number]) => lastWrite([...applied, ...updates]);
  const latest = contenders.filter(
    (each) => !contenders.some((other) => isLater(timeOf(other), timeOf(each))),
  );
  const isMarked = ({ deployer }: { deployer: Deployer }) =>
    deployer.tracks?.(object, clues.apps?.appOf(object, deployer.manager)) === true;
  const marked = contenders.some(isMarked)
    ? latest.filter(isMarked)
    : latest.filter(({ applied }) => applied.length > 0);
  // A controller that drives Helm leaves Helm's marks as well as its own.
  const [only, ...others] = marked.every(({ deployer }) => deployer.usesRelease)
    ? marked.slice(0, 1)
    : marked;
  return only && others.length === 0
    ? { deployer: only.deployer, by: 'entry' }
    : ambiguous(managersOf(contenders), 'have written it, and its marks do not show which deploys it now');
}

/** A controller leaves its entry behind. The object has moved if another's app has deployed it, and no other app lists it. A run that writes needs the user's word too. */
function byMove(object: KubeObject, writers: Deployer[], clues: Clues): Detected | undefined {
  const { apps, onlyReads, move } = clues;
  if (!onlyReads && !move) return undefined;
  const controllers = writers.filter((each) => each.apps);
  if (controllers.length < 2 || !apps || apps.unreadable.length > 0) return undefined;
  const [app, another] = apps.appsListing(object).filter((each) => !each.notApplied?.(object));
  const deployer = controllers.find((each) => each.apps?.kind === app?.kind);
  if (!deployer || another || !app?.deletion.hasDeployed(object)) return undefined;
  const movedFrom = controllers.filter((each) => each !== deployer).map(({ manager }) => manager);
  const isSpelledOut = move?.to === deployer.manager && movedFrom.every((each) => move.from.includes(each));
  return onlyReads || isSpelledOut ? { deployer, by: 'entry', movedFrom } : undefined;
}

/** Helm marks all that it deploys. Without those marks, its old entry yields to whoever has applied the object since. */
function laterApplier(
  object: KubeObject,
  entries: readonly Writer[],
  helmsWrites: Writer[],
  atWork: string[],
  clues: Clues,
): Detected | undefined {
  const later = entries.filter(
    (entry) => isMainApply(entry) && !isLater(lastWrite(helmsWrites), lastWrite([entry])),
  );
  if (later.length === 0) return undefined;
  const inferred = inferDeployer(object, atWork, clues);
  return later.some(({ manager }) => manager === inferred.deployer?.manager) ? inferred : undefined;
}

function isWriteOf(entry: Identity, deployer: Deployer, atWork: string[]): boolean {
  return (
    isApplyOf(entry, deployer.manager) ||
    (isClientSideWrite(entry, deployer) && !atWork.includes(entry.manager))
  );
}

export function isClientSideWrite(entry: Identity, { clientSide }: Deployer): boolean {
  return clientSide?.managers.includes(entry.manager) === true && isUpdateOf(entry, entry.manager);
}

function managersOf(contenders: { deployer: Deployer }[]): string[] {
  return contenders.map(({ deployer }) => deployer.manager);
}

/** The deployer that the user's word means. */
export function statedDeployer(
  manager: string,
  stated: Stated,
  detected: Detected,
  hasManifest: boolean,
): { deployer: Deployer; isSwitching: boolean } {
  const { byCommand, release, serverSide, confirms } = stated;
  if (byCommand)
    return {
      deployer: serverSide === undefined || release ? helm : typedKubectl(manager, stated),
      isSwitching: false,
    };
  const known = deployerNamed(manager);
  if (known) return { deployer: known, isSwitching: serverSide !== false };
  if (isOnlyClientSide(manager) || serverSide === false)
    return { deployer: clientSideApplier(manager), isSwitching: false };

  const found = detected.deployer?.manager === manager ? detected.deployer : undefined;
  const isSwitching = serverSide === true || (hasManifest && !confirms);
  if (found && !(isSwitching && found.clientSide?.always)) return { deployer: found, isSwitching };
  return { deployer: serverSideApplier(manager), isSwitching: true };
}
