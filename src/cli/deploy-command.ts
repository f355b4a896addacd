import { existsSync } from 'node:fs';
import { programOf } from '../deployers/command/program.js';
import { UsageError } from '../errors.js';
import { hideInText } from '../report/formats/hidden-value.js';
import type { ConnectionFlags, PolicyFlags, ScopeFlags } from './flags.js';
import { connectionOf, type DeployFlag } from './options.js';

type Flags = ConnectionFlags & ScopeFlags & PolicyFlags & { filename?: string[] };

/** What marks some other program's command line, which fieldmend must refuse and not take for file names. */
const VERBS = ['install', 'upgrade', 'apply', 'build', 'template', 'sync'];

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

  progress('Rendering the deploy command');
  const { renderDeployCommand } = await import('../deployers/command/deploy-command.js');
  const deploy = await renderDeployCommand(command, { ...connectionOf(flags), namespace }).catch(
    (error: unknown) => {
      // The program's message can also quote a credential from a file of values, or from a repository's URL.
      throw error instanceof UsageError
        ? new UsageError(hideInText(error.message, 'credentials'), error.suggestion)
        : error;
    },
  );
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

/** `--` also ends the flags before names of files, and a folder may well be called helm. */
function splitAtDeployCommand(argv: string[]): { own: string[]; command?: string[] } {
  const dashes = argv.indexOf('--');
  const [own, rest] = dashes < 0 ? [argv, []] : [argv.slice(0, dashes), argv.slice(dashes + 1)];
  // Left to the parser, the command's flags would be repeated in its complaint, passwords and all.
  if (own.some((word, index) => programOf(word) && isCommand(own.slice(index), VERBS.slice(0, 3)))) {
    throw new UsageError(
      'A deploy command goes after --.',
      'For example: fieldmend check -- helm upgrade web ./chart',
    );
  }
  const [first = ''] = rest;
  const areFiles = rest.every((word) => word === '-' || existsSync(word));
  return !areFiles && (programOf(first) ?? isCommand(rest, VERBS)) ? { own, command: rest } : { own: argv };
}

function isCommand([, ...words]: string[], verbs: string[]): boolean {
  return words.some((word) => verbs.includes(word) && !existsSync(word));
}
