import { nextApplyBy } from '../deployers/index.js';
import { RISKS, type Risk } from '../guards/index.js';
import { covers, setOf } from '../model/fieldset/set.js';
import { groupBy } from '../model/group.js';
import { weaklyMemoized } from '../model/memo.js';
import { isFailing } from '../repair/index.js';
import {
  WHOLE_OBJECT,
  type ChangeReport,
  type DifferenceReport,
  type FieldReport,
  type ObjectReport,
} from './model.js';

/** Whether taking the field lets the controller delete it, or reset it to its default. */
export function isPruned(field: FieldReport): boolean {
  if (field.action !== 'take' || field.heldBy !== undefined || field.bookkeeping) return false;
  return field.class !== 'shared' && field.class !== 'blocked';
}

/** `prune` is a part of `take`. */
export type FieldCounts = Record<FieldReport['action'] | 'prune', number>;

export function countFields(fields: readonly FieldReport[]): FieldCounts {
  const counts = { take: 0, prune: 0, keep: 0, leave: 0 };
  for (const field of fields) {
    counts[field.action]++;
    if (isPruned(field) && !field.default) counts.prune++;
  }
  return counts;
}

/** Whether the run writes the object, or would if it were not a preview. */
export function isWritten({ status, deferred }: ObjectReport): boolean {
  return !deferred && ['fixable', 'migrated', 'restorable', 'restored'].includes(status);
}

/** Whether the run has looked at the object and come to a conclusion. */
export const isOpen = ({ status, deferred }: ObjectReport): boolean => !deferred && status !== 'failed';

export const isKept = ({ action }: FieldReport): boolean => action === 'keep';

/** Whether the deployer's apply does not pass, and this run has not cleared its way. */
export function isBlocked({ apply, status, stillBlocked }: ObjectReport): boolean {
  return isFailing(apply) && (status !== 'migrated' || stillBlocked === true);
}

/** Whether the apply will still not pass once `fix` has done what it shows. */
export function staysBlocked(object: ObjectReport): boolean {
  return isFailing(object.apply) && (!isWritten(object) || object.stillBlocked === true);
}

/** Whether the deploy deletes it, and that has a hazard which the user has not accepted. */
export const needsAllowing = ({ apply }: ObjectReport): boolean =>
  apply?.hazard !== undefined && !apply.allowed;

export const NOW = 'now';

/** When an object's forecast comes true: `now`, or a phrase such as "at your next `helm upgrade`". */
export function timingOf({ forecast, target }: ObjectReport): string {
  return forecast?.now ? NOW : `at ${forecast?.nextDeploy ?? nextApplyBy(target)}`;
}

/** The objects by their timing. What goes now comes first. */
export function byTiming(objects: readonly ObjectReport[]): [string, ObjectReport[]][] {
  return [...groupBy(objects, timingOf)].sort(([a], [b]) => Number(b === NOW) - Number(a === NOW));
}

/** The riskiest first, and otherwise in the order given. */
export function byRisk<Item>(items: readonly Item[], riskIn: (item: Item) => Risk | undefined): Item[] {
  if (items.length < 2) return [...items];
  const groups = groupBy(items, riskIn);
  return [...RISKS, undefined].flatMap((risk) => groups.get(risk) ?? []);
}

const real = (changes: ChangeReport[] = []) =>
  byRisk(
    changes.filter(({ bookkeeping }) => !bookkeeping),
    ({ risk }) => risk,
  );

/** The forecast without its bookkeeping, the riskiest first. */
export const changesOf = ({ forecast }: ObjectReport) => real(forecast?.changes);
export const leftoversOf = (object: ObjectReport) =>
  changesOf(object).filter(({ byManifest }) => !byManifest);
export const takeoversOf = ({ forecast }: ObjectReport) => real(forecast?.byController);
/** Less the resets of values that someone has changed, which `leftToDeploy` lists. */
export function manifestChangesOf({ forecast, leftToDeploy = [] }: ObjectReport): ChangeReport[] {
  const all = [
    ...(forecast?.changes.filter(({ byManifest }) => byManifest) ?? []),
    ...(forecast?.later ?? []),
  ];
  const resets = setOf(leftToDeploy.map(({ elements }) => elements));
  return real(all.filter(({ elements }) => !covers(resets, elements)));
}

/** The differences that need attention, the riskiest first. */
export const driftOf = ({ differences = [] }: ObjectReport) =>
  byRisk(
    differences.filter(({ attention }) => attention),
    ({ risk }) => risk,
  );

/** Whether the difference is only the manifests' own change, which the deploy will bring. A whole object that goes is more than that. */
export function isPlanned({ by, nextApply, path, kind }: DifferenceReport): boolean {
  return (
    by === 'deployer' && (nextApply ?? 'resets') === 'resets' && (path !== WHOLE_OBJECT || kind === 'missing')
  );
}

const MOST_PLANNED_SHOWN = 8;

/**
 * Which differences are only counted. A new chart version can bring hundreds of changes, so those are, unless they are
 * few and all there is to say.
 */
export function foldTest(objects: readonly ObjectReport[]): (difference: DifferenceReport) => boolean {
  const drift = objects.flatMap(listedDriftOf);
  return drift.length > MOST_PLANNED_SHOWN || !drift.every(isPlanned) ? isPlanned : () => false;
}

/** Less how a stale CRD differs from its chart's. That takes hundreds of lines, and has a topic of its own. */
export const listedDriftOf = (object: ObjectReport) =>
  driftOf(object).filter(({ by }) => !object.staleCrd || (by !== 'deployer' && by !== 'nobody'));

/** Those of them that are about a field. */
export const fieldDriftOf = (object: ObjectReport) =>
  driftOf(object).filter(({ path }) => path !== WHOLE_OBJECT);

/** What would be deleted, as far as can be told without values. Several owners may claim one path. */
export const deletionsOf = ({ fields }: ObjectReport) => deletionsIn(fields);

// Objects that are alike share their fields.
const deletionsIn = weaklyMemoized(
  (fields: readonly FieldReport[]): readonly { path: string; risk?: Risk; parts: string[] }[] => {
    const pruned = fields.filter((field) => !field.default && isPruned(field));
    return Array.from(
      groupBy(pruned, ({ path, within }) => within ?? path),
      ([top, members]) => {
        const inside = members
          .filter(({ path }) => path !== top)
          .map(({ path }) => path.slice(top.length).replace(/^\./, ''));
        const risk = RISKS.find((each) => members.some((member) => member.risk === each));
        return { path: top, risk, parts: inside.length > 1 ? [...new Set(inside)] : inside };
      },
    );
  },
);

/** One thing that several objects have in common. */
export interface Shared<Item> {
  item: Item;
  objects: ObjectReport[];
}

/** Each distinct item with the objects that have it, the commonest first. */
export function collect<Item>(
  objects: readonly ObjectReport[],
  itemsOf: (object: ObjectReport) => readonly Item[],
  keyOf: (item: Item, object: ObjectReport) => unknown = (item) => item,
): Shared<Item>[] {
  const found = new Map<unknown, Shared<Item>>();
  for (const object of objects) {
    for (const item of itemsOf(object)) {
      const key = keyOf(item, object);
      const shared = found.get(key);
      if (!shared) found.set(key, { item, objects: [object] });
      else if (shared.objects.at(-1) !== object) shared.objects.push(object);
    }
  }
  return [...found.values()].sort((a, b) => b.objects.length - a.objects.length);
}

export type ForecastTotals = ReturnType<typeof forecastTotals>;

export function forecastTotals(objects: readonly ObjectReport[]) {
  const written = objects.filter(isWritten);
  const changes = written.flatMap(leftoversOf);
  const deleted = changes.filter(({ to }) => to === undefined).length;
  const added = changes.filter(({ from }) => from === undefined).length;
  return {
    written,
    changing: written.filter((object) => leftoversOf(object).length > 0),
    rolling: written.filter(({ forecast }) => forecast?.rollout),
    unchecked: written.filter(({ forecast }) => forecast?.checked === 'local'),
    deleted,
    changed: changes.length - deleted - added,
    added,
  };
}
