import { UsageError } from '../errors.js';
import { splitAtDeployCommand } from './command-words.js';
import type { ConnectionFlags, PolicyFlags, ScopeFlags } from './flags.js';
import { connectionOf, manifestsGivenTwice, rendersApps, type DeployFlag } from './options.js';

type Flags = ConnectionFlags & ScopeFlags & PolicyFlags & { filename?: string[] };

/**
 * Parses a command line that may end in `-- DEPLOY COMMAND`. If it does, that is rendered, and the flags come back with
 * `deploy` and with the cluster and namespace that both sides agree on.
 */
export async function parseWithDeployCommand<Parsed extends { flags: Flags }>(
  argv: string[],
  parse: (own: string[]) => Promise<Parsed>,
  progress: (text: string) => void,
): Promise<Omit<Parsed, 'flags'> & { flags: Parsed['flags'] & DeployFlag }> {
  const { own, command } = splitAtDeployCommand(argv);
  const parsed = await parse(own);
  if (!command) return parsed;

  const { flags } = parsed;
  const [namespace, second] = flags.namespace ?? [];
  if (second !== undefined) throw new UsageError('A deploy command has one namespace.', 'Give -n once.');
  if (flags.source ?? flags.filename) throw twoSources();

  if (rendersApps(flags)) throw manifestsGivenTwice();
  progress('Rendering the deploy command');
  const { renderDeployCommand } = await import('../deployers/command/deploy-command.js');
  const deploy = await renderDeployCommand(command, { ...connectionOf(flags), namespace });
  const { manager } = deploy.stated;
  if (flags.to !== undefined && flags.to !== manager) {
    throw new UsageError(
      `--to names ${flags.to}, but the deploy command applies as ${manager}.`,
      'Leave out --to.',
    );
  }

  const { kubeconfig, context, as, asGroups, namespace: agreed } = deploy.destination;
  const settled = { kubeconfig, context, as, 'as-group': asGroups, namespace: agreed ? [agreed] : undefined };
  return { ...parsed, flags: { ...flags, ...settled, to: undefined, deploy } };
}

export function twoSources(): UsageError {
  return new UsageError(
    'The deploy command gives the manifests, and files were named too.',
    'Give one or the other.',
  );
}
