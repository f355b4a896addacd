import { closeSync, ftruncateSync, openSync, writeFileSync } from 'node:fs';
import { readFile, stat } from 'node:fs/promises';
import { UsageError } from '../../errors.js';
import { decodeText, Malformed, parseConfig, yamlText } from '../../input/index.js';
import { getField, getIn, isObject, listAt, type Json, type JsonObject } from '../../model/json/value.js';

export const CHECK_IT = 'Check it with `kubectl config view`, or name another with --kubeconfig.';

/** Where a user is defined. */
export interface UserSource {
  file: string;
  name: string;
}

export type ProviderConfig = Partial<Record<string, string>>;

/** `--kubeconfig <(...)` can be read only once, and each cluster of a run needs it. */
const pipes = new Map<string, Promise<Buffer>>();

export async function readKubeconfigFile(file: string, required: boolean): Promise<JsonObject> {
  let document: Json;
  try {
    if (!(await stat(file)).isFile() && !pipes.has(file)) pipes.set(file, readFile(file));
    document = parseConfig(decodeText(await (pipes.get(file) ?? readFile(file)))) ?? {};
  } catch (error) {
    if (error instanceof Malformed)
      throw new UsageError(`The kubeconfig ${file} is ${error.message} (line ${error.line}).`, CHECK_IT);
    const { code } = error as NodeJS.ErrnoException;
    if (code === 'ENOENT' && !required) return {};
    const problem = code === 'ENOENT' ? 'does not exist' : `cannot be read (${code ?? 'unknown error'})`;
    throw new UsageError(`The kubeconfig ${file} ${problem}.`, 'Check --kubeconfig and KUBECONFIG.');
  }
  if (!isObject(document) || (document.kind ?? 'Config') !== 'Config') {
    throw new UsageError(`${file} is not a kubeconfig.`, CHECK_IT);
  }
  return document;
}

/** The settings of a user's auth-provider, as the file has them now. */
export async function readProviderConfig(
  source: UserSource | undefined,
): Promise<ProviderConfig | undefined> {
  return source && providerConfigIn(await readKubeconfigFile(source.file, false), source.name);
}

/** Writes the whole file again, as kubectl does. */
export async function updateProviderConfig(
  source: UserSource | undefined,
  changes: ProviderConfig,
): Promise<void> {
  const document = source && (await readKubeconfigFile(source.file, true));
  const config = document && providerConfigIn(document, source.name);
  if (!config || pipes.has(source.file)) throw new Error('no kubeconfig file holds the user');
  Object.assign(config, changes);
  const text = yamlText(document);
  // In place, which keeps links, owner and mode; in one step, which no interrupt can split; never empty in between.
  const descriptor = openSync(source.file, 'r+');
  try {
    writeFileSync(descriptor, text);
    ftruncateSync(descriptor, Buffer.byteLength(text));
  } finally {
    closeSync(descriptor);
  }
}

function providerConfigIn(document: JsonObject, name: string): ProviderConfig | undefined {
  const user = listAt(document, 'users').find((each) => getField(each, 'name') === name);
  const config = getIn(user, 'user', 'auth-provider', 'config');
  return isObject(config) ? (config as ProviderConfig) : undefined;
}
