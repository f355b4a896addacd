// The two ways out for a field that a guard holds: remove it after all, or accept it.
import type { ObjectReport } from '../../model.js';
import { driftOf } from '../../totals.js';
import { takeFlag, whyKept } from '../words.js';
import { counted } from './changes.js';
import { findingsOf, type Detail, type Finding, type Topic } from './topic.js';

const OBJECTS_NAMED = 3;

/** Adds them to a finding that `findingsOf` has given its objects, if a guard holds its field. */
export function withWaysOut(finding: Finding): Finding {
  const { objects = [], path, guarded } = finding;
  return guarded && path !== undefined
    ? { ...finding, details: waysOut(objects, path, guarded.takeWith) }
    : finding;
}

function waysOut(objects: readonly ObjectReport[], path: string, takeWith?: string): Detail[] {
  const rules = objects.slice(0, OBJECTS_NAMED).map(({ kind, namespace, name }) => {
    const scope = Object.entries({ namespace, name }).flatMap(([key, text]) =>
      text ? `${key}: ${quoted(text)}` : [],
    );
    return `{ kind: ${kind}, ${scope.join(', ')}, path: ${quoted(path)} }`;
  });
  const others = objects.length > OBJECTS_NAMED ? ' a rule for each object, as in' : '';
  return [
    ...(takeWith === undefined ? [] : [{ text: 'To remove it, run fix with:', code: takeWith }]),
    { text: `To accept it, add to the config file${others}:`, code: `keep: [${rules.join(', ')}]` },
  ];
}

const quoted = (text: string) => `'${text.replaceAll("'", "''")}'`;

/** For `diff`. Which guard has a field under fieldmend-held, and so whether a flag frees it, only a forecast tells. */
export function guardedTopic(objects: readonly ObjectReport[]): Topic {
  const findings = findingsOf(objects, (object) =>
    driftOf(object)
      .filter(({ by }) => by === 'kept')
      .map(({ path, rule, risk }) => ({
        group: rule
          ? whyKept({ rule })
          : 'held by a guard; "fieldmend fix --dry-run" says which, and how to remove it',
        risk,
        path,
        guarded: { takeWith: rule && takeFlag(object, path) },
      })),
  );
  return {
    title: counted('Kept by a guard', findings),
    labels: { group: 'Why' },
    findings: findings.map(withWaysOut),
  };
}
