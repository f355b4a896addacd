import { Agent, createServer } from 'node:https';
import { text } from 'node:stream/consumers';
import { createAuthority, serverCertificate } from './certificates.js';
import { closeServer, exchange } from './http.js';
import { writeKubeconfig } from './kubeconfig.js';
import { listen } from './processes.js';

/**
 * An HTTPS proxy in front of an API server, with a kubeconfig of its own. It records `requests`, each
 * `{ method, url, path, query, headers, body, dryRun, isWrite, status }`, and passes each to `hook`, which can be
 * replaced at any time. The hook may wait, and then:
 *
 * - do nothing, and the server's answer is relayed;
 * - `respond(status, body, headers)` or `fail(status, message, headers)`, to answer in the server's place;
 * - `reset()` the connection, or `stall()` for ever;
 * - `await forward()` first, to have the server act: it resolves to `{ status, headers, body, json }`.
 */
export async function startProxy(server, hook, kubeconfigOptions) {
  const authority = await createAuthority();
  const agent = new Agent({ keepAlive: true, ca: server.ca });
  const hookErrors = [];
  const listener = createServer(await serverCertificate(authority), async (incoming, outgoing) => {
    const request = await describe(incoming).catch(() => undefined);
    if (!request) return;
    proxy.requests.push(request);
    const actions = actionsFor(request, outgoing, () => relay(server, agent, request));
    try {
      await proxy.hook?.(request, actions);
    } catch (error) {
      hookErrors.push(error);
      actions.reset();
    }
    await actions.finish();
  });
  // Longer than any test, so that only a hook closes a connection.
  listener.keepAliveTimeout = 600_000;
  listener.on('secureConnection', () => proxy.connections++);

  const address = {
    url: `https://127.0.0.1:${await listen(listener)}`,
    ca: authority.cert,
    token: server.token,
  };
  const proxy = {
    ...address,
    kubeconfig: writeKubeconfig(address, kubeconfigOptions),
    hook,
    requests: [],
    connections: 0,
    /** Throws the first error that a hook threw. */
    async stop() {
      await closeServer(listener);
      agent.destroy();
      if (hookErrors.length > 0) throw hookErrors[0];
    },
  };
  return proxy;
}

async function describe(incoming) {
  const { method, url, headers } = incoming;
  const { pathname: path, searchParams } = new URL(url, 'https://127.0.0.1');
  const query = Object.fromEntries(searchParams);
  const dryRun = 'dryRun' in query;
  const isWrite = method !== 'GET' && !dryRun;
  return { method, url, path, query, headers, body: await text(incoming), dryRun, isWrite };
}

async function relay(server, agent, { method, url, headers, body }) {
  // Without compression, so that hooks can read the answer.
  const sent = without(headers, [
    'host',
    'connection',
    'accept-encoding',
    'content-length',
    'transfer-encoding',
  ]);
  const answer = await exchange(server.url + url, { method, headers: sent, body: body || undefined, agent });
  return {
    status: answer.status,
    headers: without(answer.headers, ['connection', 'content-length', 'transfer-encoding']),
    bytes: answer.body,
    body: answer.body.toString(),
    get json() {
      return JSON.parse(this.body);
    },
  };
}

function actionsFor(request, outgoing, send) {
  let settled = false;
  let forwarded;
  const actions = {
    forward: () => (forwarded ??= send()),
    respond(status, body = '', headers = {}) {
      settled = true;
      request.status = status;
      const isText = typeof body === 'string';
      outgoing.writeHead(status, { 'content-type': isText ? 'text/plain' : 'application/json', ...headers });
      outgoing.end(isText ? body : JSON.stringify(body));
    },
    fail(code, message, headers) {
      actions.respond(code, { kind: 'Status', apiVersion: 'v1', status: 'Failure', code, message }, headers);
    },
    reset() {
      settled = true;
      outgoing.destroy();
    },
    stall() {
      settled = true;
    },
    async finish() {
      if (settled) return;
      const answer = await actions.forward().catch(() => undefined);
      if (!answer) return actions.reset();
      request.status = answer.status;
      outgoing.writeHead(answer.status, answer.headers).end(answer.bytes);
    },
  };
  return actions;
}

function without(headers, names) {
  return Object.fromEntries(Object.entries(headers).filter(([name]) => !names.includes(name)));
}
