import { applyRelabels, moves, type Decision, type Plan } from '../decide/index.js';
import { memoized } from '../model/memo.js';
import { difference, EMPTY, setOf } from '../model/fieldset/set.js';
import { groupBy } from '../model/group.js';
import {
  DELETER,
  entryId,
  HOLDER,
  isApplyOf,
  isUpdateOf,
  KEEPER,
  normalize,
  type Entry,
  type Identity,
} from '../model/ownership/entry.js';

/** The entries that carry out the plan. `now` dates an entry that has to be made. */
export function rewriteEntries(before: Entry[], plan: Plan, now: string): Entry[] {
  const { newOwner, alsoClaims = EMPTY } = plan;
  const lasting = applyRelabels(
    before.filter(({ manager }) => manager !== DELETER),
    plan.relabels,
  );
  if (!newOwner) return normalize(lasting);

  const moving = plan.decisions.filter(moves);
  const idOf = memoized<Identity, string>(entryId);
  const fieldsOf = (decisions: readonly Decision[] = []) => setOf(decisions.map(({ path }) => path));

  const byOwner = groupBy(moving, ({ owner }) => idOf(owner));
  const remaining = lasting.map((entry) => {
    // The deployer's entry is at another version only where its own is no longer served.
    const isNewOwner = isApplyOf(entry, newOwner.manager) && moving.length > 0;
    const fields = difference(entry.fields, fieldsOf(byOwner.get(entryId(entry))));
    return { ...entry, fields, apiVersion: isNewOwner ? plan.apiVersion : entry.apiVersion };
  });

  // Times tell a former deployer from a later hand edit, so the deployer's new entry has the time of its last deploy.
  const lastDeployTime = before.find((entry) => isUpdateOf(entry, newOwner.manager))?.time ?? now;
  const handovers = moving.flatMap((decision) => {
    const recipient = recipientOf(decision, newOwner);
    return recipient ? { recipient, decision } : [];
  });
  const received = [...groupBy(handovers, ({ recipient }) => entryId(recipient)).values()].map((share) => {
    const recipient = share[0]?.recipient ?? newOwner;
    const fields = fieldsOf(share.map(({ decision }) => decision));
    return { ...recipient, time: recipient === newOwner ? lastDeployTime : now, fields };
  });
  return normalize([...remaining, ...received, { ...newOwner, time: lastDeployTime, fields: alsoClaims }]);
}

/** Undefined where the claim is only dropped, since another owner stays. */
function recipientOf(
  { action, rule, heldBy, owner, held }: Decision,
  newOwner: Identity,
): Identity | undefined {
  if (action !== 'protect') return heldBy === undefined ? newOwner : undefined;
  const apiVersion = rule === 'other-version' ? owner.apiVersion : newOwner.apiVersion;
  return { manager: held ? HOLDER : KEEPER, operation: 'Update', apiVersion };
}
