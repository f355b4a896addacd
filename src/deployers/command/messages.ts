// What may be repeated of an error of Helm or kubectl. Their parsers quote the value that they stumble over, which may
// be a password from any file of values.

import { HIDDEN } from '../../model/object/redact.js';

/** Each matches a quotation of a value, and leaves the words that name the cause. */
const QUOTATIONS = [
  // Go's YAML and JSON parsers
  /(?<=\banchor )'.*?'(?= (?:referenced|value))/gs,
  /(?<=!!\w+ )`.*`/gs,
  /(?<=\binvalid character )'\\?.+?'/gs,
  /(?<=\b(?:invalid|unsupported) map key(?::| of type:) ).*/gs,
  // Kubernetes' decoder, of an object that has no kind
  /(?<= is missing in )'.*'/gs,
  // Helm's templates, schemas and flags
  /(?<=\brange can't iterate over ).*/gs,
  /(?<=\berror calling \w+: .*)(?<!\b(?:executing|no template|with template) )(?<=[ (])"(?:[^"\\]|\\.)*"/gs,
  /(?<=\bat '[^']*': )'.*'(?= (?:does not match|is not valid))/g,
  /(?<=\bfailed parsing --set-json data ).*/gs,
  // Kustomize's generators
  /(?<=\bliteral sources? ).*/gs,
];

/** A program's message on one line, without the values that it quotes. */
export function plainMessage(message: string): string {
  return QUOTATIONS.reduce((text, quotation) => text.replace(quotation, HIDDEN), message)
    .replace(/\s+/g, ' ')
    .trim();
}
