type Labels = Record<string, string>;
export type LabelTest = (labels: Labels) => boolean;

const KEY = String.raw`(?:[a-z\d](?:[a-z\d.-]*[a-z\d])?/)?[A-Za-z\d](?:[\w.-]*[A-Za-z\d])?`;
const EXISTS = new RegExp(String.raw`^(!?)\s*(${KEY})$`);
const EQUALS = new RegExp(String.raw`^(${KEY})\s*(==?|!=)\s*([\w.-]*)$`);
const IN_SET = new RegExp(String.raw`^(${KEY})\s+(in|notin)\s*\(([\w.,\s-]*)\)$`);
const COMPARES = new RegExp(String.raw`^(${KEY})\s*([<>])\s*(\d+)$`);
const COMMA_OUTSIDE_SET = /,(?![^(]*\))/;

/** A selector as the API server reads it, for where there is no server. Undefined if it is not valid. */
export function parseLabelSelector(selector: string): LabelTest | undefined {
  if (selector.trim() === '') return () => true;
  const tests = selector.split(COMMA_OUTSIDE_SET).map((text) => parseRequirement(text.trim()));
  return tests.every((test) => test !== undefined)
    ? (labels) => tests.every((test) => test(labels))
    : undefined;
}

function parseRequirement(text: string): LabelTest | undefined {
  const [, not, bare] = EXISTS.exec(text) ?? [];
  if (bare) return (labels) => Object.hasOwn(labels, bare) === (not === '');

  const [, key, operator, operand] = EQUALS.exec(text) ?? IN_SET.exec(text) ?? COMPARES.exec(text) ?? [];
  if (key === undefined || operand === undefined) return undefined;
  if (operator === '<' || operator === '>') {
    const sign = operator === '>' ? 1 : -1;
    return ({ [key]: value = '' }) =>
      /^\d+$/.test(value) && Math.sign(Number(value) - Number(operand)) === sign;
  }
  const values = operand.split(',').map((value) => value.trim());
  const negated = operator === '!=' || operator === 'notin';
  return (labels) => values.some((value) => labels[key] === value) !== negated;
}
