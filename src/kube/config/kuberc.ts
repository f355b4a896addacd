import { readFile } from 'node:fs/promises';
import { homedir } from 'node:os';
import { join, normalize } from 'node:path';
import { UsageError } from '../../errors.js';
import { decodeText, Malformed, parseDocuments } from '../../input/index.js';
import { getField, listAt, textAt, type Json } from '../../model/json/value.js';
import { groupOf } from '../../model/object/object.js';

/** A kuberc's limit on the credential plugins that a kubeconfig may run. Under `DenyAll` nothing is allowed. */
export interface PluginPolicy {
  file: string;
  allowed: string[];
}

/** The kuberc forbids a plugin, or cannot say whether it does. Logging in again would not help. */
export class PluginPolicyError extends UsageError {}

type Broken = (problem: string) => UsageError;

/** Undefined where kubectl would read none. */
function kubercFile(): string | undefined {
  const { KUBERC, KUBECTL_KUBERC } = process.env;
  if (KUBERC === 'off' || KUBECTL_KUBERC?.toLowerCase() === 'false') return undefined;
  return KUBERC || join(homedir(), '.kube', 'kuberc');
}

async function readPreference(file: string, broken: Broken): Promise<Json | undefined> {
  let documents: Json[];
  try {
    documents = parseDocuments(decodeText(await readFile(file))).filter((document) => document !== null);
  } catch (error) {
    if (error instanceof Malformed) throw broken(`is ${error.message} (line ${error.line})`);
    const { code = 'unknown error' } = error as NodeJS.ErrnoException;
    if (code === 'ENOENT' && !process.env.KUBERC) return undefined;
    throw broken(`cannot be read (${code})`);
  }
  const preference = documents.find(isPreference);
  if (!preference && documents.length > 0) throw broken('holds no Preference of kubectl.config.k8s.io');
  return preference;
}

/** The flags that the kuberc adds to a kubectl command which lacks them. */
export async function readKubercDefaults(command: string): Promise<{ name: string; value: string }[]> {
  const file = kubercFile();
  if (file === undefined) return [];
  const preference = await readPreference(
    file,
    (problem) => new UsageError(`The kuberc ${file} ${problem}.`, 'Correct it, or set KUBERC=off.'),
  );
  // v1alpha1 says overrides and flags where v1beta1 says defaults and options.
  return [...listAt(preference, 'defaults'), ...listAt(preference, 'overrides')]
    .filter((entry) => textAt(entry, 'command')?.trim() === command)
    .flatMap((entry) => [...listAt(entry, 'options'), ...listAt(entry, 'flags')])
    .map((option) => ({ name: textAt(option, 'name') ?? '', value: textAt(option, 'default') ?? '' }));
}

/** Undefined where any plugin may run. kubectl only warns of a broken ~/.kube/kuberc; this lets no plugin run. */
export async function readPluginPolicy(): Promise<PluginPolicy | undefined> {
  const file = kubercFile();
  if (file === undefined) return undefined;
  const broken: Broken = (problem) =>
    new PluginPolicyError(
      `The kuberc ${file} ${problem}, so no credential plugin may run.`,
      'Correct it, or name another with KUBERC.',
    );
  const preference = await readPreference(file, broken);
  const policy = getField(preference, 'credentialPluginPolicy') ?? '';
  const allowlist = getField(preference, 'credentialPluginAllowlist') ?? null;
  if (policy === 'Allowlist') {
    const allowed = (Array.isArray(allowlist) ? allowlist : []).map(commandOf);
    if (allowed.length > 0 && allowed.every((command) => command !== undefined)) return { file, allowed };
    throw broken('needs a credentialPluginAllowlist in which each entry has one command, with no ./ or //');
  }
  if (policy !== '' && policy !== 'AllowAll' && policy !== 'DenyAll')
    throw broken('has a credentialPluginPolicy other than AllowAll, DenyAll or Allowlist');
  if (allowlist !== null) throw broken('has a credentialPluginAllowlist, but not the policy Allowlist');
  return policy === 'DenyAll' ? { file, allowed: [] } : undefined;
}

function isPreference(document: Json): boolean {
  const group = groupOf(textAt(document, 'apiVersion') ?? '');
  return group === 'kubectl.config.k8s.io' && textAt(document, 'kind') === 'Preference';
}

/** kubectl 1.35 spells `command` as `name`. */
function commandOf(entry: Json): string | undefined {
  const name = textAt(entry, 'name');
  const command = textAt(entry, 'command') ?? name;
  return command && command === (name ?? command) && command === normalize(command) ? command : undefined;
}
