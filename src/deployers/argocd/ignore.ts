import { tryParseConfig } from '../../input/index.js';
import { getField, isObject, textAt, textsAt, type Json } from '../../model/json/value.js';
import { groupOf } from '../../model/object/object.js';
import { pointerPath, type IgnoreRule } from '../apps/ignore-rules.js';
import { exactJqPaths, jqPaths } from './jq.js';

const SPLIT_KEY = 'resource.customizations.ignoreDifferences.';
const LEGACY_KEY = 'resource.customizations';

/** Stands in for settings that cannot be parsed. */
const EVERYTHING = { jsonPointers: [''] };

/** One item of `ignoreDifferences`. Its group and kind are globs; its name and namespace are exact. */
export function ignoreDifferencesRule(origin: string, item: Json): IgnoreRule {
  const group = glob(textAt(item, 'group') ?? '');
  const kind = glob(textAt(item, 'kind') ?? '');
  const namespace = textAt(item, 'namespace');
  const name = textAt(item, 'name');
  const pointers = textsAt(item, 'jsonPointers').map(pointerPath);
  const expressions = textsAt(item, 'jqPathExpressions');
  return {
    origin,
    selects: (object) =>
      kind.test(object.kind) &&
      group.test(groupOf(object.apiVersion)) &&
      (namespace === undefined || namespace === object.metadata.namespace) &&
      (name === undefined || name === object.metadata.name),
    paths: [...pointers, ...expressions.flatMap(jqPaths)],
    exactPaths: [...pointers, ...expressions.flatMap(exactJqPaths)],
    managers: textsAt(item, 'managedFieldsManagers'),
  };
}

/** The rules in the `data` of argocd-cm, in both of its notations. */
export function settingsRules(data: Json | undefined): IgnoreRule[] {
  const keys = Object.keys(isObject(data) ? data : {}).filter(
    (key) => key === LEGACY_KEY || key.startsWith(SPLIT_KEY),
  );
  const parse = (text: Json | undefined) => (typeof text === 'string' ? tryParseConfig(text) : text);
  const rule = (key: string, groupKind: string[], settings: Json | undefined) => {
    const scope = { kind: groupKind.at(-1) ?? '', group: groupKind.at(-2) ?? '' };
    const body = settings === null || isObject(settings) ? settings : EVERYTHING;
    return ignoreDifferencesRule(`${key} of argocd-cm`, { ...body, ...scope });
  };

  return keys.flatMap((key) => {
    const value = parse(getField(data, key));
    if (key !== LEGACY_KEY) {
      const suffix = key.slice(SPLIT_KEY.length);
      return rule(key, suffix === 'all' ? ['*', '*'] : suffix.split('_'), value);
    }
    if (!isObject(value)) return value === null ? [] : rule(key, ['*', '*'], undefined);
    return Object.entries(value).flatMap(([groupKind, override]) => {
      const text = getField(override, 'ignoreDifferences');
      return text === undefined ? [] : rule(key, groupKind.split('/'), parse(text));
    });
  });
}

/** Anything fancier than `*` and `?` is taken to match. */
function glob(pattern: string): RegExp {
  if (!/^[\w.*?-]*$/.test(pattern)) return /^/;
  return new RegExp(`^${pattern.replaceAll('.', '\\.').replaceAll('?', '.').replace(/\*+/g, '.*')}$`);
}
