import type { FieldReport, ObjectReport } from '../report/index.js';
import type { Choices } from '../run/migrate/dialogue.js';

/** A field whose fate a person may change. */
export interface Choice {
  field: FieldReport;
  pruned: boolean;
}

/** What the deployer does not declare, and what is in the way of its apply, less the fields where a choice would change nothing. */
export function choosableFields({ fields, forecast, apply }: ObjectReport): Choice[] {
  const changes = (path: string) =>
    forecast?.changes.some((change) => change.path.startsWith(path) || path.startsWith(change.path)) ?? false;
  const choices = new Map<string, Choice>();
  for (const field of fields) {
    const pruned = field.action === 'take';
    const undeclared =
      field.class !== 'shared' && field.class !== 'blocked' && !field.bookkeeping && !field.suspected;
    const matters = pruned
      ? changes(field.path)
      : field.rule !== 'rejected' && field.rule !== 'other-version';
    const isInTheWay =
      field.class === 'blocked' &&
      field.takeWith !== undefined &&
      apply?.blockers.some(({ path }) => path === field.path);
    if ((undeclared || isInTheWay) && matters && !choices.has(field.path))
      choices.set(field.path, { field, pruned });
  }
  return [...choices.values()];
}

/** Changing one's mind about a field withdraws its flag, rather than adding the opposite one. */
export function reviseChoices(
  choices: Choices,
  offered: readonly Choice[],
  toPrune: readonly string[],
): Choices {
  const changed = offered.filter(({ field, pruned }) => pruned !== toPrune.includes(field.path));
  const paths = (wasPruned: boolean) =>
    changed.filter(({ pruned }) => pruned === wasPruned).map(({ field }) => field.path);
  const [spared, added] = [paths(true), paths(false)];
  const without = (list: string[], others: string[]) => list.filter((path) => !others.includes(path));
  return {
    ...choices,
    keep: [...without(choices.keep, added), ...without(spared, choices.take)],
    take: [...without(choices.take, spared), ...without(added, choices.keep)],
  };
}
