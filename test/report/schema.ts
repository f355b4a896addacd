import { readFileSync } from 'node:fs';
import Ajv from 'ajv';

const source = readFileSync(new URL('../../schema/report.schema.json', import.meta.url), 'utf8');

export const schema = JSON.parse(source);

// The published schema allows keys to be added. Here a key that it does not describe is a fault.
const closed = JSON.parse(source, (_, node) =>
  node?.type === 'object' ? { ...node, additionalProperties: false } : node,
);
const validate = new Ajv({ allErrors: true }).compile(closed);

export function schemaErrors(document) {
  return validate(document)
    ? []
    : validate.errors.map(({ instancePath, message }) => `${instancePath} ${message}`);
}
