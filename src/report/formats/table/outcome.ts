import type { ObjectReport, Report } from '../../model.js';
import { isWritten } from '../../totals.js';
import { summarySentence } from '../answer.js';
import { errorTopic, failureTopics } from '../topics/failures.js';
import { skippedTopic, warningTopic } from '../topics/remarks.js';
import { hasFindings } from '../topics/topic.js';
import { topicsOf } from '../topics/topics.js';
import { notRestoredTopic } from '../topics/undo.js';
import { paragraphs, type Page } from './page.js';
import { answerBlock, closingBlocks } from './table.js';
import { fitTopics } from './topics.js';

const OUTCOME_ROOM = 40;

const lossesIn = ({ objects }: Report) => objects.flatMap(({ notRestored = [] }) => notRestored).length;

/** What happened, for someone who has just read the preview or decided object by object. */
export function* outcome(page: Page, report: Report, shown?: Report): Iterable<string> {
  const { names } = page;
  const promised = new Set(shown?.objects.filter(isWritten).map(names.object));
  // A preview of the whole run has the same totals, unless something went otherwise.
  const wentAsShown =
    shown &&
    report.contexts.length === 1 &&
    promised.size === report.summary.migrated + (report.summary.restored ?? 0);
  const isNews = (object: ObjectReport) =>
    !shown || object.status === 'failed' || promised.has(names.object(object));
  const news = {
    ...report,
    objects: report.objects.filter(isNews),
    failing: shown ? [] : report.failing,
    expired: shown ? [] : report.expired,
  };
  const isIdle = wentAsShown && promised.size === 0;
  const topics = [
    ...(isIdle ? [] : [errorTopic(report, names)]),
    ...failureTopics(news, names),
    notRestoredTopic(shown && lossesIn(shown) === lossesIn(news) ? [] : news.objects),
    ...(shown ? [skippedTopic(news.objects)] : []),
    warningTopic(report, shown),
    ...topicsOf(report, names).last,
  ].filter(hasFindings);
  const totals = wentAsShown ? [page.heading(summarySentence(report))] : answerBlock(page, report);
  const journals = report.journals.filter((path) => !shown?.journals.includes(path));
  const runs = report.runs?.filter(({ id }) => !shown?.runs?.some((other) => other.id === id));
  const blocks = [
    isIdle ? [] : totals,
    ...fitTopics(page, topics, OUTCOME_ROOM).values(),
    ...closingBlocks(
      page,
      { ...report, journals, runs },
      report.command === 'undo' ? 'Journal of this undo' : undefined,
    ),
  ];
  if (shown && blocks.flat().length > 0) yield '\n';
  yield* paragraphs(blocks);
}
