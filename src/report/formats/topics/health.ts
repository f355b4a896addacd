import { someOf } from '../../../model/text/words.js';
import type { ObjectReport } from '../../model.js';
import { isWritten, leftoversOf } from '../../totals.js';
import { shortValue } from '../words.js';
import { findingsOf, type Topic } from './topic.js';

const READERS_SHOWN = 5;

/** The workloads that a change to a ConfigMap reaches later, unwatched. */
export function readerTopic(objects: readonly ObjectReport[]): Topic {
  return {
    title: 'Workloads that read a changed ConfigMap',
    note: 'They meet the change at their next restart.',
    labels: { text: 'Read by' },
    findings: findingsOf(objects.filter(isWritten), (object) =>
      object.readBy && leftoversOf(object).length > 0 ? [{ text: someOf(object.readBy, READERS_SHOWN) }] : [],
    ),
    weight: 'main',
  };
}

/** What finishing an interrupted run's health checks may write. */
export function openCheckTopic(objects: readonly ObjectReport[]): Topic {
  return {
    title: 'Health checks that an interrupted run left open',
    note: 'They come first. If a workload is not healthy, these values are put back.',
    labels: { group: 'Run' },
    findings: findingsOf(objects, ({ openCheck }) => {
      if (!openCheck) return [];
      const group = `Run ${openCheck.run}${openCheck.user === undefined ? '' : `, by ${openCheck.user}`}`;
      return openCheck.restores.map(({ path, to }) => ({ group, path, value: shortValue(to) }));
    }),
    weight: 'failure',
  };
}
