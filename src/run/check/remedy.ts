import type { DryRuns } from '../../forecast/index.js';
import { guardNamed } from '../../guards/index.js';
import { fieldName, formatPath, startsWith, type Path } from '../../model/fieldset/path.js';
import { covers, setOf } from '../../model/fieldset/set.js';
import { isSecret, type KubeObject } from '../../model/object/object.js';
import { isSensitive } from '../../model/object/redact.js';
import { aliasOf, holdersAt } from '../../model/ownership/aliases.js';
import { nodeAt } from '../../model/ownership/tree.js';
import { isRemoved } from '../../model/ownership/versions.js';
import { shellWord } from '../../model/text/shell.js';
import { isApplier, yieldsBlockers, type Decision, type Subject } from '../../plan/index.js';
import { DELIBERATE_EDITOR, type Owner, type Policy } from '../../policy/index.js';
import { assess } from '../assess/assess.js';
import type { Assessment } from '../assess/assessor.js';
import { diagnose, type Diagnosis } from './diagnose.js';

/** Each round adds the flags for one more thing in the way: a manager, a guard by path, a guard by forecast. */
const MAX_ROUNDS = 5;

/** A handover that dry runs have proven, and the flags that it needs beyond this run's. */
export interface Cure {
  assessment: Assessment;
  flags: string[];
  notes: string[];
}

/** The cure, or else what to do instead. */
export async function findRemedy(
  subject: Subject,
  manifest: KubeObject,
  runs: DryRuns,
  first: Diagnosis,
): Promise<Cure | string> {
  const { live, delivery } = subject;
  const flags: string[] = [];
  const notes: string[] = [];
  let [policy, diagnosis]: [Policy, Diagnosis] = [{ ...subject.policy, unblock: true, now: false }, first];

  for (let round = 0; round < MAX_ROUNDS; round++) {
    const { blockers, tree } = diagnosis;
    if (!blockers) return whyIncurable(subject, diagnosis);
    const holders = blockers.removals.flatMap((path) => holdersAt(live, tree, path));
    const unyielding = holders.filter(
      (owner) => !isApplier(owner, delivery) && !yieldsBlockers(owner, policy.from),
    );
    if (unyielding.some(({ takeable }) => !takeable)) {
      return `What is in the way belongs to ${namesOf(unyielding)}, and is meant to stay. Change the manifest to agree with it.`;
    }
    if (unyielding.length > 0) {
      const from = [...new Set(unyielding.map(({ manager }) => manager))];
      flags.push(...from.flatMap((manager) => ['--from', manager]));
      notes.push(
        ...from.map(
          (manager) =>
            `--from takes from ${manager}, which is not known to be stale. Make sure that it no longer writes to this object. ${undoNote(live, blockers.removals)}`,
        ),
      );
      policy = { ...policy, from: [...policy.from, ...from] };
      diagnosis = await diagnose({ ...subject, policy }, manifest, runs);
      continue;
    }

    const assessment = await assess({ ...subject, policy }, runs, blockers);
    if (assessment.plan.status === 'fixable') {
      return assessment.forecast.checked === 'server'
        ? { assessment, flags, notes }
        : 'The server cannot dry-run the repair, so none is offered.';
    }
    const roots = [...blockers.conflicts, ...blockers.removals];
    const inTheWay = setOf(roots.flatMap((path) => [path, aliasOf(live, path) ?? path]));
    const withheld = assessment.plan.decisions.filter(
      ({ action, path }) => action !== 'take' && covers(inTheWay, path),
    );
    if (withheld.some(({ explicit }) => explicit))
      return '--keep names a field that is in the way. Declare that field in the manifest, or let it go.';
    if (
      delivery.omitsSecrets &&
      isSecret(live) &&
      withheld.some(({ path }) => ['data', 'stringData'].includes(fieldName(path[0]) ?? ''))
    ) {
      return "No remedy is offered, since it would delete a Secret's data. `helm template` leaves `lookup` empty, so a generated password looks dropped. If the chart has really dropped the key, remove it with kubectl.";
    }
    const rootOf = (path: Path) => roots.find((root) => startsWith(path, root)) ?? path;
    const takes = new Map(
      withheld.toReversed().map((decision) => [formatPath(rootOf(decision.path)), decision]),
    );
    for (const taken of policy.take) takes.delete(taken);
    if (takes.size === 0) break;
    for (const [path, decision] of takes) {
      flags.push('--take', path);
      notes.push(`--take ${path} overrides ${whatHolds(decision)}. ${undoNote(live, [decision.path])}`);
    }
    policy = { ...policy, take: [...policy.take, ...takes.keys()] };
  }
  return 'No handover of the blockers could be shown to work. Change the manifest to agree with the live object.';
}

function whyIncurable(
  { live, policy, delivery, versions }: Subject,
  { verdict, named, tree, message }: Diagnosis,
): string {
  if (live.metadata.managedFields?.some(({ apiVersion = '' }) => isRemoved(apiVersion, versions))) {
    return 'An entry names an API version that its CRD no longer has, which makes every apply fail. Run migrate without --unblock.';
  }
  if (message !== undefined) {
    return verdict === 'stuck'
      ? `The server refuses to remove what the manifest drops, so put that back in the manifest. The server says: ${message}`
      : `No change of ownership cures this, so correct the manifest. The server says: ${message}`;
  }
  const owners = named.flatMap((path) => nodeAt(tree, path)?.owners ?? []);
  const rivals = owners.filter((owner) => !isApplier(owner, delivery) && !yieldsBlockers(owner, policy.from));
  const from = [
    ...new Set(
      rivals
        .filter(({ manager }) => manager !== DELIBERATE_EDITOR)
        .map(({ manager }) => `--from ${shellWord(manager)}`),
    ),
  ];
  return [
    `${namesOf(rivals) || 'Another manager'} is not stale, so after a takeover the conflict would come back.`,
    'Drop the field from the chart, or make it match the live value. --force-conflicts would overwrite it for one upgrade.',
    ...(from.length > 0 ? [`If that manager is gone, add ${from.join(' ')}.`] : []),
  ].join(' ');
}

function namesOf(owners: Owner[]): string {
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
