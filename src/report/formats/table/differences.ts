import type { DifferenceReport, ObjectReport, Report } from '../../model.js';
import { driftOf, foldTest, listedDriftOf } from '../../totals.js';
import { describeDifference, LEGEND, passagesOf } from '../differences.js';
import { isShownAsDiff } from '../topics/differences.js';
import { blocksByApp, NAMES_SHOWN } from './blocks.js';
import { diffRows } from './forecast.js';
import type { Page } from './page.js';

export function differenceBlocks(page: Page, { objects }: Report): Iterable<string[]> {
  const isFolded = foldTest(objects);
  const driftShown = (object: ObjectReport) =>
    (page.wide ? driftOf(object) : listedDriftOf(object).filter((each) => !isFolded(each))).filter(
      isShownAsDiff,
    );
  const shownOf = (object: ObjectReport) => [
    ...driftShown(object),
    ...(page.wide ? (object.differences ?? []).filter((each) => !each.attention && isShownAsDiff(each)) : []),
  ];
  const differing = objects.filter((object) => shownOf(object).length > 0);
  const blocks = blocksByApp(page, differing, {
    itemsOf: driftShown,
    noun: 'difference',
    likenessOf: (object) =>
      shownOf(object).map((each) => [each.path, each.live, each.wanted, each.risk, describeDifference(each)]),
    block: (first, alike) => block(page, alike, shownOf(first)),
    heading: (app) => `Differences${app ? ` in ${app}` : ''} (${LEGEND})`,
  });
  // With no blank line between apps, the drift of a whole cluster fits on a screen.
  return [[...blocks].flat()];
}

function* block(page: Page, objects: ObjectReport[], differences: DifferenceReport[]): Iterable<string> {
  const risks = [...new Set(differences.filter(({ attention }) => attention).map(({ risk }) => risk))].join(
    ', ',
  );
  yield page.item(`${page.names.some(objects, NAMES_SHOWN)}${risks && ` (${risks})`}`, 'bold');
  for (const { caption, attention, parts } of passagesOf(differences, page.wide)) {
    yield page.prose(caption, { indent: 4, hang: 2, style: attention ? 'cyan' : 'dim' });
    for (const lines of parts) yield* diffRows(page, lines);
  }
}
