import { tryParseJson, type Json } from '../model/json/index.js';
import { encodingOf } from './parse/decode.js';
import { Malformed } from './parse/malformed.js';

/** A kubeconfig or a plugin's answer, as client-go reads one: JSON or the first YAML document, in UTF-8 or UTF-16. */
export async function parseConfig(bytes: Uint8Array): Promise<Json> {
  const text = new TextDecoder(encodingOf(bytes)).decode(bytes);
  const json = tryParseJson(text);
  if (json !== undefined) return json;
  const [{ loadAll, YAMLException }, { KUBERNETES_SCHEMA }] = await Promise.all([
    import('js-yaml'),
    import('./parse/yaml-schema.js'),
  ]);
  try {
    return (loadAll(text, null, { schema: KUBERNETES_SCHEMA, json: true })[0] ?? null) as Json;
  } catch (error) {
    if (!(error instanceof YAMLException)) throw error;
    // The parser's own message quotes the line, which may hold a credential.
    const line = Math.min(error.mark.line + 1, text.trimEnd().split('\n').length);
    throw new Malformed(line, 'not valid YAML', 'Correct that line.');
  }
}
