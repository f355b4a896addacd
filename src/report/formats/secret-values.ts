import { concealer } from '../../deployers/command/typed-values.js';
import { field } from '../../model/fieldset/path.js';
import { stringifyJson } from '../../model/json/text.js';
import { isObject, textsAt, type Json } from '../../model/json/value.js';
import { HIDDEN, REDACTED } from '../../model/object/redact.js';
import { VALUE_KEYS } from './hidden.js';

/** The keys of a report that hold one of its own fixed words, a time or a local file. */
const FIXED = new Set([
  ...[
    'status',
    'kind',
    'apiVersion',
    'by',
    'risk',
    'nextApply',
    'verdict',
    'hazard',
    'basis',
    'class',
    'action',
    'rule',
  ],
  ...[
    'operation',
    'standing',
    'deferred',
    'checked',
    'since',
    'created',
    'context',
    'contexts',
    'journals',
    'runs',
  ],
]);

/** Takes the values that Flux substitutes from Secrets out of any part of a report: its values, names, paths and sentences. */
export function secretHider(secrets: string[]): <Part>(part: Part) => Part {
  const conceal = concealer(secrets.map((text) => ({ key: '', text })));
  const holdsSecret = (value: Json): boolean =>
    typeof value === 'object' && value !== null
      ? Object.entries(value).some(
          ([key, item]) => (!Array.isArray(value) && holdsSecret(key)) || holdsSecret(item),
        )
      : conceal(String(value)) !== String(value);

  function hide(part: Json): Json {
    if (typeof part === 'string') return conceal(part);
    if (Array.isArray(part)) return part.map(hide);
    if (!isObject(part)) return part;
    const values =
      typeof part.path === 'string' ? [...VALUE_KEYS].filter((key) => part[key] !== undefined) : [];
    // The other side of a change to a secret is likely the secret as it was before.
    const isSecret = values.some((key) => holdsSecret(part[key] ?? null));
    const entries = Object.entries(part).flatMap(([key, item]): [string, Json][] => {
      if (values.includes(key)) return [[key, isSecret ? HIDDEN : item]];
      // A command with a gap in it would not work.
      if (key === 'remedy' || (key === 'command' && 'name' in part))
        return holdsSecret(item ?? '') ? [] : [[key, item]];
      if (key === 'elements')
        return [[key, textsAt(item).map((each) => (holdsSecret(each) ? field(HIDDEN) : each))]];
      return [[key, FIXED.has(key) || (key === 'command' && 'preview' in part) ? item : hide(item)]];
    });
    return Object.fromEntries(entries);
  }
  return <Part>(part: Part) => (secrets.length > 0 ? (hide(part as Json) as Part) : part);
}

/** Whether any of the value has been left out of a report. */
export function isHiddenIn(value: unknown): boolean {
  return value !== undefined && [HIDDEN, REDACTED].some((mark) => stringifyJson(value).includes(mark));
}
