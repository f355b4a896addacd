import type { Agent } from 'node:http';
import type { ConnectionOptions } from 'node:tls';
import { HttpsProxyAgent } from 'https-proxy-agent';
import { SocksProxyAgent } from 'socks-proxy-agent';

/** `signal` ends the connections that an HTTP proxy has left half made, which no agent knows of yet. */
export function proxyAgent(proxy: URL, signal: AbortSignal, tls?: ConnectionOptions): Agent {
  if (!proxy.protocol.startsWith('socks'))
    return new HttpsProxyAgent(proxy, { keepAlive: true, signal, ...tls });
  // kubectl lets the proxy resolve the name, which this library spells socks5h.
  return new SocksProxyAgent(proxy.href.replace(/^socks5:/, 'socks5h:'), { keepAlive: true });
}
