import { appTitle } from '../../../deployers/index.js';
import { groupBy } from '../../../model/group.js';
import { stringifyJson } from '../../../model/json/text.js';
import { count } from '../../../model/text/words.js';
import type { ChangeReport, ObjectReport, Report } from '../../model.js';
import { byRisk, isBlocked, isWritten, leftoversOf, timingOf } from '../../totals.js';
import { diffLines } from '../diff.js';
import type { DiffLine } from '../long-values.js';
import { changeParts, controllerTopic, manifestTopic } from '../topics/changes.js';
import { leftToDeployTopic } from '../topics/differences.js';
import { blockage } from '../topics/failures.js';
import { foreignTopic, leftAloneTopic, notInGitTopic } from '../topics/not-in-git.js';
import { appOf } from '../topics/topic.js';
import { describeHandover, describeRelabel, riskTally, UNCHECKED, type Names } from '../words.js';
import type { Page } from './page.js';
import { findingLines, heightOf, topicBlock } from './topics.js';

const SIGN_STYLES = { '-': 'red', '+': 'green', ' ': undefined } as const;

/** On a terminal, a value this long (a whole configuration file, say) would push the rest off the screen. */
const LONGEST_LINE = 600;
/** Once the diffs have taken this many lines, the less risky objects are only counted. */
export const DIFF_ROOM = 200;
export const NAMES_SHOWN = 5;

/** The diff of each object that changes, the riskiest first and under its app. */
export function* diffBlocks(page: Page, report: Report): Iterable<string[]> {
  for (const { title, changesIn } of changeParts(report)) {
    const changing = report.objects.filter((object) => isWritten(object) && changesIn(object).length > 0);
    const alike = groupBy(
      byRisk(changing, (object) => changesIn(object)[0]?.risk),
      (object) => (page.wide ? object : likenessOf(object, changesIn(object), page.names)),
    );
    const blocks: { app?: string; lines: string[] }[] = [];
    const rest: ObjectReport[] = [];
    let room = page.wide ? Infinity : DIFF_ROOM;
    for (const objects of alike.values()) {
      const [first] = objects;
      if (first && room > 0) {
        const lines = [
          ...forecastBlock(page, objects, changesIn(first), report.command === 'undo' ? '' : undefined),
        ];
        const app = appOf(first, page.names);
        room -= heightOf(lines) + (app === blocks.at(-1)?.app ? 0 : 2);
        blocks.push({ app, lines });
      } else for (const object of objects) rest.push(object);
    }
    for (const [app, members] of groupBy(blocks, ({ app }) => app)) {
      yield [page.heading(app ? `${title}: ${app}` : title), ...members.flatMap(({ lines }) => lines)];
    }
    if (rest.length === 0) continue;
    const changes = rest.flatMap(changesIn);
    const more = `${count(changes.length, 'more value')} in ${count(rest.length, 'object')} (${riskTally(changes)})`;
    yield [page.prose(`And ${more}, which -o wide lists.`, { style: 'yellow' })];
  }
}

/** Equal for objects of one app whose blocks would differ only in their names. */
function likenessOf(object: ObjectReport, changes: ChangeReport[], names: Names): string {
  const { rollout, checked } = object.forecast ?? {};
  return stringifyJson([
    appOf(object, names),
    describeHandover(object),
    rollout,
    checked,
    changes.map(({ path, from, to, risk }) => ({ path, from, to, risk })),
  ]);
}

/** A heading and a diff, for one object or for several that change alike. */
export function* forecastBlock(
  page: Page,
  objects: ObjectReport[],
  changes: ChangeReport[],
  caption?: string,
): Iterable<string> {
  const [object] = objects;
  if (!object) return;
  const risks = [...new Set(changes.map(({ risk }) => risk))].join(', ');
  yield page.item(`${page.names.some(objects, NAMES_SHOWN)}${risks && ` (${risks})`}`, 'bold');
  caption ??= describeHandover(object);
  if (caption) yield page.prose(caption, { indent: 4, style: 'dim' });
  for (const change of changes) {
    for (const line of diffLines(change)) yield diffRow(page, line);
  }
  const alert = (text: string) => page.prose(`! ${text}`, { indent: 4, hang: 2, style: 'yellow' });
  if (object.forecast?.rollout && !changes[0]?.bookkeeping) yield alert('its pods restart');
  if (object.forecast?.checked === 'local') yield alert(UNCHECKED);
}

/** All there is to know before deciding on one object. */
export function* objectDetail(page: Page, object: ObjectReport): Iterable<string> {
  const { status, app, forecast, relabels = [], warnings = [], hint } = object;
  const changes = leftoversOf(object);
  yield* forecastBlock(page, [object], changes);
  const notes = [
    status === 'fixable' && changes.length === 0 && 'Only the owner changes.',
    changes.length > 0 &&
      (forecast?.now ? 'These values are deleted now.' : !app && `These values go ${timingOf(object)}.`),
    ...relabels.map((relabel) => `Relabel: ${describeRelabel(relabel)}.`),
    app && !forecast?.now && `${appTitle(app)} prunes ${app.prune}.`,
    !isBlocked(object) && hint,
    ...warnings.map((warning) => `Warning: ${warning}`),
  ];
  for (const note of notes) if (note) yield page.prose(note, { indent: 4, hang: 2 });
  if (isBlocked(object)) yield* findingLines(page, { ...blockage(object, false), objects: undefined }, 4);
  const topics = [
    controllerTopic([object], page.names),
    leftToDeployTopic([object]),
    manifestTopic([object], page.names),
    foreignTopic([object]),
    leftAloneTopic([object]),
    notInGitTopic([object]),
  ];
  for (const topic of topics) {
    yield* topicBlock(page, { ...topic, findings: topic.findings.map(({ objects, ...finding }) => finding) });
  }
}

export function diffRow(page: Page, { sign, text }: DiffLine): string {
  const cut = !page.wide && page.columns !== Infinity && text.length > LONGEST_LINE;
  const rest = `... (${count(text.length - LONGEST_LINE, 'more character')}, which -o wide shows)`;
  const shown = cut ? text.slice(0, LONGEST_LINE) + rest : text;
  return page.line(`${sign} ${shown}`, { indent: 4, style: SIGN_STYLES[sign] });
}
