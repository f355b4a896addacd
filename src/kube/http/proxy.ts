import { BlockList, isIP } from 'node:net';

/** A URL's host, without the brackets of an IPv6 address. */
export function hostOf(url: URL): string {
  return url.hostname.replace(/^\[|\]$/g, '');
}

export function isLoopback(url: URL): boolean {
  const host = hostOf(url);
  return host === 'localhost' || host === '::1' || (isIP(host) === 4 && host.startsWith('127.'));
}

/** The proxy that kubectl would take from `HTTPS_PROXY`, `HTTP_PROXY` and `NO_PROXY`. */
export function proxyFromEnvironment(server: URL, env: NodeJS.ProcessEnv): string | undefined {
  const read = (name: string) => env[name] || env[name.toLowerCase()];
  const secure = server.protocol === 'https:';
  const proxy = read(secure ? 'HTTPS_PROXY' : 'HTTP_PROXY');
  if (!proxy || isLoopback(server)) return undefined;
  const port = server.port || (secure ? '443' : '80');
  const exceptions = (read('NO_PROXY') ?? '').toLowerCase().split(',');
  if (exceptions.some((exception) => covers(exception.trim(), hostOf(server), port))) return undefined;
  return proxy.includes('://') ? proxy : `http://${proxy}`;
}

function covers(exception: string, host: string, port: string): boolean {
  if (exception === '*') return true;
  const [, network, bits] = /^(.+)\/(\d+)$/.exec(exception) ?? [];
  if (network) return inNetwork(host, network, Number(bits));

  const withPort = isIP(exception) ? null : /^\[?(.*?)\]?:(\d+)$/.exec(exception);
  if (withPort && withPort[2] !== port) return false;
  const name = withPort?.[1] ?? exception;
  if (isIP(name)) return inNetwork(host, name);
  if (!name || isIP(host)) return false;
  // `example.com` covers itself and its subdomains; `.example.com` and `*.example.com` only the subdomains.
  const domain = name.replace(/^\*\./, '.');
  return domain.startsWith('.') ? host.endsWith(domain) : host === domain || host.endsWith(`.${domain}`);
}

function inNetwork(host: string, network: string, bits?: number): boolean {
  const version = isIP(network);
  const [family, width] = version === 4 ? (['ipv4', 32] as const) : (['ipv6', 128] as const);
  if (!version || isIP(host) !== version || (bits ?? width) > width) return false;
  const list = new BlockList();
  list.addSubnet(network, bits ?? width, family);
  return list.check(host, family);
}
