import { FAILSAFE_SCHEMA, Type } from 'js-yaml';

// Kubernetes tools read YAML with go-yaml v2, which is neither YAML 1.1 nor 1.2: `on` is true and
// 0644 is octal, but 12:30 and dates stay strings.

const NULL = /^(?:~|null|Null|NULL|)$/;
const TRUE = /^(?:y|Y|yes|Yes|YES|true|True|TRUE|on|On|ON)$/;
const FALSE = /^(?:n|N|no|No|NO|false|False|FALSE|off|Off|OFF)$/;
const INTEGER = /^([-+]?)(0x[\da-f]{1,32}|0b[01]{1,64}|0o?[0-7]{1,32}|0|[1-9]\d{0,99})$/i;
const FLOAT = /^[-+]?(?:\.\d+|\d+(?:\.\d*)?)(?:e[-+]?\d+)?$/i;

function toNumber(text: string): number | bigint | undefined {
  if (!/^[-+.\d]/.test(text)) return undefined;
  const plain = text.replaceAll('_', '');
  const [, sign, digits] = INTEGER.exec(plain) ?? [];
  if (digits !== undefined) {
    const integer = BigInt(digits.replace(/^0(?=\d)/, '0o')) * (sign === '-' ? -1n : 1n);
    return Number.isSafeInteger(Number(integer)) ? Number(integer) : integer;
  }
  return FLOAT.test(plain) && Number.isFinite(Number(plain)) ? Number(plain) : undefined;
}

function scalar(name: string, resolve: (text: string) => boolean, construct: (text: string) => unknown) {
  return new Type(`tag:yaml.org,2002:${name}`, {
    kind: 'scalar',
    resolve: (text: string | null) => resolve(text ?? ''),
    construct: (text: string | null) => construct(text ?? ''),
  });
}

const isNumber = (text: string) => toNumber(text) !== undefined;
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
    scalar('int', isNumber, toNumber),
    scalar('merge', isMerge, String),
  ],
  explicit: [scalar('float', isNumber, toNumber), scalar('binary', always, fromBase64), ...otherTags],
});
