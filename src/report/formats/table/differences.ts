import { count } from '../../../model/text/words.js';
import type { DifferenceReport, ObjectReport, Report } from '../../model.js';
import { driftOf } from '../../totals.js';
import { describeDifference, LEGEND, passagesOf } from '../differences.js';
import { isShownAsDiff } from '../topics/differences.js';
import { blocksByApp, NAMES_SHOWN } from './blocks.js';
import { diffRow } from './forecast.js';
import type { Page } from './page.js';

/** One value, such as a whole file, takes no more lines than this. */
const LONGEST_PART = 16;

export function differenceBlocks(page: Page, { objects }: Report): Iterable<string[]> {
  const shownOf = (object: ObjectReport) =>
    [
      // A stale CRD differs in hundreds of lines, and has a topic of its own.
      ...driftOf(object).filter(
        ({ by }) => page.wide || !object.staleCrd || (by !== 'deployer' && by !== 'nobody'),
      ),
      ...(page.wide ? (object.differences ?? []).filter(({ attention }) => !attention) : []),
    ].filter(isShownAsDiff);
  const differing = objects.filter((object) => shownOf(object).length > 0);
  return blocksByApp(page, differing, {
    itemsOf: driftOf,
    noun: 'difference',
    likenessOf: (object) =>
      shownOf(object).map((each) => [each.path, each.live, each.wanted, each.risk, describeDifference(each)]),
    block: (first, alike) => block(page, alike, shownOf(first)),
    heading: (app) => `Differences${app ? ` in ${app}` : ''} (${LEGEND})`,
  });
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
