import { count } from '../../../model/text/words.js';
import type { ObjectReport } from '../../model.js';
import { isWritten } from '../../totals.js';
import { managerName } from '../words.js';
import { sizeOf } from './changes.js';
import { findingsOf, type Topic } from './topic.js';

export function notRestoredTopic(objects: readonly ObjectReport[]): Topic {
  const findings = findingsOf(objects, ({ notRestored = [] }) =>
    notRestored.map(({ path, why }) => ({ path, text: why })),
  );
  const title = `Cannot be put back (${count(sizeOf(findings), 'value')})`;
  return { title, labels: { text: 'Why' }, findings, weight: 'failure' };
}

/** Who gains and who loses fields. A wide report lists them. */
export function ownershipTopic(objects: readonly ObjectReport[]): Topic {
  const findings = findingsOf(objects.filter(isWritten), ({ ownership = [] }) => {
    const moves = ownership
      .flatMap(({ manager, gains, loses }) => [
        { words: `${managerName(manager)} gains`, paths: gains },
        { words: `${managerName(manager)} loses`, paths: loses },
      ])
      .filter(({ paths }) => paths.length > 0);
    const text = moves.map(({ words, paths }) => `${words} ${count(paths.length, 'field')}`).join('; ');
    const wideDetails = moves.flatMap(({ words, paths }) => paths.map((code) => ({ text: words, code })));
    return moves.length > 0 ? [{ text, wideDetails }] : [];
  });
  return { title: 'Changes of ownership', labels: { text: 'Change' }, findings, weight: 'main' };
}
