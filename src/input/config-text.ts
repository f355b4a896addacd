import { YAMLException } from 'js-yaml';
import { tryParseJson } from '../model/json/text.js';
import type { Json } from '../model/json/value.js';
import { Malformed } from './parse/malformed.js';
import { loadYaml } from './parse/yaml-load.js';

/** JSON or the first YAML document, as Kubernetes tools read a kubeconfig or a setting. */
export const parseConfig = (text: string): Json => parseDocuments(text)[0] ?? null;

export function parseDocuments(text: string): Json[] {
  const json = tryParseJson(text);
  if (json !== undefined) return [json];
  try {
    return loadYaml(text).documents;
  } catch (error) {
    if (!(error instanceof YAMLException)) throw error;
    // The parser's own message quotes the line, which may hold a credential.
    const line = Math.min(error.mark.line + 1, text.trimEnd().split('\n').length);
    throw new Malformed(line, 'not valid YAML', 'Correct that line.');
  }
}

export function tryParseConfig(text: string): Json | undefined {
  try {
    return parseConfig(text);
  } catch {
    return undefined;
  }
}
