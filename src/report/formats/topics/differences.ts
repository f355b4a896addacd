import { groupBy } from '../../../model/group.js';
import type { Json } from '../../../model/json/value.js';
import { count, number } from '../../../model/text/words.js';
import { WHOLE_OBJECT, type DifferenceReport, type ObjectReport } from '../../model.js';
import { driftOf, foldTest, listedDriftOf } from '../../totals.js';
import { describeDifference } from '../differences.js';
import { inline, shortPair } from '../long-values.js';
import { shortValue, type Names } from '../words.js';
import { counted, sizeOf } from './changes.js';
import { appOf, findingsOf, type Topic } from './topic.js';

/** The differences that need attention. The table has them as diffs instead. */
export function differenceTopics(objects: readonly ObjectReport[], names: Names): [Topic, Topic] {
  const isFolded = foldTest(objects);
  return [
    { ...differenceTopic('Differences', objects, (each) => !isFolded(each), names), weight: 'main' },
    {
      ...differenceTopic('Changes in the manifests', objects, isFolded, names),
      weight: 'minor',
      isAside: true,
    },
  ];
}

function differenceTopic(
  title: string,
  objects: readonly ObjectReport[],
  test: (difference: DifferenceReport) => boolean,
  names: Names,
): Topic {
  const findings = findingsOf(objects, (object) =>
    listedDriftOf(object)
      .filter((each) => isShownAsDiff(each) && test(each))
      .map((difference) => ({
        group: appOf(object, names),
        risk: difference.risk,
        path: difference.path === WHOLE_OBJECT ? undefined : difference.path,
        value: describeValues(difference),
        text: describeDifference(difference),
      })),
  );
  const labels = { group: 'App', text: 'Difference' };
  return { title: `${title} (${number(sizeOf(findings))})`, labels, findings };
}

/** What `fix` cannot put right itself, since it only ever removes. */
export function leftToDeployTopic(objects: readonly ObjectReport[]): Topic {
  const findings = findingsOf(objects, ({ leftToDeploy = [] }) =>
    leftToDeploy.map((difference) => ({
      group: describeDifference(difference),
      risk: difference.risk,
      path: difference.path,
      value: describeValues(difference),
    })),
  );
  const title = counted('Changed, and left to the next deploy', findings);
  return { title, labels: { group: 'Difference' }, findings, weight: 'main' };
}

function describeValues({ live, wanted }: DifferenceReport): string | undefined {
  if (wanted === undefined) return live === undefined ? undefined : shortValue(live);
  if (live === undefined) return `wanted: ${shortValue(wanted)}`;
  return shortPair(live, wanted).join('; wanted: ');
}

/** The config that accepts what a manager of unknown name writes. Many programs share a name, so it is for those objects' kind. */
export function unknownManagerTopic(objects: readonly ObjectReport[]): Topic {
  const writes = objects.flatMap((object) =>
    [...driftOf(object), ...object.fields.filter((field) => field.class === 'foreign' && !field.displaced)]
      .flatMap(({ by, manager }) => (by === 'unknown' && manager) || [])
      .map((name) => ({ name, kind: object.kind, namespace: object.namespace })),
  );
  const items = Array.from(groupBy(writes, ({ name, kind }) => `${name} ${kind}`).values(), (alike) => {
    const [only, other] = new Set(alike.map(({ namespace }) => namespace));
    const { name, kind } = alike[0] ?? {};
    return inline({ name, kind, ...(only && !other && { namespace: only }) } as Json);
  }).sort();
  const text = `If ${items.length === 1 ? 'it is' : 'they are'} meant to write there, add this to the config file:`;
  const findings = items.length > 0 ? [{ text, command: `managers: { live: [${items.join(', ')}] }` }] : [];
  return { title: 'Unknown managers', labels: { text: 'To accept' }, findings, weight: 'failure' };
}

/** An object that is live, and contested or left behind, has a topic of its own. */
export const isShownAsDiff = ({ path, kind }: DifferenceReport): boolean =>
  path !== WHOLE_OBJECT || kind === 'missing';

/** What one pair of deployers contests, or one deployer has left behind, is told once. */
export function wholeObjectTopics(objects: readonly ObjectReport[]): Topic[] {
  const topic = (
    title: string,
    test: (finding: DifferenceReport) => boolean,
    weight: Topic['weight'],
  ): Topic => {
    const findings = findingsOf(objects, ({ differences = [], hint, command }) =>
      differences
        .filter((each) => !isShownAsDiff(each) && !each.known && test(each))
        .map(({ kind, risk }) =>
          kind === 'contested'
            ? { details: [{ text: hint ?? '' }], command }
            : { group: hint, risk, command },
        ),
    );
    return {
      title: `${title} (${count(sizeOf(findings), 'object')})`,
      labels: { group: 'Why', text: 'Way out' },
      findings,
      weight,
    };
  };
  return [
    topic('Contested', ({ kind, attention }) => kind === 'contested' && attention, 'failure'),
    topic('Left behind', ({ kind, by }) => kind === 'extra' && by === 'former-deployer', 'main'),
    topic('Dropped from the manifests', ({ kind, by }) => kind === 'extra' && by === 'deployer', 'main'),
    topic('Left behind, and kept on purpose', ({ kind, by }) => kind === 'extra' && by === 'kept', 'minor'),
  ];
}
