import type { SchemaChange } from '../../forecast/index.js';
import { formatPath } from '../../model/fieldset/path.js';
import { resolve } from '../../model/fieldset/resolve.js';
import { getIn, isObject, jsonEqual, textsAt, type Json, type JsonObject } from '../../model/json/value.js';
import type { KubeObject } from '../../model/object/object.js';

/** The rules of a schema that can be tested without a server. Those in CEL, and formats, cannot. */
const PLAIN_RULES = ['type', 'enum', 'minimum', 'maximum', 'minLength', 'maxLength', 'pattern'];

/**
 * What a CRD that the server does not have yet would refuse in a manifest, worded as the server would. Like the server,
 * it lets a value pass that the live object has already.
 */
export async function faultUnderComingRules(
  { lost, changed }: SchemaChange,
  live: KubeObject,
  isStrict: boolean,
): Promise<string | undefined> {
  if (isStrict && lost.length > 0) {
    const fields = lost.map((path) => `unknown field "${formatPath(path).slice(1)}"`);
    return `by the CRD of this deploy, strict decoding error: ${fields.join(', ')}`;
  }
  for (const { path, value, schema } of changed) {
    const fault = jsonEqual(resolve(live, path), value) ? undefined : await faultIn(value, schema);
    if (fault !== undefined)
      return `by the CRD of this deploy, ${formatPath(path) || 'it'} is invalid: ${fault}`;
  }
  return undefined;
}

async function faultIn(value: Json, schema: JsonObject): Promise<string | undefined> {
  const isLacking = (name: string) =>
    isObject(value) && (value[name] ?? getIn(schema, 'properties', name, 'default')) === undefined;
  const lacking = textsAt(schema, 'required').find(isLacking);
  if (lacking !== undefined) return `${lacking} is required`;
  const { fromJSONSchema } = await import('zod');
  const rules = Object.entries(schema).filter(([name]) => PLAIN_RULES.includes(name));
  try {
    const checked = fromJSONSchema(Object.fromEntries(rules)).safeParse(value);
    return typeof value === 'bigint' ? undefined : checked.error?.issues[0]?.message;
  } catch {
    // Go reads some patterns that JavaScript does not.
    return undefined;
  }
}
