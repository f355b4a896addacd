import { statSync } from 'node:fs';
import { delimiter, resolve } from 'node:path';
import { UsageError } from '../../errors.js';
import { loadKubeconfig, selectContext, type ConnectOptions } from '../../kube/index.js';

/** Where to deploy, and as whom. */
export interface Destination extends Pick<ConnectOptions, 'kubeconfig' | 'context' | 'as' | 'asGroups'> {
  namespace?: string;
}

/** What a deploy command and its environment say of that. The last three take the place of the context's own. */
export interface NamedDestination extends Destination {
  server?: string;
  cluster?: string;
  user?: string;
}

export interface Agreement {
  /** For fieldmend's own requests. */
  own: Destination;
  /** For the command. Only whom it impersonates can differ. */
  command: Destination;
  env: NodeJS.ProcessEnv;
}

/** Works out the one cluster and namespace. What either side names holds for both, and naming two is an error. */
export async function agreeOnDestination(own: Destination, command: NamedDestination): Promise<Agreement> {
  const [ownFile, commandFile] = [own, command].map(({ kubeconfig }) => kubeconfig && resolve(kubeconfig));
  const kubeconfig = theOne('kubeconfig', ownFile, commandFile);
  const namespace = theOne('namespace', own.namespace, command.namespace);

  const config = await loadKubeconfig(kubeconfig);
  const selected = selectContext(config, theOne('context', own.context, command.context));
  const entry = config.contexts.get(selected.name);
  for (const part of ['cluster', 'user'] as const) {
    if (command[part] && command[part] !== entry?.[part]) throw notInContext(part, selected.name);
  }
  if (command.server && !isSameServer(command.server, selected.server))
    throw notInContext('API server', selected.name);

  // The command would find a pipe empty, and fall back on a cluster of its own choosing.
  if (config.files.some((file) => statSync(file, { throwIfNoEntry: false })?.isFIFO())) {
    throw new UsageError(
      'The kubeconfig is a pipe, which fieldmend and the deploy command cannot both read.',
      'Save it to a file.',
    );
  }

  // The context is named to both, since the current one can change while the command runs. A pod's own has no name.
  const place = { kubeconfig, namespace, context: entry && selected.name };
  const identity = ({ as, asGroups }: Destination) => ({ as, asGroups });
  const impersonates = ({ as, asGroups = [] }: Destination) => Boolean(as) || asGroups.length > 0;
  return {
    own: { ...place, ...identity(impersonates(own) ? own : command) },
    command: { ...place, ...identity(impersonates(command) ? command : own) },
    // Some builds of kubectl have a default kubeconfig of their own.
    env: { ...process.env, ...(entry && { KUBECONFIG: config.files.join(delimiter) }) },
  };
}

function theOne(what: string, own?: string, command?: string): string | undefined {
  if (!own || !command || own === command) return own || command || undefined;
  throw new UsageError(
    `fieldmend was given the ${what} "${own}", and the deploy command or its environment "${command}".`,
    'Name it once. It then holds for both.',
  );
}

function isSameServer(typed: string, server: URL): boolean {
  const url = typed.includes('://') ? typed : `${server.protocol}//${typed}`;
  const plain = ({ href }: URL) => href.replace(/\/+$/, '');
  return URL.canParse(url) && plain(new URL(url)) === plain(server);
}

/** The commands that fieldmend prints, `undo` among them, can name a cluster only by its context. */
function notInContext(what: string, context: string): UsageError {
  return new UsageError(
    `The deploy command or its environment names another ${what} than the context "${context}" has.`,
    'Make a context for it in the kubeconfig, and name that context.',
  );
}
