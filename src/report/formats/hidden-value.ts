import { isObject, type Json } from '../../model/json/value.js';
import { LAST_APPLIED } from '../../model/object/object.js';
import { HIDDEN, OMITTED, REDACTED, withoutLastApplied } from '../../model/object/redact.js';
import { isBuiltIn } from '../../model/ownership/versions.js';
import { isCredentialName, isSurelyCredential, looksLikeCredential } from './credentials.js';
import type { Format } from './formats.js';

/**
 * Each level hides what the one before it does, and more.
 * - `credentials`: values whose name or form suggests one.
 * - `free-form`: any text that a user chooses freely, unless it is plainly harmless.
 */
export type Hiding = 'none' | 'credentials' | 'free-form' | 'all';

/** Tables end up in logs, and Markdown and HTML get shared. The other formats are for programs, which need the values. */
const DEFAULT_HIDING: Partial<Record<Format, Hiding>> = {
  table: 'credentials',
  wide: 'credentials',
  markdown: 'free-form',
  html: 'free-form',
};

/** `hideValues` is `--hide-values` or `--no-hide-values`, where one was given. */
export function hidingOf(hideValues: boolean | undefined, format: Format): Hiding {
  if (hideValues === undefined) return DEFAULT_HIDING[format] ?? 'none';
  return hideValues ? 'all' : 'none';
}

/** Where built-in kinds hold free-form text. Their other strings are names, images and choices from a list. */
const FREE_FORM_PATH =
  /^\.(?:data|binaryData)\b|\.(?:annotations|args|command|parameters|options|mountOptions|volumeAttributes|url|repository|httpGet\.path)(?:$|[.[])|\.(?:env|httpHeaders)\[.*\]\.value$/s;

/** Where custom resources hold only names. */
const NAME_PATH = /^\.metadata\.(?:labels|finalizers|ownerReferences)\b|\.env\[[^\]]*\]\.name$/;

/** Nothing, a switch, a log level, or a short number with perhaps a unit. */
const HARMLESS_TEXT =
  /^(?:|true|false|yes|no|on|off|enabled|disabled|trace|debug|info|warn|warning|error|-?\d{1,5}(?:\.\d{1,3})?(?:%|[kmgt]i?b?|ms|[shd])?)$/i;

/**
 * The value at a path of an object, as a reader may see it. Every value that a report shows goes through here.
 * The last-applied annotation is never shown.
 */
export function hideValue(apiVersion: string, path: string, value: Json, hiding: Hiding): Json {
  if (path.endsWith(`.${LAST_APPLIED}`)) return OMITTED;
  if (value === REDACTED) return value;
  if (hiding === 'all') return HIDDEN;
  const shown = withoutLastApplied(value);
  if (hiding === 'none') return shown;

  const isFreeForm = (at: string) => (isBuiltIn(apiVersion) ? FREE_FORM_PATH.test(at) : !NAME_PATH.test(at));

  /** `isNamed`: something above or beside the part calls it a credential. */
  function hide(part: Json, at: string, isNamed: boolean): Json {
    if (Array.isArray(part))
      return part.map((item, index) => hide(item, `${at}[]`, isNamed || isCredentialFlag(part[index - 1])));
    if (isObject(part)) {
      const namesItsValue = typeof part.name === 'string' && isCredentialName(part.name);
      const entries = Object.entries(part).map(([name, item]) => [
        name,
        hide(item, `${at}.${name}`, isNamed || isCredentialName(name) || (namesItsValue && name === 'value')),
      ]);
      return Object.fromEntries(entries) as Json;
    }
    if (part === null || typeof part === 'boolean' || part === OMITTED) return part;
    if (isNamed) return HIDDEN;
    if (typeof part !== 'string' || HARMLESS_TEXT.test(part)) return part;
    return (hiding === 'free-form' && isFreeForm(at)) || looksLikeCredential(part) ? HIDDEN : part;
  }

  // The name of a container says nothing of its image, but that of a variable does of its value.
  const names = path.replace(/\[name="[^"]*"\](?!\.value$)/g, '');
  return hide(shown, path, isCredentialName(names));
}

function isCredentialFlag(word: Json | undefined): boolean {
  return typeof word === 'string' && /^-[\w.-]+$/.test(word) && isCredentialName(word);
}

const QUOTES_A_VALUE = '(?<=(?:Invalid|Unsupported|Duplicate) value: |Not found: )';
const QUOTED_TEXT = new RegExp(String.raw`${QUOTES_A_VALUE}"(?:[^"\\]|\\.)*"?`, 'gs');
const ALL_AFTER_QUOTE = new RegExp(`${QUOTES_A_VALUE}.*`, 's');
/** A whole patch or struct, as JSON or as Go prints it, perhaps cut short. */
const STRUCTURE = /\{\\*"?\w+\\*"?:.*\}|\{\\*"?\w+\\*"?:.*/s;

/** A sentence that holds words of the server or of a controller, which quote the values that they refuse. */
export function hideInText(text: string, hiding: Hiding): string {
  if (hiding === 'none') return text;
  let shown = text;
  if (hiding === 'all') shown = shown.replace(ALL_AFTER_QUOTE, HIDDEN);
  if (hiding !== 'credentials' || isCredentialName(text))
    shown = shown.replace(STRUCTURE, HIDDEN).replace(QUOTED_TEXT, hideQuoted);
  return shown.replace(/\S+/g, (word) => (isSurelyCredential(word) ? HIDDEN : word));
}

const hideQuoted = (quoted: string) => (HARMLESS_TEXT.test(quoted.slice(1, -1)) ? quoted : HIDDEN);
