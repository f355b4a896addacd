import { concealer, withoutAnyPart, type TypedValue } from '../../deployers/index.js';
import { isObject, type Json } from '../../model/json/value.js';
import { HIDDEN } from '../../model/object/redact.js';
import type { ObjectReport } from '../model.js';
import { isCredentialName, looksLikeCredential } from './credentials.js';
import type { Hiding } from './hidden-value.js';
import { mapSentences, mapValues } from './hidden.js';

/** A value shorter than this is too common a word to hide wherever it stands, unless its key marks it. */
const SHORTEST_PASSWORD = 8;

/**
 * Takes a deploy command's `--set` values out of an object's report, wherever the chart has put them. The server's
 * messages lose them all. The object's values lose what seems a credential, and in formats for people what could be one.
 */
export function typedValueHider(typed: TypedValue[], hiding: Hiding): (object: ObjectReport) => ObjectReport {
  const isCredential = ({ key, text }: TypedValue) => isCredentialName(key) || looksLikeCredential(text);
  const credentials = typed.filter(isCredential);
  const withoutTyped = concealer(typed);
  const withoutAny = (text: string) => withoutTyped(withoutAnyPart(text, credentials));
  const withoutCredentials = concealer(credentials);
  const withoutPossible = concealer(
    typed.filter(
      (value) => isCredential(value) || (hiding !== 'none' && value.text.length >= SHORTEST_PASSWORD),
    ),
  );

  function hide(value: Json, name: string): Json {
    if (Array.isArray(value)) return value.map((item) => hide(item, name));
    if (isObject(value))
      return Object.fromEntries(Object.entries(value).map(([key, item]) => [key, hide(item, key)]));
    if (typeof value === 'number')
      return withoutCredentials(String(value)) === String(value) ? value : HIDDEN;
    if (typeof value !== 'string') return value;
    // A tag is what `--set` most often gives, and what a reader most needs to see.
    return /(?:^|\.)image$/.test(name) ? withoutCredentials(value) : withoutPossible(value);
  }

  // The server's words quote the value that it refuses. The rest of a sentence holds names, which must stay.
  const sentence = (text: string) =>
    withoutCredentials(text.replace(/(?<=value: |Not found: |denied (?:the )?request: ).*/s, withoutAny));
  const inValue = (path: string, value: Json) => hide(value, path);
  return (report) => mapSentences(mapValues(report, inValue), sentence);
}
