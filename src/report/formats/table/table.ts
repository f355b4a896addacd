import { HIDDEN } from '../../../model/object/redact.js';
import { count } from '../../../model/text/words.js';
import type { Report } from '../../model.js';
import { changesOf, isWritten } from '../../totals.js';
import { noticeOf, summarySentence, totalLines } from '../answer.js';
import { breakdowns, type Subtotal } from '../breakdowns.js';
import { inventoryTables, type InventoryTable } from '../inventory.js';
import type { Topic } from '../topics/topic.js';
import { topicsOf } from '../topics/topics.js';
import { describeRunName } from '../words.js';
import { differenceBlocks } from './differences.js';
import { diffBlocks, forecastBlock } from './forecast.js';
import { grid } from './grid.js';
import { objectRows } from './objects.js';
import { paragraphs, type Page } from './page.js';
import { fitTopics, heightOf, topicBlock } from './topics.js';

/** The lines that a report may take. A migration of several objects has its diffs on top of that. */
const ROOM = 60;
const CANARY_ROOM = 40;

/** The answer, then what is failing, then what goes. `isAsking`: an outcome will follow, and have the last topics. */
export function* renderTable(page: Page, report: Report, isAsking = false): Iterable<string> {
  const { command, objects } = report;
  const { first, then, last } = topicsOf(report, page.names);
  if (isAsking) last.length = 0;
  const head = answerBlock(page, report);
  const diffs =
    command === 'migrate' || command === 'undo'
      ? [...diffBlocks(page, report)]
      : [...differenceBlocks(page, report)];
  const tail = closingBlocks(page, report);

  const isCanary =
    command === 'migrate' &&
    objects.filter(isWritten).length === 1 &&
    objects.some(({ deferred }) => deferred);
  const taken = heightOf(
    [head, ...tail, ...(isCanary ? diffs : [])].flatMap((block) =>
      block.length > 0 ? [...block, '\n'] : [],
    ),
  );
  // All that `check` has to say is what it was asked.
  const room = command === 'check' ? Infinity : (isCanary ? CANARY_ROOM : ROOM) - taken;
  const fitted = fitTopics(
    page,
    [...first, ...then, ...last].filter(({ isAside }) => page.wide || !isAside),
    room,
  );
  const blocksOf = (topics: Topic[]) => topics.map((topic) => fitted.get(topic) ?? []);
  const hidesOnlyUnlisted =
    report.hidesValues && ![...diffs, ...fitted.values()].flat().some((line) => line.includes(HIDDEN));
  yield* paragraphs([
    hidesOnlyUnlisted ? answerBlock(page, { ...report, hidesValues: false }) : head,
    ...blocksOf(first),
    ...inventoryTables(report, page.names).map((table) => inventoryBlock(page, table)),
    ...diffs,
    ...blocksOf(then),
    ...everyObject(page, report),
    ...blocksOf(last),
    ...tail,
  ]);
}

export function answerBlock(page: Page, report: Report): string[] {
  const notice = noticeOf(report);
  return [
    page.heading(summarySentence(report)),
    ...page.items(totalLines(report, page.names, page.wide)),
    ...(notice ? [page.prose(notice, { style: 'yellow' })] : []),
  ];
}

export function closingBlocks(
  page: Page,
  { journals, runs = [], next }: Pick<Report, 'journals' | 'runs' | 'next'>,
  label = 'Journal',
): string[][] {
  const steps = next.map(({ purpose, command }) => ({
    text: command ? `${purpose}:` : `${purpose}.`,
    command,
  }));
  return [
    [
      ...runs.map((run) => page.prose(describeRunName(run), { hang: 2 })),
      ...journals.map((journal) => page.line(`${label}: ${journal}`)),
    ],
    topicBlock(page, { title: 'Next', findings: steps }),
  ];
}

function* inventoryBlock(page: Page, { title, columns, rows }: InventoryTable): Iterable<string> {
  yield page.heading(title);
  yield* grid(page, rows, {
    indent: 2,
    columns: columns.map((name, at) => ({ title: name.toUpperCase(), cell: (row) => row[at] ?? '' })),
    stacked(row) {
      const cells = columns
        .map((name, at) => ({ name: name.toLowerCase(), cell: row[at] ?? '' }))
        .filter(({ cell }) => cell !== '');
      const isName = ({ name }: { name: string }) => name === 'deployer' || name === 'object';
      const details = cells.filter((each) => !isName(each)).map(({ name, cell }) => `${name}: ${cell}`);
      return [String(cells.find(isName)?.cell), details.join('; ')];
    },
  });
}

/** A row for every object, on request. */
function* everyObject(page: Page, { command, objects }: Report): Iterable<Iterable<string>> {
  if (!page.listsAll || (command === 'inventory' && !objects.some(({ standing }) => standing === 'deployed')))
    return;
  const counts =
    command === 'scan'
      ? (['take', 'prune'] as const)
      : command === 'migrate'
        ? (['take', 'keep'] as const)
        : [];
  yield objectRows(page, objects, { counts });
  if (!page.wide) return;
  for (const object of command === 'verify' ? objects : []) {
    const isOpen = object.status !== 'verified' && changesOf(object).length > 0;
    if (isOpen) yield forecastBlock(page, [object], changesOf(object), `${object.status}; the forecast was:`);
  }
  if (counts.length > 0)
    yield* breakdowns(objects, page.names).map(({ title, rows }) => subtotalRows(page, title, rows));
}

function subtotalRows(page: Page, title: string, rows: Subtotal[]): Iterable<string> {
  return grid(page, rows, {
    columns: [
      { title: `BY ${title.toUpperCase()}`, cell: ({ name }) => name },
      { title: 'OBJECTS', cell: ({ objects }) => objects },
      { title: 'TAKE', cell: ({ take }) => take },
      { title: 'KEEP', cell: ({ keep }) => keep },
    ],
    stacked: (row) => [
      `${title} ${row.name}`,
      `${count(row.objects, 'object')}: take ${row.take}, keep ${row.keep}`,
    ],
  });
}
