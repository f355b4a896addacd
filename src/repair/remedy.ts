import { DELIBERATE_EDITOR, type AttemptedApply, type Inspection, type Owner } from '../compare/index.js';
import {
  isEntitled,
  withIntent,
  withOverrides,
  type Decision,
  type SubjectWithPolicy,
} from '../decide/index.js';
import { guardNamed } from '../guards/index.js';
import { fieldName, formatPath, startsWith, type Path } from '../model/fieldset/path.js';
import { isSecret, type KubeObject } from '../model/object/object.js';
import { isSensitive } from '../model/object/redact.js';
import { nodeAt } from '../model/ownership/tree.js';
import { shellWord } from '../model/text/shell.js';
import type { Policy } from '../policy/index.js';
import { checkPlan } from './check-plan.js';
import { diagnose, type Diagnosis } from './diagnose.js';
import type { CheckedPlan } from './guard-loop.js';

/** Each round adds the flags for one more thing in the way: a manager, a guard by path, a guard by forecast. */
const MAX_ROUNDS = 5;

/** A handover of the blockers that dry runs have proven, and the flags that it needs beyond this run's. */
export interface Cure {
  checked: CheckedPlan;
  flags: string[];
  notes: string[];
}

/** The cure, or else a sentence on what to do instead. */
export async function findRemedy(
  given: SubjectWithPolicy,
  inspection: Inspection,
  attempt: AttemptedApply,
  first: Diagnosis,
): Promise<Cure | string> {
  // The remedy names an inferred deployer with --to, which is the consent that a write needs.
  const deployer = { ...given.deployer, inferred: undefined };
  let subject = withIntent({ ...given, deployer }, { select: 'blockers' });
  let diagnosis = first;
  const [flags, notes]: [string[], string[]] = [[], []];

  for (let round = 0; round < MAX_ROUNDS; round++) {
    const { blockers } = diagnosis;
    if (!blockers) return whyIncurable(subject, inspection, diagnosis);
    const checked = await checkPlan(subject, inspection, { blockers });
    if (checked.plan.status === 'fixable') {
      if (checked.forecast.checked === 'server') return { checked, flags, notes };
      return 'The server cannot dry-run the repair, so none is offered.';
    }

    const withheld = checked.plan.stillBlocking ?? [];
    const obstacle = whyNoOverride(subject, withheld);
    if (obstacle !== undefined) return obstacle;
    const roots = [...blockers.conflicts, ...blockers.removals];
    const rootOf = ({ path }: Decision) => roots.find((root) => startsWith(path, root)) ?? path;
    const policy = withOverrides(subject.policy, withheld, rootOf);
    if (!policy) break;

    const added = (flag: 'from' | 'take', { [flag]: had }: Policy) => policy[flag].slice(had.length);
    const [from, take] = [added('from', subject.policy), added('take', subject.policy)];
    for (const manager of from) {
      flags.push('--from', manager);
      notes.push(
        `--from takes from ${manager}, which is not known to be stale. Make sure that it no longer writes to this object. ${undoNote(subject.live, blockers.removals)}`,
      );
    }
    for (const path of take) {
      const decision = withheld.find((each) => each.override === 'take' && formatPath(rootOf(each)) === path);
      flags.push('--take', path);
      if (decision)
        notes.push(
          `--take ${path} overrides ${whatHolds(decision)}. ${undoNote(subject.live, [decision.path])}`,
        );
    }
    subject = { ...subject, policy };
    // What that manager held may now be stuck too.
    if (from.length > 0) diagnosis = await diagnose(subject, inspection, attempt);
  }
  return 'No handover of the blockers could be shown to work. Change the manifest to agree with the live object.';
}

/** Why no flag should be suggested to free these fields, if that is so. */
function whyNoOverride(
  { live, deployer }: SubjectWithPolicy,
  withheld: readonly Decision[],
): string | undefined {
  const controllers = withheld.filter(({ reason, override }) => reason === 'active-manager' && !override);
  if (controllers.length > 0) {
    const names = namesOf(controllers.map(({ owner }) => owner));
    return `What is in the way belongs to ${names}, and is meant to stay. Change the manifest to agree with it.`;
  }
  if (withheld.some(({ reason }) => reason === 'keep-flag'))
    return '--keep names a field that is in the way. Declare that field in the manifest, or let it go.';
  const isData = ({ path }: Decision) => ['data', 'stringData'].includes(fieldName(path[0]) ?? '');
  if (deployer.omitsSecrets && isSecret(live) && withheld.some(isData))
    return "No remedy is offered, since it would delete a Secret's data. `helm template` leaves `lookup` empty, so a generated password looks dropped. If the chart has really dropped the key, remove it with kubectl.";
  return undefined;
}

function whyIncurable(
  subject: SubjectWithPolicy,
  inspection: Inspection,
  { verdict, named, message }: Diagnosis,
): string {
  if (verdict === 'stuck' && subject.deployer.clientSide)
    return 'A client-side apply will never store this. Apply it server-side.';
  if (message !== undefined) {
    return verdict === 'stuck'
      ? `The server refuses to remove what the manifest drops, so put that back in the manifest. The server says: ${message}`
      : `No change of ownership cures this, so correct the manifest. The server says: ${message}`;
  }
  const rivals = named.flatMap(
    (path) =>
      nodeAt(inspection.ownership().tree, path)?.owners.filter((owner) => isEntitled(owner, path, subject)) ??
      [],
  );
  const from = rivals
    .filter(({ manager }) => manager !== DELIBERATE_EDITOR)
    .map(({ manager }) => `--from ${shellWord(manager)}`);
  return [
    `${namesOf(rivals) || 'Another manager'} is not stale: it may write the field again, and the conflict would come back.`,
    'Drop the field from the chart, or make it match the live value. --force-conflicts would overwrite it for one upgrade.',
    ...(from.length > 0 ? [`If that manager is gone, add ${[...new Set(from)].join(' ')}.`] : []),
  ].join(' ');
}

function namesOf(owners: readonly Owner[]): string {
  return [...new Set(owners.map(({ manager }) => manager))].join(' and ');
}

function whatHolds({ rule, owner }: Decision): string {
  return rule
    ? `the guard "${rule}": ${guardNamed(rule).reason}`
    : `${owner.manager}, which an earlier run gave it to`;
}

function undoNote(live: KubeObject, paths: Path[]): string {
  return paths.some((path) => isSensitive(live, path))
    ? 'Undo cannot restore the value.'
    : '`undo --restore-values` can restore the value.';
}
