import { deployerEntries, lastHas, timeOf, type Blockers, type Inspection } from '../compare/index.js';
import {
  deletesNow,
  onlyUnblocks,
  removes,
  shouldNotWait,
  valuePaths,
  whyNeedsSource,
  withIntent,
  type SubjectWithPolicy,
} from '../decide/index.js';
import { realChanges } from '../forecast/index.js';
import { overlaps, setOf } from '../model/fieldset/set.js';
import { isLater, lastWrite, secondsOf } from '../model/ownership/entry.js';
import { checkPlan } from './check-plan.js';
import type { CheckedPlan } from './guard-loop.js';

/** One write to one object, and what speaks for putting it off. */
export interface Repair extends CheckedPlan {
  /** Without a manifest, the plan may take a declared field for a leftover. The hint says why. */
  needsSource?: string;
  /** It would delete half of someone's change, and leave the rest until the next deploy. The hint says whose. */
  needsDeploy?: string;
}

/**
 * Plans the repair of one object, and settles when its leftovers go: at once, or with the deployer's next apply.
 *
 * @param blockers what is in the way of that apply, if this run is to clear it
 */
export async function planRepair(
  subject: SubjectWithPolicy,
  inspection: Inspection,
  blockers?: Blockers,
): Promise<Repair> {
  const planned = await planAsTold(subject, inspection, blockers);
  if (deletesNow(subject) || onlyUnblocks(subject.intent)) return planned;

  // With `auto`, leftovers are handed over only where an apply is sure to follow.
  const leftovers = setOf(valuePaths(planned.plan, removes));
  const changes = realChanges(planned.forecast);
  const applyChanges = changes.some(({ path }) => !overlaps(leftovers, path));
  if (changes.length === 0 || !shouldNotWait(subject, applyChanges)) return planned;
  const atOnce = await planAsTold(withIntent(subject, { when: 'now' }), inspection, blockers);
  // A handover never removes half of a change, since the next apply brings both halves.
  const isWorthIt = realChanges(atOnce.forecast).length > 0 && atOnce.needsDeploy === undefined;
  return isWorthIt ? atOnce : planned;
}

async function planAsTold(
  subject: SubjectWithPolicy,
  inspection: Inspection,
  blockers?: Blockers,
): Promise<Repair> {
  const checked = await checkPlan(subject, inspection, { blockers });
  if (checked.plan.status !== 'fixable') return checked;
  return {
    ...checked,
    needsSource: whyNeedsSource(subject, checked.plan),
    needsDeploy: checked.forecast.now && (await whyNeedsDeploy(subject, inspection, checked)),
  };
}

/**
 * One writer changed the image and added a variable. Deleting only the variable leaves what nobody ever deployed.
 * That is no reason to wait for a deploy that would not reset the image.
 */
async function whyNeedsDeploy(
  subject: SubjectWithPolicy,
  inspection: Inspection,
  { plan, forecast }: CheckedPlan,
): Promise<string | undefined> {
  const { live, deployer } = subject;
  const changed = setOf(realChanges(forecast).map(({ path }) => path));
  const deletions = plan.decisions.filter((each) => removes(each) && overlaps(changed, each.path));
  if (deletions.length === 0) return undefined;

  // Where no record tells what the deployer last applied, that apply has still reset whatever was changed before it.
  const deployed = subject.last ? undefined : lastWrite(deployerEntries(subject));
  const writers = (await inspection.changedValues())
    .filter(({ kind, by, nextApply }) => kind === 'changed' && by !== 'deployer' && nextApply !== 'stays')
    // A former deployer's leftover that the next manifest declares anew is no change of its making.
    .filter(({ by, path }) => by !== 'former-deployer' || !subject.last || lastHas(subject, path))
    .flatMap((each) => (each.owner ? [each.owner, ...each.owners].map((owner) => ({ ...each, owner })) : []))
    .filter(
      ({ owner }) => owner.by !== 'deployer' && !owner.subresource && !deployer.names.includes(owner.manager),
    )
    .filter((each) => !isLater(deployed, secondsOf(timeOf(live, each))))
    .map(({ owner }) => owner.manager);
  // What an earlier run protected has lost its writer's name, so it may be any of theirs.
  const writer = writers.find((manager) =>
    deletions.some(({ owner }) => owner.manager === manager || owner.by === 'kept'),
  );
  if (writer === undefined) return undefined;
  return `${writer} also changed a declared value, and deleting now would undo only half of that. Deploy first, then run this again.`;
}
