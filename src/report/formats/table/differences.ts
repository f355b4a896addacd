import { groupBy } from '../../../model/group.js';
import { stringifyJson } from '../../../model/json/text.js';
import { count } from '../../../model/text/words.js';
import type { DifferenceReport, ObjectReport, Report } from '../../model.js';
import { byRisk, driftOf } from '../../totals.js';
import { describeDifference, LEGEND, passagesOf } from '../differences.js';
import { appOf } from '../topics/topic.js';
import { riskTally } from '../words.js';
import { DIFF_ROOM, diffRow, NAMES_SHOWN } from './forecast.js';
import type { Page } from './page.js';
import { heightOf } from './topics.js';

/** One value, such as a whole file, takes no more lines than this. */
const LONGEST_PART = 16;

/** The differences of each object, the riskiest first and under its app. Objects that differ alike share a block. */
export function* differenceBlocks(page: Page, { objects }: Report): Iterable<string[]> {
  const shownOf = (object: ObjectReport) => [
    ...driftOf(object),
    ...(page.wide ? (object.differences ?? []).filter(({ attention }) => !attention) : []),
  ];
  const likenessOf = (object: ObjectReport) =>
    stringifyJson([
      appOf(object, page.names),
      shownOf(object).map((each) => [each.path, each.live, each.wanted, each.risk, describeDifference(each)]),
    ]);
  const differing = byRisk(
    objects.filter((object) => shownOf(object).length > 0),
    (object) => driftOf(object)[0]?.risk,
  );

  const blocks: { app?: string; lines: string[] }[] = [];
  const rest: ObjectReport[][] = [];
  let room = page.wide ? Infinity : DIFF_ROOM;
  for (const alike of groupBy(differing, (object) => (page.wide ? object : likenessOf(object))).values()) {
    const [first] = alike;
    if (first && room > 0) {
      const lines = [...block(page, alike, shownOf(first))];
      blocks.push({ app: appOf(first, page.names), lines });
      room -= heightOf(lines);
    } else rest.push(alike);
  }

  for (const [app, members] of groupBy(blocks, (each) => each.app)) {
    const title = `Differences${app ? ` in ${app}` : ''} (${LEGEND})`;
    yield [page.heading(title), ...members.flatMap(({ lines }) => lines)];
  }
  if (rest.length === 0) return;
  const unshown = rest.flat().flatMap(driftOf);
  const more = `${count(unshown.length, 'more difference')} in ${count(rest.flat().length, 'object')}`;
  yield [page.prose(`And ${more} (${riskTally(unshown)}), which -o wide lists.`, { style: 'yellow' })];
}

function* block(page: Page, objects: ObjectReport[], differences: DifferenceReport[]): Iterable<string> {
  const risks = [...new Set(differences.filter(({ attention }) => attention).map(({ risk }) => risk))].join(
    ', ',
  );
  yield page.item(`${page.names.some(objects, NAMES_SHOWN)}${risks && ` (${risks})`}`, 'bold');
  for (const { caption, attention, parts } of passagesOf(differences)) {
    yield page.prose(caption, { indent: 4, hang: 2, style: attention ? 'cyan' : 'dim' });
    for (const lines of parts) {
      const shown = page.wide || lines.length <= LONGEST_PART + 1 ? lines : lines.slice(0, LONGEST_PART);
      for (const line of shown) yield diffRow(page, line);
      const more = lines.length - shown.length;
      if (more > 0)
        yield page.line(`... (${count(more, 'more line')}, which -o wide shows)`, {
          indent: 8,
          style: 'dim',
        });
    }
  }
}
