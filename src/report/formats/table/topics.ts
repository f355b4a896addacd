import { RISKS, type Risk } from '../../../guards/index.js';
import { groupBy } from '../../../model/group.js';
import { weaklyMemoized } from '../../../model/memo.js';
import { number } from '../../../model/text/words.js';
import { sizeOf } from '../topics/changes.js';
import { isCaution, type Finding, type Topic } from '../topics/topic.js';
import { tally } from '../words.js';
import type { Page, Style } from './page.js';

const RISK_STYLES: Partial<Record<Risk, Style>> = { security: 'red', data: 'red', traffic: 'yellow' };
const RISK_WIDTH = Math.max(...RISKS.map(({ length }) => length));

/** How much of the room each kind of topic gets, beside the others. */
const SHARES = { failure: 3, main: 4, minor: 1 };
const FAILURES_ALWAYS_SHOWN = 3;

export const heightOf = (chunks: readonly string[]): number =>
  chunks.reduce((sum, chunk) => sum + chunk.split('\n').length - 1, 0);

/** By risk. Remembered, since fitting lays a topic out many times. */
const sizesOf = weaklyMemoized(({ findings }: Topic) =>
  Array.from(
    groupBy(findings, ({ risk }) => risk),
    ([risk, some]) => [risk, sizeOf(some)] as const,
  ),
);

/** The first `shown` findings under their groups, and how many more there are. */
export function topicBlock(page: Page, topic: Topic, shown = Infinity): string[] {
  const { title, note, findings, weight } = topic;
  if (findings.length === 0) return [];
  const style = isCaution(topic) ? 'yellow' : weight === 'failure' ? 'red' : 'bold';
  if (shown === 0) return [page.heading(`${title}; see -o wide`, style)];
  const groups = groupBy(findings.slice(0, shown), ({ group }) => group);
  const rest = new Map(sizesOf(topic));
  for (const finding of findings.slice(0, shown))
    rest.set(finding.risk, (rest.get(finding.risk) ?? 0) - sizeOf([finding]));
  const more = [...rest.values()].reduce((sum, size) => sum + size, 0);
  const risks = tally(RISKS.map((risk) => [risk, rest.get(risk) ?? 0]));
  return [
    page.heading(title, style),
    ...(note ? [page.item(note, 'dim')] : []),
    ...[...groups].flatMap(([group, members]) => {
      const heading = group ?? (groups.size > 1 ? 'In no known app' : undefined);
      const lines = members.flatMap((finding) => findingLines(page, finding, heading ? 4 : 2));
      return heading ? [page.item(heading, 'cyan'), ...lines] : lines;
    }),
    ...(more > 0
      ? [page.item(`and ${number(more)} more${risks && ` (${risks})`}, which -o wide lists`, 'dim')]
      : []),
  ];
}

export function findingLines(page: Page, finding: Finding, indent: number): string[] {
  const { risk, objects, path, value, text, command } = finding;
  const details = [...(finding.details ?? []), ...((page.wide && finding.wideDetails) || [])];
  const field =
    path &&
    [value === undefined ? path : `${path} = ${value}`, text && `(${text})`].filter(Boolean).join(' ');
  const which = objects && page.names.some(objects, page.wide ? Infinity : path ? 1 : 3);
  const line = [risk?.padEnd(RISK_WIDTH), [which, field ?? text].filter(Boolean).join(': ')]
    .filter(Boolean)
    .join('  ');
  return [
    page.prose(line, { indent, hang: 4, style: risk && RISK_STYLES[risk] }),
    ...details.map(({ path, text, code }) =>
      code === undefined
        ? page.prose(path ? `${path} ${text}` : text, { indent: indent + 2, hang: 2 })
        : page.line(`${text} ${code}`, { indent: indent + 2 }),
    ),
    ...(command
      ? [page.line(command, { indent: indent + (details.length > 0 ? 4 : 2), style: 'cyan' })]
      : []),
  ];
}

/**
 * The topics in `room` lines, a blank one after each included. The one that has had the least goes next, so that a
 * long one cannot crowd out the others, and the first few failures are shown whatever the room.
 */
export function fitTopics(page: Page, topics: Topic[], room: number): Map<Topic, string[]> {
  if (page.wide || room === Infinity) return new Map(topics.map((topic) => [topic, topicBlock(page, topic)]));
  const shares = topics.map((topic) => {
    const shown = topic.weight === 'failure' ? FAILURES_ALWAYS_SHOWN : 0;
    return { topic, shown, block: topicBlock(page, topic, shown) };
  });
  let left = room - heightOf(shares.flatMap(({ block }) => [...block, '\n']));
  const had = ({ topic, block }: (typeof shares)[number]) =>
    heightOf(block) / SHARES[topic.weight ?? 'minor'];
  const open = new Set(shares);
  while (open.size > 0) {
    const next = [...open].reduce((least, other) => (had(other) < had(least) ? other : least));
    const block = topicBlock(page, next.topic, next.shown + 1);
    const cost = heightOf(block) - heightOf(next.block);
    if (next.shown >= next.topic.findings.length || cost > left) {
      open.delete(next);
      continue;
    }
    left -= cost;
    Object.assign(next, { shown: next.shown + 1, block });
  }
  return new Map(shares.map(({ topic, block }) => [topic, block]));
}
