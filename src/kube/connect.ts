import { printable } from '../model/text/printable.js';
import type { Cluster } from './cluster.js';
import { noKubeconfig, selectContext, type Context } from './config/context.js';
import { loadKubeconfig } from './config/kubeconfig.js';
import { routeTo } from './http/route.js';
import { Transport, type Limits } from './http/transport.js';

export interface ConnectOptions extends Limits {
  kubeconfig?: string;
  context?: string;
  as?: string;
  asGroups?: string[];
  /** Gets one printable line for each request and each retry, never with a body or a credential. */
  log?: (line: string) => void;
  /** Where a pod's token, CA and namespace are mounted, if not in the usual place. */
  serviceAccountFolder?: string;
}

/** Reads the kubeconfig and sends nothing yet: `discover` makes first contact. */
export async function connect(options: ConnectOptions): Promise<Cluster> {
  const config = await loadKubeconfig(options.kubeconfig);
  const selected = selectContext(config, options.context, options.serviceAccountFolder);
  const user = { ...selected.user };
  if (options.as) user.as = options.as;
  if (options.asGroups?.length) user['as-groups'] = options.asGroups;
  const { log } = options;
  const context: Context = {
    ...selected,
    user,
    log: log && ((line) => log(printable(`[${selected.name}] ${line}`))),
  };
  return new Transport(context, await routeTo(context), options);
}

/** Every context's name, sorted. To have none is a `UsageError`. */
export async function listContexts(kubeconfig?: string): Promise<string[]> {
  const config = await loadKubeconfig(kubeconfig);
  if (config.contexts.size === 0) throw noKubeconfig(config);
  return [...config.contexts.keys()].sort();
}
