import { existsSync, readFileSync } from 'node:fs';
import { isIPv6 } from 'node:net';
import { join } from 'node:path';
import { UsageError } from '../../errors.js';
import { didYouMean } from '../../spelling.js';
import type { UserSource } from './kubeconfig-file.js';
import type { ClusterEntry, Kubeconfig, UserEntry } from './kubeconfig.js';

/** A kubeconfig context with its cluster and user looked up. */
export interface Context {
  name: string;
  namespace: string;
  server: URL;
  cluster: ClusterEntry;
  user: UserEntry;
  userSource?: UserSource;
  /** Told of each request that is made on its behalf. */
  log?: (line: string) => void;
}

const SERVICE_ACCOUNT_FOLDER = '/var/run/secrets/kubernetes.io/serviceaccount';
const LIST_CONTEXTS = '`kubectl config get-contexts` lists the contexts.';

/** The named context, else the current one, else the service account of the pod that this runs in. */
export function selectContext(
  config: Kubeconfig,
  requested?: string,
  serviceAccountFolder = SERVICE_ACCOUNT_FOLDER,
): Context {
  const name = requested ?? config.currentContext;
  const pod = inClusterContext(serviceAccountFolder);
  if (name === undefined && pod) return pod;
  if (config.contexts.size === 0) throw noKubeconfig(config);
  if (name === undefined) {
    throw new UsageError(
      'The kubeconfig has no current context.',
      `Choose one with --context. ${LIST_CONTEXTS}`,
    );
  }
  const entry = config.contexts.get(name);
  if (!entry) {
    throw new UsageError(
      `The kubeconfig has no context "${name}".`,
      didYouMean(name, config.contexts.keys()) + LIST_CONTEXTS,
    );
  }
  const cluster = config.clusters.get(entry.cluster ?? '');
  if (!cluster) throw brokenContext(name, `its cluster "${entry.cluster ?? ''}" is not defined`);
  const user = entry.user ?? '';
  const file = config.userFiles.get(user);
  return {
    name,
    namespace: entry.namespace || (pod?.namespace ?? 'default'),
    server: serverUrl(name, cluster),
    cluster,
    // Like kubectl, go on without credentials: an authenticating proxy needs none.
    user: config.users.get(user) ?? {},
    userSource: file === undefined ? undefined : { file, name: user },
  };
}

export function noKubeconfig({ files }: Kubeconfig): UsageError {
  return new UsageError(
    `No kubeconfig with a context was found in ${files.join(', ')}.`,
    'Name one with --kubeconfig or KUBECONFIG.',
  );
}

export function brokenContext(name: string, problem: string): UsageError {
  return new UsageError(
    `The context "${name}" cannot be used: ${problem}.`,
    'Check it with `kubectl config view`, or choose another with --context.',
  );
}

function serverUrl(context: string, { server }: ClusterEntry): URL {
  if (!server) throw brokenContext(context, 'its cluster has no server');
  const url = server.includes('://') ? server : `http://${server}`;
  if (!/^https?:/i.test(url) || !URL.canParse(url)) {
    throw brokenContext(context, 'its server is not an http or https URL');
  }
  return new URL(url);
}

function inClusterContext(folder: string): Context | undefined {
  const { KUBERNETES_SERVICE_HOST: host, KUBERNETES_SERVICE_PORT: port, POD_NAMESPACE } = process.env;
  const tokenFile = join(folder, 'token');
  if (!host || !port || !existsSync(tokenFile)) return undefined;
  const name = 'in-cluster';
  const namespaceFile = join(folder, 'namespace');
  const namespace = existsSync(namespaceFile) ? readFileSync(namespaceFile, 'utf8').trim() : '';
  const cluster = {
    server: `https://${isIPv6(host) ? `[${host}]` : host}:${port}`,
    'certificate-authority': join(folder, 'ca.crt'),
  };
  return {
    name,
    namespace: POD_NAMESPACE || namespace || 'default',
    server: serverUrl(name, cluster),
    cluster,
    user: { tokenFile },
  };
}
