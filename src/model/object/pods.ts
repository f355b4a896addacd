import { fieldPath, type Path } from '../fieldset/path.js';
import { resolve, resolves } from '../fieldset/resolve.js';
import { stringifyJson } from '../json/text.js';
import { getField, isObject, listAt, textAt, type Json } from '../json/value.js';
import type { KubeObject } from './object.js';

const TEMPLATES = [fieldPath('spec', 'template'), fieldPath('spec', 'jobTemplate', 'spec', 'template'), []];

/** Where the object has a pod's `metadata` and `spec`: its template, or for a Pod its top. */
export function podPathOf(object: KubeObject): Path | undefined {
  return TEMPLATES.find((path) => resolves(object, [...path, ...fieldPath('spec', 'containers')]));
}

export function podOf(object: KubeObject): Json | undefined {
  const path = podPathOf(object);
  return path && resolve(object, path);
}

export function containersOf(pod: Json | undefined): Json[] {
  return [...listAt(pod, 'spec', 'initContainers'), ...listAt(pod, 'spec', 'containers')];
}

/** The names in every `$(NAME)` of the value. `$$` is an escaped dollar. */
export function variablesNamedIn(value: Json | undefined): string[] {
  return [...stringifyJson(value ?? null).matchAll(/\$\$|\$\(([^)]+)\)/g)].flatMap(([, name]) => name ?? []);
}

/** Whether a label selector, in either of its forms, selects these labels. */
export function selects(selector: Json | undefined, labels: Json | undefined): boolean {
  return requirementsOf(selector).every(({ key, operator, values }) => {
    const value = getField(labels, key);
    const isIn = operator.endsWith('In')
      ? value !== undefined && values.includes(value)
      : value !== undefined;
    return isIn === (operator === 'In' || operator === 'Exists');
  });
}

export function requirementsOf(
  selector: Json | undefined,
): { key: string; operator: string; values: Json[] }[] {
  const [matchLabels, expressions] = [
    getField(selector, 'matchLabels'),
    getField(selector, 'matchExpressions'),
  ];
  const plain = isObject(matchLabels) || Array.isArray(expressions) ? matchLabels : selector;
  return [
    ...Object.entries(isObject(plain) ? plain : {}).map(([key, value]) => ({
      key,
      operator: 'In',
      values: [value],
    })),
    ...listAt(selector, 'matchExpressions').map((each) => ({
      key: textAt(each, 'key') ?? '',
      operator: textAt(each, 'operator') ?? '',
      values: listAt(each, 'values'),
    })),
  ];
}
