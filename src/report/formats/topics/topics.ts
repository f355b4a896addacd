import type { ObjectReport, Report } from '../../model.js';
import { generatedIn } from '../answer.js';
import type { Names } from '../words.js';
import { clientSideTopic, controllerTopic, manifestTopic, prunedTopic } from './changes.js';
import { deletionTopics, overwriteTopic, staleCrdTopic, volatileTopic } from './deletions.js';
import { leftToDeployTopic, unknownManagerTopic, wholeObjectTopics } from './differences.js';
import { errorTopic, failureTopics } from './failures.js';
import { guardedTopic } from './guarded.js';
import { openCheckTopic, readerTopic } from './health.js';
import { foreignTopic, leftAloneTopic, notInGitTopic } from './not-in-git.js';
import { heldTopic, hintTopic, pruneTopic, relabelTopic, skippedTopic, warningTopic } from './remarks.js';
import { hasFindings, type Topic } from './topic.js';
import { notRestoredTopic, ownershipTopic } from './undo.js';

const isListedSkip = ({ status, generated }: ObjectReport) => status === 'skipped' && !generated;

/** A report's topics in the order in which they are read. The run's own changes go between the two halves. */
export function topicsOf(report: Report, names: Names): { first: Topic[]; then: Topic[]; last: Topic[] } {
  const { command, objects, summary } = report;
  const looksAhead = command === 'scan' || command === 'migrate';
  const first = [
    errorTopic(report, names),
    ...failureTopics(report, names),
    notRestoredTopic(objects),
    ...deletionTopics(objects),
    overwriteTopic(objects),
    ...wholeObjectTopics(objects),
  ];
  const then = [
    openCheckTopic(objects),
    readerTopic(objects),
    command === 'scan' && prunedTopic(objects, names),
    command === 'migrate' && controllerTopic(objects, names),
    looksAhead && clientSideTopic(objects, names),
    leftToDeployTopic(objects),
    ownershipTopic(objects),
    command === 'migrate' && manifestTopic(objects, names),
    looksAhead && foreignTopic(objects),
    volatileTopic(objects),
    staleCrdTopic(objects),
    hintTopic(report),
    heldTopic(objects),
    looksAhead && leftAloneTopic(objects),
    looksAhead && relabelTopic(objects),
    command !== 'inventory' &&
      skippedTopic(objects, summary.skipped - generatedIn(report) - objects.filter(isListedSkip).length),
    warningTopic(report),
  ];
  const last = [
    (command === 'migrate' || command === 'verify') && pruneTopic(report, names),
    (looksAhead || command === 'check') && notInGitTopic(objects),
    guardedTopic(objects),
    unknownManagerTopic(objects),
  ];
  const said = (topics: (Topic | false)[]) => topics.filter((topic) => topic !== false).filter(hasFindings);
  return { first: said(first), then: said(then), last: said(last) };
}
