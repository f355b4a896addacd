import { readFile } from 'node:fs/promises';
import type { RequestOptions } from 'node:https';
// The package's own entry imports every generated API class, which takes longer than scanning most clusters.
import { KubeConfig } from '@kubernetes/client-node/dist/config.js';
import { readAuthority } from '../config/authority.js';
import type { Context } from '../config/context.js';
import type { UserEntry } from '../config/kubeconfig.js';
import { idTokenReader } from './oidc.js';

export interface ClientIdentity {
  ca?: Buffer;
  cert?: Buffer | string;
  key?: Buffer | string;
  authorization?: string;
}

/** Returns a reader of all that the kubeconfig gives short of an exec plugin. Each call reads the files afresh. */
export function identityReader(context: Context): () => Promise<ClientIdentity> {
  const provider = context.user['auth-provider']?.name;
  if (provider !== undefined && !['oidc', 'gcp', 'azure'].includes(provider))
    throw new Error(`there is no auth-provider called "${provider}"; use an exec plugin`);
  const config = toKubeConfig(context);
  const readIdToken = provider === 'oidc' ? idTokenReader(context) : undefined;
  return async () => {
    const headers: Record<string, string> = {};
    const options: RequestOptions = { headers };
    await config.applyToHTTPSOptions(options).catch((error: unknown) => {
      if (error instanceof Error && 'path' in error) throw error;
      // For anything but an unreadable file, the library's message can quote what the provider answered.
      throw new Error('the auth-provider could not renew its token');
    });
    const { cert, key } = options as ClientIdentity;
    const ca = await readAuthority(context.cluster);
    const token = (await readToken(context.user)) || (await readIdToken?.());
    const basic = options.auth ? `Basic ${Buffer.from(options.auth).toString('base64')}` : undefined;
    return { ca, cert, key, authorization: token ? `Bearer ${token}` : (basic ?? headers.Authorization) };
  };
}

/** Only the one context, already merged and resolved, and without the parts where KubeConfig differs from kubectl. */
function toKubeConfig({ name, server, user }: Context): KubeConfig {
  // Given both, kubectl uses the data and KubeConfig the file.
  const source = (prefix: string, data?: string, file?: string) =>
    data ? { [`${prefix}Data`]: data } : { [`${prefix}File`]: file };
  const config = new KubeConfig();
  config.loadFromOptions({
    currentContext: name,
    contexts: [{ name, cluster: name, user: name }],
    clusters: [{ name, server: server.href }],
    users: [
      {
        name,
        ...source('cert', user['client-certificate-data'], user['client-certificate']),
        ...source('key', user['client-key-data'], user['client-key']),
        username: user.username,
        password: user.password ?? '',
        authProvider: user['auth-provider']?.name === 'oidc' ? undefined : user['auth-provider'],
      },
    ],
  });
  return config;
}

/** KubeConfig ignores `tokenFile`. */
async function readToken({ token, tokenFile }: UserEntry): Promise<string | undefined> {
  if (tokenFile) {
    try {
      const saved = (await readFile(tokenFile, 'utf8')).trim();
      if (!saved) throw new Error(`the token file ${tokenFile} is empty`);
      return saved;
    } catch (error) {
      if (!token) throw error;
    }
  }
  return token?.trim();
}
