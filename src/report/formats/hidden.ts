import { formatPath } from '../../model/fieldset/path.js';
import { stringifyJson } from '../../model/json/text.js';
import { getField, isObject, type Json } from '../../model/json/value.js';
import { weaklyMemoized } from '../../model/memo.js';
import { HIDDEN, OMITTED } from '../../model/object/redact.js';
import type { Outline } from '../../run/explain/outline.js';
import type { Explanation, ObjectReport, Report } from '../model.js';
import { hideInText, hideValue, type Hiding } from './hidden-value.js';

/** Beside a `path`, anywhere in an object's report, these keys hold a value of the object. */
export const VALUE_KEYS = new Set(['value', 'from', 'to', 'live', 'wanted']);

/** The report as a reader may see it. */
export function withHiddenValues(report: Report, hiding: Hiding): Report {
  let isAnyHidden = false;
  const note = (shown: Json) => (isAnyHidden ||= stringifyJson(shown).includes(HIDDEN));
  const objects = report.objects.map((object) => withoutValues(object, hiding, note));
  const isDefault = hiding === 'credentials' || hiding === 'free-form';
  return {
    ...report,
    objects,
    hidesValues: isDefault && isAnyHidden,
    failing: report.failing.map((app) => ({ ...app, message: hideMessage(app.message, hiding) })),
  };
}

/** `note` is called with each value as it will be shown. */
export function withoutValues(
  report: ObjectReport,
  hiding: Hiding,
  note?: (shown: Json) => void,
): ObjectReport {
  const object = mapValues(report, (path, value) => {
    const shown = hideValue(report.apiVersion, path, value, hiding);
    note?.(shown);
    return shown;
  });

  if (hiding === 'none') return object;
  const { apply, scaledByHand } = object;
  // A hint may quote the server's message.
  const quoted = apply?.message;
  const hideQuote = (text: string) => (quoted ? text.split(quoted).join(hideMessage(quoted, hiding)) : text);
  const shown = mapSentences(object, (text) => hideInText(hideQuote(text), hiding));
  const hidesReplicas = hiding === 'all' && scaledByHand?.replicas !== undefined;
  return hidesReplicas ? { ...shown, scaledByHand: { ...scaledByHand, replicas: HIDDEN } } : shown;
}

/** Replaces each sentence of an object's report that can hold words of the server. */
export function mapSentences(object: ObjectReport, replace: (text: string) => string): ObjectReport {
  const { apply, reason, hint, warnings } = object;
  if (!(apply?.message ?? reason ?? hint ?? warnings)) return object;
  return {
    ...object,
    apply: apply && { ...apply, message: apply.message && replace(apply.message) },
    reason: reason && replace(reason),
    hint: hint && replace(hint),
    warnings: warnings?.map(replace),
  };
}

const hideMessage = (message: string, hiding: Hiding) =>
  hiding === 'all' ? HIDDEN : hideInText(message, hiding);

/**
 * Replaces each value in a part of a report. It finds them by their keys, so that a new part is covered as soon as it
 * exists. What has no value to replace is shared, not copied.
 */
export function mapValues<Part>(part: Part, replace: (path: string, value: Json) => Json): Part {
  if (Array.isArray(part)) {
    const items = part.map((item: unknown) => mapValues(item, replace));
    return items.every((item, index) => item === part[index]) ? part : (items as Part);
  }
  if (!isObject(part)) return part;
  const { path } = part;
  let mapped = part;
  for (const key in part) {
    const old = part[key];
    const isValue = typeof path === 'string' && VALUE_KEYS.has(key);
    if (old === undefined || (!isValue && typeof old !== 'object')) continue;
    if (key === 'fields' && Array.isArray(old) && !hasValues(old)) continue;
    const next = isValue ? replace(path, old) : mapValues(old, replace);
    if (next !== old) mapped = { ...mapped, [key]: next };
  }
  return mapped;
}

/** Most rows of fields have none, and like objects share them. */
const hasValues = weaklyMemoized((rows: Json[]) => rows.some((row) => getField(row, 'value') !== undefined));

/** The explanation as a reader may see it. What names the object stays. */
export function hideExplained(explanation: Explanation, hiding: Hiding): Explanation {
  if (hiding === 'none') return explanation;
  const { answer, report } = explanation;

  const hide = (node: Outline): Outline => {
    const children = node.children.map(hide);
    const path = formatPath(node.path);
    const isName = /^\.(apiVersion|kind|metadata\.name(space)?)$/.test(path);
    if (isName || node.value === undefined || typeof node.value === 'object' || node.value === OMITTED)
      return { ...node, children };
    const labelled = node.label === undefined ? path : `${path}.${node.label}`;
    return { ...node, children, value: hideValue(report.apiVersion, labelled, node.value, hiding) };
  };
  const refusal = answer?.deletion?.outcome === 'refused' && {
    answer: {
      ...answer,
      deletion: { ...answer.deletion, message: hideMessage(answer.deletion.message, hiding) },
    },
  };
  return {
    ...explanation,
    ...refusal,
    report: withoutValues(report, hiding),
    outline: hide(explanation.outline),
  };
}
