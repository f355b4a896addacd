import { setMaxListeners } from 'node:events';
import http from 'node:http';
import https from 'node:https';
import { isIP } from 'node:net';
import { checkServerIdentity, type ConnectionOptions } from 'node:tls';
import { messageOf } from '../../errors.js';
import { readAuthority } from '../config/authority.js';
import { brokenContext, type Context } from '../config/context.js';
import { systemRoots } from '../config/system-roots.js';
import { hostOf, isLoopback, proxyFromEnvironment } from './proxy.js';

/** How every request of one context reaches its server. */
export interface Route {
  /** Rancher, for one, serves a cluster below a path. */
  pathPrefix: string;
  agent: http.Agent;
  options: https.RequestOptions;
  headers: http.OutgoingHttpHeaders;
  /** For messages, so without its password. */
  proxy?: string;
  log: Context['log'];
  close(): void;
}

export async function routeTo(context: Context): Promise<Route> {
  const { server, cluster } = context;
  const insecure = cluster['insecure-skip-tls-verify'] === true;
  if (insecure && (cluster['certificate-authority'] || cluster['certificate-authority-data'])) {
    throw brokenContext(context.name, 'it has both a certificate authority and insecure-skip-tls-verify');
  }
  const proxy = proxyOf(context);
  if (server.protocol === 'https:') await authorityOf(context);
  const serverName = cluster['tls-server-name'] || hostOf(server);
  // Within one machine, compressing takes longer than it saves.
  const compress = !cluster['disable-compression'] && (proxy !== undefined || !isLoopback(server));
  const closed = new AbortController();
  setMaxListeners(0, closed.signal);
  const agent = await agentFor(context, proxy, closed.signal);
  return {
    pathPrefix: server.pathname.replace(/\/+$/, ''),
    agent,
    log: context.log,
    close() {
      agent.destroy();
      closed.abort();
    },
    proxy: proxy && `${proxy.protocol}//${proxy.host}`,
    options: {
      protocol: server.protocol,
      host: hostOf(server),
      port: server.port || (server.protocol === 'https:' ? 443 : 80),
      // Always set, or NODE_TLS_REJECT_UNAUTHORIZED could turn verification off.
      rejectUnauthorized: !insecure,
      servername: isIP(serverName) ? '' : serverName,
      // An address cannot be sent as the name, and through a proxy Node would then check for `localhost`.
      ...(isIP(serverName) !== 0 &&
        (proxy !== undefined || serverName !== hostOf(server)) && {
          checkServerIdentity: (_, certificate) => checkServerIdentity(serverName, certificate),
        }),
    },
    headers: {
      host: server.host,
      'user-agent': 'fieldmend',
      ...(compress && { 'accept-encoding': 'gzip' }),
      ...impersonationHeaders(context),
    },
  };
}

function proxyOf({ name, server, cluster }: Context): URL | undefined {
  const proxy = cluster['proxy-url'] || proxyFromEnvironment(server, process.env);
  if (!proxy) return undefined;
  if (!/^(https?|socks5h?):\/\//.test(proxy) || !URL.canParse(proxy)) {
    throw brokenContext(name, 'its proxy is not an http, https or socks5 URL');
  }
  return new URL(proxy);
}

async function agentFor(context: Context, proxy: URL | undefined, signal: AbortSignal): Promise<http.Agent> {
  if (!proxy) return new (context.server.protocol === 'https:' ? https : http).Agent({ keepAlive: true });
  const { proxyAgent } = await import('./proxy-agent.js');
  return proxyAgent(proxy, signal, proxy.protocol === 'https:' ? await proxyTls(context) : undefined);
}

/** kubectl holds a proxy to the cluster's own TLS settings. */
async function proxyTls(context: Context): Promise<ConnectionOptions> {
  const ca = (await authorityOf(context)) ?? systemRoots();
  return { ca, rejectUnauthorized: !context.cluster['insecure-skip-tls-verify'] };
}

function authorityOf({ name, cluster }: Context): Promise<Buffer | undefined> {
  return readAuthority(cluster).catch((error: unknown) => {
    throw brokenContext(name, messageOf(error));
  });
}

function impersonationHeaders({ name, user }: Context): http.OutgoingHttpHeaders {
  const values: [string, string[]][] = [
    ['impersonate-uid', user['as-uid'] ? [user['as-uid']] : []],
    ['impersonate-group', user['as-groups'] ?? []],
    ...Object.entries(user['as-user-extra'] ?? {}).map(([key, extra]): [string, string[]] => [
      `impersonate-extra-${encodeURIComponent(key)}`,
      extra,
    ]),
  ];
  const given = values.filter(([, list]) => list.length > 0);
  if (user.as) given.push(['impersonate-user', [user.as]]);
  else if (given.length > 0) throw brokenContext(name, 'impersonating a group needs a user too (--as)');
  if (given.some(([, list]) => /\p{Cc}/u.test(list.join('')))) {
    throw brokenContext(name, 'a name to impersonate holds a control character');
  }
  // Node writes headers as Latin-1, and the server reads them as UTF-8.
  return Object.fromEntries(
    given.map(([header, list]) => [header, list.map((value) => Buffer.from(value).toString('latin1'))]),
  );
}
