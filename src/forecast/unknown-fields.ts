import { namesInText } from '../model/fieldset/path.js';
import { isObject, type Json } from '../model/json/value.js';
import type { KubeObject } from '../model/object/object.js';
import type { DryRunResult } from './dry-runs.js';

/** The server names only the first unknown field of each map. */
const MOST_ROUNDS = 10;
const UNKNOWN_FIELD = /(?:^|\s)(\.[^\n]*?): field not declared in schema/g;

/** The manifest's fields that its type lacks. Only a refused apply can name those. */
export async function findUnknownFields(
  manifest: KubeObject,
  apply: (manifest: KubeObject) => Promise<DryRunResult>,
): Promise<string[]> {
  const unknown: string[] = [];
  for (let round = 0; round < MOST_ROUNDS; round++) {
    const answer = await apply(withoutUnknownFields(manifest, unknown));
    const message = answer.outcome === 'refused' ? answer.message : '';
    const paths = Array.from(message.matchAll(UNKNOWN_FIELD), ([, path = '']) => path);
    if (paths.every((path) => unknown.includes(path))) break;
    unknown.push(...paths);
  }
  return unknown;
}

export function withoutUnknownFields(manifest: KubeObject, unknown: string[]): KubeObject {
  return unknown.reduce((rest, path) => withoutField(rest, namesInText(path)) as KubeObject, manifest);
}

/** A field that one item of a list cannot have, none can. */
function withoutField(value: Json, names: string[]): Json {
  if (Array.isArray(value)) return value.map((item) => withoutField(item, names));
  if (!isObject(value)) return value;
  const [first, ...rest] = names;
  return Object.fromEntries(
    Object.entries(value)
      .filter(([name]) => name !== names.join('.'))
      .map(([name, part]) => [name, name === first ? withoutField(part, rest) : part]),
  );
}

export function describeUnknownFields(paths: string[]): string[] {
  return paths.map((path) => `Its type has no field ${path}, so that is left out.`);
}

/** The fields that a strict request was refused for, in the form that an apply's refusal has them. */
export function unknownFieldsIn(answer: DryRunResult): string[] {
  const list = answer.outcome === 'refused' ? answer.message.split('strict decoding error: ')[1] : undefined;
  return Array.from((list ?? '').matchAll(/unknown field "(.*?)"/g), ([, path = '']) => `.${path}`);
}
