import { homedir } from 'node:os';
import { delimiter, dirname, join, resolve } from 'node:path';
import { UsageError } from '../../errors.js';
import { getField, isObject, textAt, type Json, type JsonObject } from '../../model/json/value.js';
import { CHECK_IT, readKubeconfigFile, type ProviderConfig } from './kubeconfig-file.js';

export interface ClusterEntry {
  server?: string;
  'certificate-authority'?: string;
  'certificate-authority-data'?: string;
  'insecure-skip-tls-verify'?: boolean;
  'tls-server-name'?: string;
  'proxy-url'?: string;
  'disable-compression'?: boolean;
  extensions?: { name?: string; extension?: Json }[];
}

export interface ExecEntry {
  apiVersion?: string;
  command?: string;
  args?: string[];
  env?: { name: string; value: string }[];
  installHint?: string;
  provideClusterInfo?: boolean;
  interactiveMode?: string;
}

export interface UserEntry {
  'client-certificate'?: string;
  'client-certificate-data'?: string;
  'client-key'?: string;
  'client-key-data'?: string;
  token?: string;
  tokenFile?: string;
  username?: string;
  password?: string;
  exec?: ExecEntry;
  'auth-provider'?: { name?: string; config?: ProviderConfig };
  as?: string;
  'as-uid'?: string;
  'as-groups'?: string[];
  'as-user-extra'?: Record<string, string[]>;
}

export interface ContextEntry {
  cluster?: string;
  user?: string;
  namespace?: string;
}

export interface Kubeconfig {
  /** Where it was looked for, whether or not the files exist. */
  files: string[];
  currentContext?: string;
  clusters: Map<string, ClusterEntry>;
  users: Map<string, UserEntry>;
  contexts: Map<string, ContextEntry>;
  /** The file that defines each user. */
  userFiles: Map<string, string>;
}

const FILE_FIELDS = ['certificate-authority', 'client-certificate', 'client-key', 'tokenFile'];

/** Merges as kubectl does: the first file to set a name or `current-context` wins, and missing files are skipped. */
export async function loadKubeconfig(explicit?: string): Promise<Kubeconfig> {
  const listed = process.env.KUBECONFIG?.split(delimiter).filter(Boolean) ?? [];
  const files = explicit ? [explicit] : listed.length > 0 ? listed : [join(homedir(), '.kube', 'config')];
  const merged: Kubeconfig = {
    files,
    clusters: new Map(),
    users: new Map(),
    contexts: new Map(),
    userFiles: new Map(),
  };
  for (const file of files) {
    const document = await readKubeconfigFile(file, Boolean(explicit));
    merged.currentContext ??= textAt(document, 'current-context');
    for (const section of ['cluster', 'user', 'context'] as const) {
      const entries: Map<string, object> = merged[`${section}s`];
      for (const [name, entry] of namedEntries(document, section, file)) {
        if (entries.has(name)) continue;
        entries.set(name, withAbsolutePaths(entry, dirname(file)));
        if (section === 'user') merged.userFiles.set(name, file);
      }
    }
  }
  return merged;
}

function namedEntries(document: JsonObject, section: string, file: string): Map<string, JsonObject> {
  const invalid = (problem: string) => new UsageError(`The kubeconfig ${file} ${problem}.`, CHECK_IT);
  const items = document[`${section}s`] ?? [];
  if (!Array.isArray(items)) throw invalid(`has "${section}s" that is not a list`);
  const entries = new Map<string, JsonObject>();
  for (const item of items) {
    const name = getField(item, 'name') ?? '';
    const entry = getField(item, section) ?? {};
    if (typeof name !== 'string' || !isObject(entry)) throw invalid(`has a malformed ${section}`);
    if (entries.has(name)) throw invalid(`defines the ${section} "${name}" twice`);
    const mistyped = mistypedField(entry);
    if (mistyped)
      throw invalid(`has a value of the wrong type for "${mistyped}" in the ${section} "${name}"`);
    entries.set(name, entry);
  }
  return entries;
}

const isString = (value: Json | undefined) => typeof value === 'string';
const isBoolean = (value: Json) => typeof value === 'boolean';
const listOf = (isItem: (item: Json) => boolean) => (value: Json) =>
  Array.isArray(value) && value.every(isItem);

const FIELD_TYPES: [names: RegExp, fits: (value: Json) => boolean][] = [
  [/^(server|cluster|user|namespace|token(File)?|username|password|as(-uid)?|command)$/, isString],
  [/^(certificate-authority|client-certificate|client-key)(-data)?$|^(proxy-url|tls-server-name)$/, isString],
  [/^(insecure-skip-tls-verify|disable-compression|provideClusterInfo)$/, isBoolean],
  [/^(as-groups|args)$/, listOf(isString)],
  [/^(env|extensions)$/, listOf(isObject)],
  [/^(exec|auth-provider)$/, (value) => isObject(value) && !mistypedField(value)],
  [
    /^config$/,
    (value) => isObject(value) && Object.values(value).every((each) => each === null || isString(each)),
  ],
  [/^as-user-extra$/, (value) => isObject(value) && Object.values(value).every(listOf(isString))],
];

function mistypedField(entry: JsonObject): string | undefined {
  return Object.entries(entry).find(
    ([name, value]) =>
      value !== null && FIELD_TYPES.some(([names, fits]) => names.test(name) && !fits(value)),
  )?.[0];
}

function withAbsolutePaths(entry: JsonObject, folder: string): JsonObject {
  for (const field of FILE_FIELDS) {
    const path = textAt(entry, field);
    if (path) entry[field] = resolve(folder, path);
  }
  const { exec } = entry;
  // A bare command is looked up on PATH.
  if (isObject(exec) && typeof exec.command === 'string' && /[/\\]/.test(exec.command)) {
    exec.command = resolve(folder, exec.command);
  }
  return entry;
}
