// What a deploy takes away: whole objects, and hand edits.
import { groupBy } from '../../../model/group.js';
import { count, number, someOf } from '../../../model/text/words.js';
import type { DifferenceReport, ObjectReport } from '../../model.js';
import { needsAllowing } from '../../totals.js';
import { describeOrigin } from '../differences.js';
import { shortPair } from '../long-values.js';
import { shortValue } from '../words.js';
import { counted, sizeOf } from './changes.js';
import { findingsOf, type Topic } from './topic.js';

/** The deletions, those that need consent first. Each object has a line of its own, however many there are. */
export function deletionTopics(objects: readonly ObjectReport[]): Topic[] {
  const going = objects.filter(({ apply }) => apply?.verdict === 'deletes' || apply?.hazard);
  const abandoned = objects.filter(({ apply }) => apply?.verdict === 'abandons');
  const topic = (title: string, some: ObjectReport[], weight: Topic['weight']): Topic => {
    const hasCauses = some.some(({ apply }) => apply?.because);
    // Objects that one command keeps have it once, after the last of them.
    const lastWith = new Map(some.map((object) => [object.command, object]));
    const findings = some.map((object) => ({
      objects: [object],
      group: hasCauses ? causeOf(object) : undefined,
      ...(object.command && lastWith.get(object.command) !== object
        ? { text: object.apply?.hazard }
        : { text: describeHazard(object), command: object.command }),
    }));
    // What goes by itself comes before what it takes along.
    findings.sort((a, b) => Number(b.group === DIRECTLY) - Number(a.group === DIRECTLY));
    return {
      title: `${title} (${count(some.length, 'object')})`,
      labels: { group: 'Cause', text: 'Hazard' },
      findings,
      weight,
    };
  };
  return [
    topic('Will be deleted, and needs --allow-delete', going.filter(needsAllowing), 'failure'),
    topic(
      'Will be deleted',
      going.filter((object) => !needsAllowing(object)),
      'main',
    ),
    {
      title: `Will stay live, and leave this deployer (${count(abandoned.length, 'object')})`,
      labels: { group: 'Why' },
      findings: abandoned.map((object) => ({ objects: [object], group: object.hint })),
      weight: 'main',
    },
  ];
}

const DIRECTLY = 'By its deployer';

const causeOf = ({ apply }: ObjectReport) => (apply?.because ? `Along with ${apply.because}` : DIRECTLY);

/** `data: Its data may be lost for good.` */
function describeHazard({ apply, hint }: ObjectReport): string | undefined {
  return apply?.hazard && `${apply.hazard}${apply.allowed ? ', allowed' : ''}: ${hint ?? ''}`;
}

export function overwriteTopic(objects: readonly ObjectReport[]): Topic {
  const findings = findingsOf(objects, ({ apply }) =>
    (apply?.overwritten ?? []).map((edit) => ({
      risk: edit.risk,
      path: edit.path,
      value: describeOverwrite(edit),
      text: describeOrigin(edit),
    })),
  );
  return {
    title: counted('Hand edits that the deploy overwrites', findings),
    labels: { text: 'Edit' },
    findings,
    weight: 'main',
  };
}

export function describeOverwrite({ live, wanted }: Pick<DifferenceReport, 'live' | 'wanted'>): string {
  if (wanted === undefined) return `${shortValue(live)} -> (deleted)`;
  return live === undefined ? `(none) -> ${shortValue(wanted)}` : shortPair(live, wanted).join(' -> ');
}

export function volatileTopic(objects: readonly ObjectReport[]): Topic {
  const findings = findingsOf(objects, ({ apply }) => {
    const { paths = [], rollout } = apply?.volatile ?? {};
    return paths.length > 0
      ? [
          {
            group: rollout ? 'And their pods restart' : 'And no pod restarts for that',
            text: someOf(paths, 2),
          },
        ]
      : [];
  });
  return {
    title: `Changed by every deploy (${count(sizeOf(findings), 'object')})`,
    note: 'The chart draws these values anew on each render.',
    labels: { group: 'Pods', text: 'Fields' },
    findings,
    weight: 'main',
  };
}

export function staleCrdTopic(objects: readonly ObjectReport[]): Topic {
  const stale = objects.filter(({ staleCrd }) => staleCrd);
  const findings = [...groupBy(stale, ({ hint, command }) => `${hint ?? ''} ${command ?? ''}`).values()].map(
    (alike) => ({
      text: someOf(alike, 3, ({ name }) => name),
      details: [{ text: alike[0]?.hint ?? '' }],
      command: alike[0]?.command,
    }),
  );
  return {
    title: `Stale or missing CRDs (${number(stale.length)})`,
    note: `Helm never upgrades a chart's crds/.${stale.some(({ differences }) => differences) ? ' -o wide shows how they differ.' : ''}`,
    labels: { text: 'CRDs' },
    findings,
    weight: 'main',
  };
}
