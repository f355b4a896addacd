import { deployerEntries, isServerDefault, mayHaveBeenDefault } from '../compare/index.js';
import type { Change } from '../forecast/index.js';
import { fieldName } from '../model/fieldset/path.js';
import { overlaps, setOf } from '../model/fieldset/set.js';
import { LAST_APPLIED } from '../model/object/object.js';
import { entryId, type Identity } from '../model/ownership/entry.js';
import { needsReview } from './attention.js';
import {
  hasDeleterEntry,
  moves,
  removes,
  type Decision,
  type Plan,
  type SubjectWithPolicy,
} from './decision.js';
import { awaitingConsent } from './skips.js';
import { deletesNow } from './timing.js';

/**
 * Adapts a plan to a client-side deployer, which deletes only what its last manifest had, whoever owns that.
 * Ownership stays as it is, unless the run claims what is declared: that goes to the deployer's Update entry, so that
 * a later switch to server-side apply prunes.
 *
 * Without a server to ask, whatever lies at a path that the server defaults is passed over.
 */
export function forClientSide(plan: Plan, subject: SubjectWithPolicy, hasServer: boolean): Plan {
  const { live, intent, deployer } = subject;
  const newOwner = intent.claimsDeclared ? updateEntryOf(subject, plan.apiVersion) : undefined;
  // Where no entry records what this guard held, an old last-applied annotation is its only evidence, and must stay.
  const isEvidence = !newOwner && plan.decisions.some(({ rule }) => rule === 'changed-default');

  const decisions = plan.decisions.filter(({ path, owner, isDeployers }) => {
    if (isDeployers) return newOwner !== undefined && entryId(owner) !== entryId(newOwner);
    if (fieldName(path.at(-1)) === LAST_APPLIED && (isEvidence || owner.by === 'deployer')) return false;
    return hasServer || !isServerDefault(live, path);
  });
  const adapted = { ...plan, newOwner, decisions };
  if (deletesNow(subject)) return { ...adapted, status: statusOf(adapted, subject) };
  const hint = `${deployer.clientSide?.hint ?? ''} Or delete its leftovers with fieldmend fix, or with migrate --now.`;
  return { ...adapted, status: 'skipped', skip: { reason: 'client-side', hint } };
}

/** The plan once the server has shown which values really go. The rest are defaults, which stay as they are. */
export function withoutDefaults(plan: Plan, subject: SubjectWithPolicy, changes: readonly Change[]): Plan {
  const { newOwner } = plan;
  const changing = setOf(changes.map(({ path }) => path));
  const decisions = plan.decisions.flatMap((decision): Decision[] => {
    if (decision.rule === 'changed-default' && mayHaveBeenDefault(subject.live, decision.path))
      return newOwner && decision.owner.by !== 'deployer' ? [decision] : [];
    if (!removes(decision) || overlaps(changing, decision.path)) return [decision];
    // After a fresh install, the deployer's own entry has the defaults.
    const changesHands = newOwner !== undefined && entryId(decision.owner) !== entryId(newOwner);
    return changesHands ? [{ ...decision, action: 'transfer', reason: 'default', isDeployers: true }] : [];
  });
  return awaitingConsent({ ...plan, decisions, status: statusOf({ ...plan, decisions }, subject) }, subject);
}

function statusOf({ decisions, newOwner }: Plan, { live }: SubjectWithPolicy): Plan['status'] {
  const isWork = newOwner ? moves : removes;
  if (decisions.some((each) => each.kind === 'value' && isWork(each)) || hasDeleterEntry(live))
    return 'fixable';
  // For `migrate` this guard also holds leftovers such as `strategy: Recreate`, which `fix` removes.
  const isLeftOver = (each: Decision) =>
    needsReview(live, each) || (!newOwner && each.rule === 'changed-default');
  return decisions.some(isLeftOver) ? 'review' : 'clean';
}

/** The entry that the deployer's next client-side apply will write to. */
function updateEntryOf(subject: SubjectWithPolicy, apiVersion: string): Identity {
  const latest = deployerEntries(subject)
    .filter(({ operation }) => operation === 'Update')
    .toSorted((a, b) => (a.time ?? '').localeCompare(b.time ?? ''))
    .at(-1);
  return { manager: latest?.manager ?? subject.deployer.manager ?? '', operation: 'Update', apiVersion };
}
