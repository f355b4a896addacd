import { groupOf, type KubeObject } from '../../model/object/object.js';
import {
  identityOf,
  isApplyOf,
  isLater,
  isUpdateOf,
  lastWrite,
  type Identity,
} from '../../model/ownership/entry.js';
import type { Skip } from '../../policy/index.js';
import type { Apps } from '../apps/apps.js';
import type { Deployer, Writer } from '../deployer.js';
import { DEPLOYERS } from '../list.js';

/** Who deploys an object, or why that cannot be told. */
export type Detected = { deployer: Deployer; skip?: undefined } | { deployer?: undefined; skip: Skip };

const UNMANAGED: Skip = {
  reason: 'unmanaged',
  hint: 'No known controller has applied it. To prepare it for one, run migrate with --to and --source.',
};

export function writersOf({ metadata }: KubeObject): Writer[] {
  return (metadata.managedFields ?? []).map((raw) => Object.assign(identityOf(raw), { time: raw.time }));
}

export function managersAtWork(object: KubeObject): string[] {
  const type = `${groupOf(object.apiVersion)}/${object.kind}`;
  const managers: string[] = [];
  for (const deployer of DEPLOYERS) managers.push(...(deployer.atWork?.(type, object) || []));
  return managers;
}

/** Entries decide, since labels get copied. Marks only settle which of several past deployers is the present one. */
export function detectDeployer(
  object: KubeObject,
  entries: readonly Writer[],
  atWork: string[],
  apps?: Apps,
): Detected {
  const contenders = DEPLOYERS.map((deployer) => {
    const applied = entries.filter((entry) => isApplyOf(entry, deployer.manager));
    const updates = entries.filter(
      (entry) => !atWork.includes(entry.manager) && isClientSideWrite(entry, deployer),
    );
    return { deployer, applied, updates };
  }).filter(({ applied, updates }) => applied.length + updates.length > 0);
  const appliers = contenders.filter(({ deployer, applied }) => applied.length > 0 && !deployer.lastResort);
  if (appliers.length > 1) return ambiguous(appliers, 'apply it');
  // One that has gone back to applying client-side has to prove itself like the others.
  const [sure] =
    contenders.length === 1
      ? contenders
      : appliers.filter((each) => !isLater(lastWrite(each.updates), lastWrite(each.applied)));
  if (sure) return { deployer: sure.deployer };
  if (contenders.length === 0) return { skip: UNMANAGED };

  const timeOf = ({ applied, updates }: (typeof contenders)[number]) => lastWrite([...applied, ...updates]);
  const latest = contenders.filter(
    (each) => !contenders.some((other) => isLater(timeOf(other), timeOf(each))),
  );
  const isMarked = ({ deployer }: { deployer: Deployer }) =>
    deployer.tracks?.(object, apps?.appOf(object, deployer.manager)) === true;
  const marked = contenders.some(isMarked)
    ? latest.filter(isMarked)
    : latest.filter(({ applied }) => applied.length > 0);
  // A controller that drives Helm leaves Helm's marks as well as its own.
  const [only, ...others] = marked.every(({ deployer }) => deployer.usesRelease)
    ? marked.slice(0, 1)
    : marked;
  return only && others.length === 0
    ? { deployer: only.deployer }
    : ambiguous(contenders, 'have written it, and its marks do not show which deploys it now');
}

export function isClientSideWrite(entry: Identity, { clientSide }: Deployer): boolean {
  return clientSide?.managers.some((manager) => isUpdateOf(entry, manager)) ?? false;
}

function ambiguous(contenders: { deployer: Deployer }[], what: string): Detected {
  const names = contenders.map(({ deployer }) => deployer.manager).sort();
  return { skip: { reason: 'ambiguous', hint: `${names.join(' and ')} ${what}. Choose one with --to.` } };
}
