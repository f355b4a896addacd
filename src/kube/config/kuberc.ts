import { readFile } from 'node:fs/promises';
import { homedir } from 'node:os';
import { join, normalize } from 'node:path';
import { UsageError } from '../../errors.js';
import { decodeText, Malformed, parseDocuments } from '../../input/index.js';
import { textAt } from '../../model/json/lenient.js';
import { getField, type Json } from '../../model/json/value.js';
import { groupOf } from '../../model/object/object.js';

/** A kuberc's limit on the credential plugins that a kubeconfig may run. Under `DenyAll` nothing is allowed. */
export interface PluginPolicy {
  file: string;
  allowed: string[];
}

/** The kuberc forbids a plugin, or cannot say whether it does. Logging in again would not help. */
export class PluginPolicyError extends UsageError {}

/** Undefined where any plugin may run. kubectl only warns of a broken ~/.kube/kuberc; this lets no plugin run. */
export async function readPluginPolicy(): Promise<PluginPolicy | undefined> {
  const { KUBERC, KUBECTL_KUBERC } = process.env;
  if (KUBERC === 'off' || KUBECTL_KUBERC?.toLowerCase() === 'false') return undefined;
  const file = KUBERC || join(homedir(), '.kube', 'kuberc');
  const broken = (problem: string) =>
    new PluginPolicyError(
      `The kuberc ${file} ${problem}, so no credential plugin may run.`,
      'Correct it, or name another with KUBERC.',
    );

  let documents: Json[];
  try {
    documents = parseDocuments(decodeText(await readFile(file))).filter((document) => document !== null);
  } catch (error) {
    if (error instanceof Malformed) throw broken(`is ${error.message} (line ${error.line})`);
    const { code = 'unknown error' } = error as NodeJS.ErrnoException;
    if (code === 'ENOENT' && !KUBERC) return undefined;
    throw broken(`cannot be read (${code})`);
  }
  const preference = documents.find(isPreference);
  if (!preference && documents.length > 0) throw broken('holds no Preference of kubectl.config.k8s.io');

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
