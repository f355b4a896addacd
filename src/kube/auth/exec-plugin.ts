import { spawn } from 'node:child_process';
import { isatty } from 'node:tty';
import { decodeText, tryParseConfig } from '../../input/index.js';
import { getIn, textAt, type Json } from '../../model/json/value.js';
import type { ClusterEntry, ExecEntry } from '../config/kubeconfig.js';

export interface PluginCredential {
  token?: string;
  cert?: string;
  key?: string;
  /** Milliseconds since the epoch. */
  expiresAt: number;
}

const CLUSTER_EXTENSION = 'client.authentication.k8s.io/exec';

// Plugins share the terminal, and often a token cache, so those of several contexts take turns.
let lastRun: Promise<unknown> = Promise.resolve();

/** Runs a client-go credential plugin. Its stderr and prompts reach the user; its stdout is never quoted. */
export async function runExecPlugin(
  program: string,
  exec: ExecEntry,
  cluster: ClusterEntry,
  ca: Buffer | undefined,
): Promise<PluginCredential> {
  const { command, apiVersion } = exec;
  if (!command || !apiVersion) throw new Error('the credential plugin needs a command and an apiVersion');
  const failure = (problem: string) => new Error(`the credential plugin ${command} ${problem}`);
  const interactive = exec.interactiveMode !== 'Never' && isatty(0);
  if (exec.interactiveMode === 'Always' && !interactive) throw failure('needs a terminal');

  const spec = { interactive, cluster: exec.provideClusterInfo ? clusterInfo(cluster, ca) : undefined };
  const env = {
    ...process.env,
    ...Object.fromEntries((exec.env ?? []).map(({ name, value }) => [name, value])),
    KUBERNETES_EXEC_INFO: JSON.stringify({ kind: 'ExecCredential', apiVersion, spec }),
  };
  const run = () =>
    new Promise<Buffer>((resolve, reject) => {
      const child = spawn(program, exec.args ?? [], {
        env,
        stdio: [interactive ? 'inherit' : 'ignore', 'pipe', 'inherit'],
      });
      const chunks: Buffer[] = [];
      child.stdout.on('data', (chunk: Buffer) => chunks.push(chunk));
      child.on('error', ({ code }: NodeJS.ErrnoException) => {
        const hint = exec.installHint ? `. ${exec.installHint.trim()}` : '';
        reject(failure(code === 'ENOENT' ? `was not found${hint}` : `could not be started (${code ?? ''})`));
      });
      child.on('close', (code, signal) => {
        if (code === 0) resolve(Buffer.concat(chunks));
        else reject(failure(signal ? `was ended by ${signal}` : `failed with exit code ${code ?? ''}`));
      });
    });
  const output = lastRun.then(run, run);
  lastRun = output;
  return readCredential(tryParseConfig(decodeText(await output)), apiVersion, failure);
}

function clusterInfo(cluster: ClusterEntry, ca: Buffer | undefined): object {
  return {
    server: cluster.server,
    'tls-server-name': cluster['tls-server-name'],
    'insecure-skip-tls-verify': cluster['insecure-skip-tls-verify'],
    'certificate-authority-data': ca?.toString('base64'),
    'proxy-url': cluster['proxy-url'],
    'disable-compression': cluster['disable-compression'],
    config: cluster.extensions?.find(({ name }) => name === CLUSTER_EXTENSION)?.extension ?? null,
  };
}

function readCredential(
  document: Json | undefined,
  apiVersion: string,
  failure: (problem: string) => Error,
): PluginCredential {
  if (getIn(document, 'apiVersion') !== apiVersion) {
    throw failure(`did not print an ExecCredential of ${apiVersion}`);
  }
  const status = (name: string) => textAt(document, 'status', name);
  const [token, cert, key] = ['token', 'clientCertificateData', 'clientKeyData'].map(status);
  if (!token && !(cert && key)) throw failure('gave neither a token nor a certificate and its key');
  return { token, cert, key, expiresAt: Date.parse(status('expirationTimestamp') ?? '') || Infinity };
}
