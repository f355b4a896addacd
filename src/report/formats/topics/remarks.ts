import { count, number } from '../../../model/text/words.js';
import { TAKES_OVER_EDITS } from '../../describe.js';
import { WHOLE_OBJECT, type ObjectReport, type Report } from '../../model.js';
import { changesOf, isBlocked, isWritten, staysBlocked, takeoversOf } from '../../totals.js';
import { describeRelabel, type Names } from '../words.js';
import { counted, sizeOf } from './changes.js';
import { describeHeld } from './failures.js';
import { appOf, findingsOf, type Topic } from './topic.js';

// What remains to be said once the failures and the deletions have been.

export function skippedTopic(objects: readonly ObjectReport[], unlisted = 0): Topic {
  const skipped = objects.filter(({ status, leftBehind }) => status === 'skipped' && !leftBehind);
  return {
    title: `Skipped (${number(skipped.length)})`,
    note: unlisted > 0 ? `Besides ${number(unlisted)} with no stale manager, which --all lists.` : undefined,
    labels: { group: 'Why' },
    findings: findingsOf(skipped, ({ reason, hint }) => [
      { group: [reason, hint].filter(Boolean).join(': ') },
    ]),
    weight: 'minor',
  };
}

/** The hints that no other topic has. */
export function hintTopic({ command, objects }: Report): Topic {
  const others = objects.filter(
    (object) =>
      !['skipped', 'failed', 'different'].includes(object.status) &&
      !isBlocked(object) &&
      !object.leftBehind &&
      !object.staleCrd &&
      !object.known &&
      !object.standing &&
      !(
        object.listedBy &&
        (command !== 'diff' || object.differences?.some(({ path }) => path === WHOLE_OBJECT))
      ) &&
      !object.apply?.hazard,
  );
  const findings = findingsOf(others, ({ status, reason, hint, command }) => {
    const text = [reason, hint].filter(Boolean).join(' ');
    return text || status === 'pending' ? [{ text: text || undefined, command }] : [];
  });
  const title = command === 'verify' ? 'Not verified yet' : 'To look at';
  return { title: `${title} (${number(sizeOf(findings))})`, labels: { text: 'What to do' }, findings };
}

export function heldTopic(objects: readonly ObjectReport[]): Topic {
  const findings = findingsOf(
    objects.filter((object) => !isBlocked(object)),
    ({ apply }) => apply?.held?.map((field) => ({ path: field.path, text: describeHeld(field) })) ?? [],
  );
  return { title: counted('Held', findings), labels: { text: 'Why' }, findings, weight: 'minor' };
}

export function relabelTopic(objects: readonly ObjectReport[]): Topic {
  const findings = findingsOf(objects.filter(isWritten), ({ relabels = [] }) =>
    relabels.map((relabel) => ({ text: describeRelabel(relabel) })),
  );
  return { title: 'API versions to relabel', labels: { text: 'Change' }, findings, weight: 'minor' };
}

/** The apps whose next apply will change a value. An object that only changes owner has nothing to prune. */
export function pruneTopic({ objects, preview, command }: Report, names: Names): Topic {
  const waiting = objects.filter(
    (object) =>
      object.status === 'pending' ||
      (isWritten(object) && !object.forecast?.now && changesOf(object).length > 0),
  );
  const failing = new Set(objects.filter(staysBlocked).map((object) => appOf(object, names)));
  const findings = findingsOf(waiting, (object) => {
    const { app } = object;
    return app && !failing.has(appOf(object, names))
      ? [{ text: `${appOf(object, names) ?? ''} prunes ${app.prune}`, command: app.reconcile }]
      : [];
  });
  const lead = preview && command === 'migrate' ? 'To hasten it, after the real run:' : 'To do it now:';
  return {
    title: 'When the prune comes',
    labels: { text: 'App' },
    findings: findings.map(({ text = '', command, objects = [] }) => ({
      text: `${text} (fields of ${count(objects.length, 'object')}). ${lead}`,
      command,
    })),
    weight: 'minor',
  };
}

/** Each warning once, and none about an object that is left for later. `shown` is a report that was printed before. */
export function warningTopic(report: Report, shown?: Report): Topic {
  const ofObjects = (objects: ObjectReport[]) => objects.filter(({ deferred }) => !deferred);
  const old = new Set(shown && [shown, ...ofObjects(shown.objects)].flatMap(({ warnings = [] }) => warnings));
  const general = new Set(report.warnings.filter((warning) => !old.has(warning)));
  const particular = findingsOf(ofObjects(report.objects), (object) => {
    const hasOwnTopic = (text: string) => text.endsWith(TAKES_OVER_EDITS) && takeoversOf(object).length > 0;
    const fresh = object.warnings?.filter(
      (text) => !old.has(text) && !general.has(text) && !hasOwnTopic(text),
    );
    return fresh?.map((text) => ({ text })) ?? [];
  });
  const findings = [...[...general].map((text) => ({ text })), ...particular];
  return { title: 'Warnings', labels: { text: 'Warning' }, findings, weight: 'failure' };
}
