import { formatPath } from '../../model/fieldset/path.js';
import { isObject, type Json } from '../../model/json/value.js';
import { LAST_APPLIED } from '../../model/object/object.js';
import { OMITTED, REDACTED, withoutLastApplied } from '../../model/object/redact.js';
import type { Explanation } from '../explanation.js';
import type { ChangeReport, ObjectReport, Report } from '../model.js';
import type { Outline } from '../outline.js';

/** `credentials`: the values whose name or form suggests one. */
export type Hiding = 'none' | 'credentials' | 'all';

const HIDDEN = '(hidden)';

const WORDS = String.raw`pass(?:word|wd|phrase)?(?![a-z])|pwd|secret|token|credential|(?:api|access|private|signing|encryption|license|account|master|auth)[-_. ]?key|[-_]key(?![a-z])|authorization|bearer|dsn|salt|connection[-_]?string|webhook[-_]?url`;
const SECRET_NAME = new RegExp(WORDS, 'i');
/** These only say where a credential is. */
const REFERENCE = /(?:Ref|[sS]ecretName|[pP]ullSecrets)$/;

const SECRET_FORMS = [
  /:\/\/[^\s/@]{1,300}@/,
  /\w:[^\s@/]{1,100}@(?:tcp|unix)\(/,
  /-----BEGIN [A-Z ]*PRIVATE KEY/,
  /\beyJ[\w-]{8,}\.[\w-]{8,}\./,
  /\b(?:AKIA|ASIA|AIza|gh[pousr]_|github_pat_|glpat-|xox[a-z]-|[sr]k_live_|sk-)[\w-]{12}/,
  /hooks\.slack\.com\/|\bBearer \S|\$(?:2[aby]|apr1|[56])\$/,
  // A setting in a file, a flag or a query.
  new RegExp(String.raw`(?:${WORDS})[\w-]{0,40}["']?\s{0,8}[=:>]\s{0,8}\S|--[\w-]{0,40}(?:${WORDS}) \S`, 'i'),
  // A bare key: long, in one piece, and both letters and digits.
  /^(?=.*\d)(?=.*[a-zA-Z])[a-zA-Z\d+/_]{24,}={0,2}$/,
];

/** The server quotes the value that it refuses. */
const QUOTED_VALUE = /(?<=(?:Invalid|Unsupported|Duplicate) value: |Not found: ).*/s;

/** The report as a reader may see it. The last-applied annotation is never shown. */
export function withHiddenValues(report: Report, hiding: Hiding): Report {
  return {
    ...report,
    objects: report.objects.map((object) => withoutValues(object, hiding)),
    failing: report.failing.map((app) => ({
      ...app,
      message: hiding === 'all' ? HIDDEN : hideInText(app.message, hiding),
    })),
  };
}

export function withoutValues(object: ObjectReport, hiding: Hiding): ObjectReport {
  const { forecast, apply, fields, scaledByHand, reason, hint } = object;
  const hasValues = fields.some(({ value }) => value !== undefined);
  if (!forecast && !apply && !hasValues && !scaledByHand && hiding === 'none') return object;

  const hide = <Item extends { path: string }>(item: Item, ...keys: (keyof Item)[]): Item => {
    const present = keys.filter((key) => item[key] !== undefined);
    const values = present.map((key) => [key, hideAt(item.path, item[key] as Json, hiding)] as const);
    return present.length > 0 ? { ...item, ...Object.fromEntries(values) } : item;
  };
  const changes = (list: ChangeReport[]) => list.map((change) => hide(change, 'from', 'to'));
  const message = apply?.message && (hiding === 'all' ? HIDDEN : hideInText(apply.message, hiding));
  const sentence = (text: string) =>
    hideInText(apply?.message && message ? text.split(apply.message).join(message) : text, hiding);
  return {
    ...object,
    ...(reason !== undefined && { reason: sentence(reason) }),
    ...(hint !== undefined && { hint: sentence(hint) }),
    ...(object.warnings && { warnings: object.warnings.map(sentence) }),
    ...(hasValues && { fields: fields.map((field) => hide(field, 'value')) }),
    ...(scaledByHand?.replicas !== undefined &&
      hiding === 'all' && { scaledByHand: { ...scaledByHand, replicas: HIDDEN } }),
    ...(forecast && {
      forecast: {
        ...forecast,
        changes: changes(forecast.changes),
        byController: forecast.byController && changes(forecast.byController),
        later: forecast.later && changes(forecast.later),
      },
    }),
    ...(apply && {
      apply: {
        ...apply,
        message,
        blockers: apply.blockers.map((each) => hide(each, 'live', 'wanted')),
        held: apply.held?.map((each) => hide(each, 'live', 'wanted')),
      },
    }),
  };
}

function hideAt(path: string, value: Json, hiding: Hiding): Json {
  if (path.endsWith(`.${LAST_APPLIED}`)) return OMITTED;
  if (value === REDACTED) return value;
  if (hiding === 'all') return HIDDEN;
  const shown = withoutLastApplied(value);
  // The name of a container says nothing of its image, but that of a variable does of its value.
  const names = path.replace(/\[name="[^"]*"\](?!\.value$)/g, '');
  return hiding === 'none' ? shown : hideCredentials(shown, isSecretName(names));
}

const isSecretName = (name: string) =>
  SECRET_NAME.test(name.replace(/([a-z])([A-Z])/g, '$1_$2').toLowerCase()) && !REFERENCE.test(name);

function hideCredentials(value: Json, isNamed: boolean): Json {
  if (typeof value === 'string')
    return value !== OMITTED && (isNamed || hasSecretForm(value)) ? HIDDEN : value;
  if (Array.isArray(value)) {
    const followsFlag = (previous?: Json) =>
      typeof previous === 'string' && /^-[\w-]+$/.test(previous) && isSecretName(previous);
    return value.map((item, index) => hideCredentials(item, isNamed || followsFlag(value[index - 1])));
  }
  if (!isObject(value)) return isNamed && typeof value !== 'boolean' && value !== null ? HIDDEN : value;
  const label = typeof value.name === 'string' && isSecretName(value.name);
  return Object.fromEntries(
    Object.entries(value).map(([name, part]) => [
      name,
      hideCredentials(part, isNamed || isSecretName(name) || (label && name === 'value')),
    ]),
  );
}

const hasSecretForm = (text: string) => SECRET_FORMS.some((form) => form.test(text));

/** A sentence from the server or a controller, which may quote a value. */
function hideInText(text: string, hiding: Hiding): string {
  if (hiding === 'none') return text;
  if (hiding === 'all' || isSecretName(text))
    return text.replace(QUOTED_VALUE, HIDDEN).replace(/\S+/g, hideWord);
  return text.replace(/\S+/g, hideWord);
}

/** Paths and object names are long and odd too, so only the unmistakable forms count here. */
const hideWord = (word: string) =>
  SECRET_FORMS.slice(0, -1).some((form) => form.test(word)) ? HIDDEN : word;

/** For `--hide-values`. What names the object stays. */
export function hideExplained(explanation: Explanation): Explanation {
  const hide = (node: Outline): Outline => {
    const isName = /^\.(apiVersion|kind|metadata\.name(space)?)$/.test(formatPath(node.path));
    const isShown =
      isName || node.value === undefined || typeof node.value === 'object' || node.value === OMITTED;
    return { ...node, value: isShown ? node.value : HIDDEN, children: node.children.map(hide) };
  };
  const { answer } = explanation;
  const refusal = answer?.deletion?.outcome === 'refused' && {
    answer: { ...answer, deletion: { ...answer.deletion, message: HIDDEN } },
  };
  return {
    ...explanation,
    ...refusal,
    report: withoutValues(explanation.report, 'all'),
    outline: hide(explanation.outline),
  };
}
