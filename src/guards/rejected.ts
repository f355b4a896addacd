import { except, findCulprits } from '../forecast/index.js';
import { isItem, type Path } from '../model/fieldset/path.js';
import { has, subsetAt, type FieldSet } from '../model/fieldset/set.js';
import { isOutsideMetadata } from '../model/ownership/unowned.js';
import { isBuiltIn } from '../model/ownership/versions.js';
import type { Guard } from './guard.js';

/** Dry runs spent on finding the culprits of one refusal. */
const BUDGET = 48;

export const rejectedGuard = {
  name: 'rejected',
  holds: 'A value whose removal the server refuses',
  reason: 'the server refuses to remove it, so every later apply would fail',
  fixed: true,
  temporary: true,
  byProjection: ({ live, manifest, released, applied, allFields }) =>
    allFields && !manifest && !isBuiltIn(live.apiVersion)
      ? releasedTooEarly(released, applied, allFields)
      : [],
  async byRefusal({ runs, live }, refusal) {
    // A server that refuses any write at all says nothing about these fields.
    const idle = await runs.content(live);
    if (idle.outcome === 'refused') throw new Error(`the server refuses the write: ${idle.message}`);
    const { removals } = refusal;
    return (
      (await findCulprits(
        removals,
        (removed) => refusal.acceptsHolding(except(removals, removed)),
        BUDGET,
      )) ?? []
    );
  },
} as const satisfies Guard;

/**
 * Of the kept values that `--take` releases, those that may be all that keeps a map from becoming null.
 * An apply owns a named map either alone, as `{}`, or only through its keys. An entry that has both was
 * migrated and not applied since, and any of those keys may be about to go.
 */
export function releasedTooEarly(released: readonly Path[], applied: FieldSet, allFields: FieldSet): Path[] {
  const mayBeEmptied = (map: Path) => {
    const { member, children } = subsetAt(applied, map);
    return member && !has(allFields, map) && [...children.keys()].some((element) => !isItem(element));
  };
  return released.filter(
    (path) =>
      isOutsideMetadata(path) && path.some((_, depth) => depth > 1 && mayBeEmptied(path.slice(0, depth))),
  );
}
