import type { Role } from '../../../decide/index.js';
import { deployerNamed } from '../../../deployers/index.js';
import { guardNamed } from '../../../guards/index.js';
import { formatPath, startsWith } from '../../../model/fieldset/path.js';
import { EMPTY } from '../../../model/fieldset/set.js';
import { someOf } from '../../../model/text/words.js';
import type { Answer, Fix } from '../../../run/explain/explanation.js';
import type { ObjectReport } from '../../model.js';
import type { Style } from '../table/page.js';

/** `key` is the word in JSON output. */
export const ROLES: Record<Role, { key: string; words: string; style: Style }> = {
  deployer: { key: 'target', words: 'the deployer', style: 'green' },
  'former-deployer': { key: 'deployer', words: 'stale: a former deployer', style: 'red' },
  'hand-edit': { key: 'edit', words: 'stale: a hand edit', style: 'red' },
  kept: { key: 'kept', words: 'holds what an earlier run kept', style: 'yellow' },
  held: { key: 'held', words: 'holds what an earlier run held back for now', style: 'yellow' },
  active: { key: 'live', words: 'not known to be stale', style: 'dim' },
  nobody: { key: 'nobody', words: 'nobody', style: 'dim' },
};

/** Whether deleting the field from the manifest removes it. Undefined where no server-side apply decides that. */
export function isRemovedByGit(answer: Answer): boolean | undefined {
  if (answer.deletion && answer.class === 'owned')
    return ['removed', 'reset'].includes(answer.deletion.outcome);
  return answer.class === 'skipped' ? undefined : answer.class === 'owned';
}

/** The answer, in sentences. */
export function verdictOf(answer: Answer, report: ObjectReport): string {
  return [ownershipOf(answer, report), guardOf(answer), takeoverOf(answer, report)].filter(Boolean).join(' ');
}

const ifOwnedAlone = {
  removed: 'Deleting it from the manifest would remove it',
  reset: 'Deleting it from the manifest would set it back to its default',
  stays: 'Deleting it from the manifest would not remove it',
  untried:
    'Deleting it from the manifest should remove it, or set it back to its default, though no server has checked that',
};

function ownershipOf(
  { class: name, blockers, fix, deletion }: Answer,
  { target = '', reason, hint, basis }: ObjectReport,
): string {
  const who = [...new Set(blockers.map(({ manager }) => manager || 'an unnamed manager'))];
  const owns = `${who.join(' and ')} ${who.length === 1 ? 'owns' : 'own'}`;
  const no = 'Deleting it from the manifest would not remove it';
  const wants = basis === 'ownership' ? 'own' : 'declare';
  if (deletion?.outcome === 'refused')
    return `Deleting it from the manifest would make the server refuse the apply: ${deletion.message}.`;
  const absent = `${no}: ${target} does not ${wants} it, and it stays because`;
  switch (name) {
    case 'owned':
      return `${ifOwnedAlone[deletion?.outcome ?? 'untried']}: only ${target} owns it${deletion?.outcome === 'stays' ? ', but the server keeps it under another name' : ''}.`;
    case 'shared':
    case 'blocked':
      if (deletion?.outcome === 'removed')
        return `Deleting it from the manifest would remove it, with what holds it, although ${owns} it too.`;
      return `${no}: ${target} ${wants}s it, but ${owns} it too, and a field goes only with its last owner.`;
    case 'leftover':
    case 'kept':
      return `${absent} ${owns} it.`;
    case 'edit':
      return `${absent} it was edited by hand, and ${owns} it.`;
    case 'foreign':
      return `${no}: ${target} does not ${wants} it. ${owns} it, and may still be writing it.`;
    case 'orphan': {
      const doubt = fix?.checked === 'server' ? '' : ' It may be just a default that the server filled in.';
      return `${no}: nobody owns it, so no apply will ever prune it.${doubt}`;
    }
    case 'default':
      return `${no}: nobody owns it. It is a default, which the server would fill in again.`;
    case 'server':
      return `${no}: it identifies the object or is set by the server.`;
    case 'skipped':
      return `There is no telling what deleting it from the manifest would do: the object is skipped as ${reason ?? 'it is'}. ${hint ?? ''}`.trim();
  }
}

function guardOf({ class: name, rule, obstacle, fix, blockers }: Answer): string {
  if (obstacle === 'keep') return 'No migration takes it while --keep names it.';
  if (obstacle) return `No migration takes it (${obstacle}): ${guardNamed(obstacle).reason}.`;
  if (rule) return `A plain migration keeps it, by the guard "${rule}": ${guardNamed(rule).reason}.`;
  if (name === 'kept') return 'An earlier run kept it.';
  const through = blockers.find(({ subresource }) => subresource)?.subresource;
  if (!fix && through)
    return `It was set through the ${through} subresource, which a plain migration leaves alone.`;
  return !fix && name !== 'skipped' && blockers.length > 0 ? 'No flag would take it safely.' : '';
}

function takeoverOf({ class: name, blockers }: Answer, { target }: ObjectReport): string {
  const takeover = deployerNamed(target)?.takeover;
  const taken = blockers.find(
    (owner) => !owner.subresource && takeover?.takes({ ...owner, fields: EMPTY }, []),
  );
  return takeover && taken && name !== 'skipped'
    ? `${takeover.by} takes over ${taken.manager} by itself, with no guards, the next time it reconciles this object without error.`
    : '';
}

/** What comes before the command. `takenFrom` are the active managers that it treats as stale. */
export function leadIn(
  { declared, path }: Answer,
  { changes, checked }: Fix,
  takenFrom: string[],
  nextApply: string,
): string {
  const isChanged = changes.some((change) => startsWith(change, path) || startsWith(path, change));
  let aim = `have ${nextApply} delete it`;
  if (declared) aim = 'make a deletion from the manifest work';
  else if (checked === 'server' && !isChanged) aim = 'release it (it is a default, so the value will stay)';
  return takenFrom.length > 0
    ? `If ${takenFrom.join(' and ')} no longer writes to this object, ${aim} with:`
    : `To ${aim}, run:`;
}

/** What else the command brings about. */
export function consequencesOf(
  { path, declared }: Answer,
  { changes, checked, rollout, remaining }: Fix,
  nextApply: string,
): string[] {
  const others = changes.filter((change) => declared || !startsWith(change, path)).map(formatPath);
  return [
    others.length > 0 &&
      `That migrates the whole object, so ${nextApply} also deletes or resets ${someOf(others, 5)}.`,
    rollout === true && 'Its pods will restart.',
    remaining.length > 0 && `What ${remaining.join(' and ')} put there will stay.`,
    checked === 'local' && 'No server has checked this, and a guard may yet hold the field back.',
    'The command shows its forecast and asks before it writes.',
  ].filter((sentence) => sentence !== false);
}
