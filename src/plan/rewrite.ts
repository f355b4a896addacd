import { memoized } from '../model/fieldset/memo.js';
import { difference, EMPTY, setOf } from '../model/fieldset/set.js';
import {
  DELETER,
  entryId,
  HOLDER,
  isApplyOf,
  KEEPER,
  normalize,
  type Entry,
  type Identity,
} from '../model/ownership/entry.js';
import { moves, type Decision, type Plan } from './plan.js';
import { applyRelabels } from './relabels.js';

/** The entries that carry out the plan. An entry that has to be made is dated `now`. */
export function rewriteEntries(before: Entry[], plan: Plan, now: string): Entry[] {
  const moving = plan.decisions.filter(moves);
  const idOf = memoized<Identity, string>(entryId);
  const lasting = before.filter(({ manager }) => manager !== DELETER);
  const remaining = applyRelabels(lasting, plan.relabels).map((entry) => {
    const id = entryId(entry);
    const given = moving.filter(({ owner }) => idOf(owner) === id);
    const fields = difference(entry.fields, setOf(given.map(({ path }) => path)));
    // The target's entry is at another version only where its own is no longer served.
    const isTarget = isApplyOf(entry, plan.target) && moving.length > 0;
    return { ...entry, fields, apiVersion: isTarget ? plan.apiVersion : entry.apiVersion };
  });

  const received = new Map<string, { heir: Identity; decisions: Decision[] }>();
  for (const decision of moving) {
    const heir = heirOf(decision, plan);
    if (!heir) continue;
    const id = entryId(heir);
    const share = received.get(id) ?? { heir, decisions: [] };
    received.set(id, share);
    share.decisions.push(decision);
  }
  const additions = [...received.values()].map(({ heir, decisions }) => ({
    ...heir,
    time: now,
    fields: setOf(decisions.map(({ path }) => path)),
  }));
  const { target: manager = '', apiVersion, alsoClaims: fields = EMPTY } = plan;
  return normalize([
    ...remaining,
    ...additions,
    { manager, operation: 'Apply', apiVersion, time: now, fields },
  ]);
}

function heirOf(
  { action, rule, heldBy, owner, held }: Decision,
  { target, apiVersion, dropsClaims }: Plan,
): Identity | undefined {
  if (action === 'keep') {
    return {
      manager: held ? HOLDER : KEEPER,
      operation: 'Update',
      apiVersion: rule === 'other-version' ? owner.apiVersion : apiVersion,
    };
  }
  return heldBy === undefined && !dropsClaims && target !== undefined
    ? { manager: target, operation: 'Apply', apiVersion }
    : undefined;
}
