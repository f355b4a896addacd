import { appTitle } from '../../../deployers/index.js';
import { count } from '../../../model/text/words.js';
import type { ChangeReport, ObjectReport, Report } from '../../model.js';
import { isBlocked, isWritten, leftoversOf, timingOf } from '../../totals.js';
import { diffLines } from '../diff.js';
import type { DiffLine } from '../long-values.js';
import { changeParts, controllerTopic, manifestTopic } from '../topics/changes.js';
import { leftToDeployTopic } from '../topics/differences.js';
import { blockage } from '../topics/failures.js';
import { foreignTopic, leftAloneTopic, notInGitTopic } from '../topics/not-in-git.js';
import { describeHandover, describeRelabel, UNCHECKED } from '../words.js';
import { blocksByApp, NAMES_SHOWN } from './blocks.js';
import type { Page } from './page.js';
import { findingLines, topicBlock } from './topics.js';

const SIGN_STYLES = { '-': 'red', '+': 'green', ' ': undefined } as const;

/** One value, such as a whole file, takes no more lines than this. */
const LONGEST_PART = 16;

export function* diffBlocks(page: Page, report: Report): Iterable<string[]> {
  for (const { title, changesIn } of changeParts(report)) {
    const changing = report.objects.filter((object) => isWritten(object) && changesIn(object).length > 0);
    yield* blocksByApp(page, changing, {
      itemsOf: changesIn,
      noun: 'value',
      likenessOf: (object) => [
        [describeHandover(object), object.forecast?.rollout, object.forecast?.checked],
        changesIn(object).map(({ path, from, to, risk }) => ({ path, from, to, risk })),
      ],
      block: (first, alike) =>
        forecastBlock(page, alike, changesIn(first), report.command === 'undo' ? '' : undefined),
      heading: (app) => (app ? `${title}: ${app}` : title),
    });
  }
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
  // A file may be cut short. Each part of a list or a map is a thing of its own that will go.
  for (const change of changes)
    yield* diffRows(page, diffLines(change, page.wide), page.wide || typeof change.from === 'object');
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

/** The lines of one value. */
export function* diffRows(page: Page, lines: DiffLine[], showsAll = page.wide): Iterable<string> {
  const shown = showsAll || lines.length <= LONGEST_PART + 1 ? lines : lines.slice(0, LONGEST_PART);
  for (const { sign, text } of shown)
    yield page.line(`${sign} ${text}`, { indent: 4, style: SIGN_STYLES[sign] });
  const more = lines.length - shown.length;
  if (more > 0)
    yield page.line(`... (${count(more, 'more line')}, which -o wide shows)`, { indent: 8, style: 'dim' });
}
