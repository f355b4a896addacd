import which from 'which';
import { PluginPolicyError, readPluginPolicy } from '../config/kuberc.js';

/**
 * What to start for an exec plugin, if the kuberc allows it. Under a policy that is the very file that was
 * checked: left to `spawn`, a PATH in the plugin's own `env` could put another in its place.
 */
export async function allowedProgram(command: string): Promise<string> {
  const policy = await readPluginPolicy();
  if (!policy) return command;
  const locate = (name: string) => which.sync(name, { nothrow: true });
  const program = locate(command);
  if (program && policy.allowed.some((entry) => locate(entry) === program)) return program;
  if (!program && policy.allowed.includes(command))
    throw new Error(`the credential plugin ${command} was not found`);
  throw new PluginPolicyError(
    `The credentialPluginPolicy of ${policy.file} does not let the credential plugin ${command} run.`,
    'If you trust the plugin, name it in credentialPluginAllowlist there, under the policy Allowlist.',
  );
}

/** An auth-provider's `cmd-path` is a line for the shell, which no allowlist can vouch for. */
export async function requireShellAllowed(): Promise<void> {
  const policy = await readPluginPolicy();
  if (!policy) return;
  throw new PluginPolicyError(
    `The credentialPluginPolicy of ${policy.file} does not let an auth-provider's cmd-path run.`,
    'Replace the auth-provider with an exec plugin that the policy allows.',
  );
}
