import { namesInText } from '../model/fieldset/path.js';
import { isObject, type Json } from '../model/json/value.js';
import type { KubeObject } from '../model/object/object.js';
import type { DryRunResult } from './dry-runs.js';

/** The server names only the first unknown field of each map. */
const MOST_ROUNDS = 10;
const UNKNOWN_FIELD = /(?:^|\s)(\.[^\n]*?): field not declared in schema/g;

/** The manifest without the fields that its type lacks, as Flux sends it. Only a refused apply can name those. */
export async function withoutUnknownFields(
  given: KubeObject,
  apply: (manifest: KubeObject) => Promise<DryRunResult>,
): Promise<{ manifest: KubeObject; unknown: string[] }> {
  let manifest = given;
  const unknown: string[] = [];
  for (let round = 0; round < MOST_ROUNDS; round++) {
    const answer = await apply(manifest);
    const message = answer.outcome === 'refused' ? answer.message : '';
    const paths = Array.from(message.matchAll(UNKNOWN_FIELD), ([, path = '']) => path);
    if (paths.every((path) => unknown.includes(path))) break;
    unknown.push(...paths);
    for (const path of paths) manifest = withoutField(manifest, namesInText(path)) as KubeObject;
  }
  return { manifest, unknown };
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
  return paths.map((path) => `Its type has no field ${path}, so its deployer leaves that out.`);
}
