import { FAILSAFE_SCHEMA, Type } from 'js-yaml';
import { parseJson } from '../../model/json/text.js';

// Kubernetes tools read YAML with go-yaml v2, which is neither YAML 1.1 nor 1.2: `on` is true and
// 0644 is octal, but 12:30 and dates stay strings.

const NULL = /^(?:~|null|Null|NULL|)$/;
const TRUE = /^(?:y|Y|yes|Yes|YES|true|True|TRUE|on|On|ON)$/;
const FALSE = /^(?:n|N|no|No|NO|false|False|FALSE|off|Off|OFF)$/;
const SMALL_INTEGER = /^(?:0|[1-9]\d{0,14})$/;
const INTEGER = /^([-+]?)(0x[\da-f]{1,99}|0b[01]{1,99}|0o?[0-7]{1,99}|0|[1-9]\d{0,99})$/i;
const FLOAT = /^[-+]?(?:\.\d+|\d+(?:\.\d*)?)(?:e[-+]?\d+)?$/i;
const STARTS_AS_NUMBER = /^[-+.\d]/;

export const FLOAT_TAG = 'tag:yaml.org,2002:float';
export const MERGE_TAG = 'tag:yaml.org,2002:merge';

/** An integer has at most 64 bits. Longer decimal digits are a float, and others are text. */
function toInteger(text: string): number | bigint | undefined {
  if (SMALL_INTEGER.test(text)) return Number(text);
  if (!STARTS_AS_NUMBER.test(text)) return undefined;
  const [, sign, digits] = INTEGER.exec(text.replaceAll('_', '')) ?? [];
  if (digits === undefined) return undefined;
  const integer = BigInt(digits.replace(/^0(?=\d)/, '0o')) * (sign === '-' ? -1n : 1n);
  if (integer < -(2n ** 63n) || integer >= 2n ** 64n) return undefined;
  // Kubernetes has no unsigned integers.
  if (integer >= 2n ** 63n) return asInJson(Number(integer));
  return Number.isSafeInteger(Number(integer)) ? Number(integer) : integer;
}

function toFloat(text: string): number | bigint | undefined {
  if (!STARTS_AS_NUMBER.test(text)) return undefined;
  const plain = text.replaceAll('_', '');
  return FLOAT.test(plain) && Number.isFinite(Number(plain)) ? asInJson(Number(plain)) : undefined;
}

/** A float reaches the server as JSON, where 1e17 is written out and so reads back as an integer. */
const asInJson = (float: number) => parseJson(String(float)) as number | bigint;

/** A key must be text, which Go makes from the float's first 32 bits: 3.14159265358979 is "3.1415927", 1e6 "1e+06". */
export function floatAsKey(float: number): string {
  const single = Math.fround(float);
  if (!Number.isFinite(single)) return single > 0 ? '.inf' : '-.inf';
  let shortest = single.toExponential(0);
  for (let decimals = 1; Math.fround(Number(shortest)) !== single; decimals++)
    shortest = single.toExponential(decimals);
  const exponent = Number(shortest.split('e')[1]);
  if (exponent >= -4 && exponent < 6) return String(Number(shortest));
  return shortest.replace(/(?<=e[-+])\d$/, '0$&');
}

function scalar(name: string, resolve: (text: string) => boolean, construct: (text: string) => unknown) {
  return new Type(`tag:yaml.org,2002:${name}`, {
    kind: 'scalar',
    resolve: (text: string | null) => resolve(text ?? ''),
    construct: (text: string | null) => construct(text ?? ''),
  });
}

const isInteger = (text: string) => toInteger(text) !== undefined;
const isFloat = (text: string) => toFloat(text) !== undefined;
const isBoolean = (text: string) => TRUE.test(text) || FALSE.test(text);
const isTrue = (text: string) => TRUE.test(text);
const isNull = (text: string) => NULL.test(text);
const isMerge = (text: string) => text === '<<';
const always = () => true;
const fromBase64 = (text: string) => Buffer.from(text, 'base64').toString();

/** Any other tag is ignored. */
const otherTags = (['scalar', 'sequence', 'mapping'] as const).map(
  (kind) => new Type('', { kind, multi: true }),
);

export const KUBERNETES_SCHEMA = FAILSAFE_SCHEMA.extend({
  implicit: [
    scalar('null', isNull, () => null),
    scalar('bool', isBoolean, isTrue),
    scalar('int', isInteger, toInteger),
    scalar('float', isFloat, toFloat),
    scalar('merge', isMerge, String),
  ],
  explicit: [scalar('binary', always, fromBase64), ...otherTags],
});
