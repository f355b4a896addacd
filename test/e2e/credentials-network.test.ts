import { readFileSync } from 'node:fs';
import { createServer as createHttpServer } from 'node:http';
import { createServer as createHttpsServer } from 'node:https';
import { createServer } from 'node:net';
import { join } from 'node:path';
import { describe, expect, it, onTestFinished } from 'vitest';
import { besideKubectl, expectRefusal, folderWith } from '../kube/beside-kubectl.js';
import { configMap, open, read } from '../kube/fixtures.js';
import { serve, startConnectProxy, startSocksProxy } from '../kube/tunnels.js';
import { base64, createAuthority } from '../support/certificates.js';
import { writeKubeconfig } from '../support/kubeconfig.js';
import { freePorts } from '../support/processes.js';
import { startProxy } from '../support/proxy.js';
import { api, server } from '../support/shared-server.js';

const both = besideKubectl();
const withCluster = (cluster, env?) => ({ kubeconfig: writeKubeconfig(server, { cluster }), env });
const NO_AUTHORITY = { 'certificate-authority-data': undefined };
const { port } = new URL(server.url);

// Loopback addresses are never proxied. This one reaches the same server, and is.
const unspecified = { server: `https://0.0.0.0:${port}`, 'tls-server-name': 'localhost' };

describe('TLS', () => {
  it('is verified, whatever NODE_TLS_REJECT_UNAUTHORIZED says', async () => {
    const other = { 'certificate-authority-data': base64((await createAuthority()).cert) };
    await both.fail(withCluster(other, { NODE_TLS_REJECT_UNAUTHORIZED: '0' }), /Cannot connect securely/);
    await both.fail(withCluster(NO_AUTHORITY), /Cannot connect securely/);
  });

  it('is not verified where the kubeconfig says so', async () => {
    await both.succeed(withCluster({ ...NO_AUTHORITY, 'insecure-skip-tls-verify': true }));
  });

  it.runIf(process.platform === 'linux')("trusts the system's authorities when none is named", async () => {
    await both.succeed(
      withCluster(NO_AUTHORITY, { SSL_CERT_FILE: join(folderWith({ ca: server.ca }), 'ca') }),
    );
  });

  it('checks the certificate against tls-server-name', async () => {
    await both.succeed(withCluster(unspecified));
    await both.succeed(withCluster({ ...unspecified, 'tls-server-name': '127.0.0.1' }));
    await both.fail(withCluster({ 'tls-server-name': 'other.test' }), /Cannot connect securely.*other\.test/);
  });
});

describe('a proxy', () => {
  const expectTunnels = (proxy, target) => () =>
    expect(new Set(proxy.targets.splice(0))).toEqual(new Set([target]));

  it('is taken from proxy-url, with its login, over NO_PROXY', async () => {
    const proxy = await startConnectProxy(server, { login: 'me:p@ss' });
    const options = withCluster({ 'proxy-url': `http://me:p%40ss@${proxy.address}` }, { NO_PROXY: '*' });
    await both.succeed(options, expectTunnels(proxy, `127.0.0.1:${port}`));
  });

  it('may itself be behind TLS', async () => {
    const [cert, key] = ['server.crt', 'server.key'].map((name) => readFileSync(join(server.dir, name)));
    const proxy = await startConnectProxy(server, { listener: createHttpsServer({ cert, key }) });
    const cluster = { 'proxy-url': `https://${proxy.address}` };
    await both.succeed(withCluster(cluster), expectTunnels(proxy, `127.0.0.1:${port}`));
  });

  it('may be SOCKS, and then resolves the name', async () => {
    const proxy = await startSocksProxy(server);
    const options = withCluster({
      server: `https://localhost:${port}`,
      'proxy-url': `socks5://${proxy.address}`,
    });
    await both.succeed(options, expectTunnels(proxy, `localhost:${port}`));
  });

  it('is taken from HTTPS_PROXY, except for NO_PROXY and loopback', async () => {
    const proxy = await startConnectProxy(server);
    const HTTPS_PROXY = `http://${proxy.address}`;
    await both.succeed(withCluster(unspecified, { HTTPS_PROXY }), expectTunnels(proxy, `0.0.0.0:${port}`));
    await both.succeed(withCluster(unspecified, { HTTPS_PROXY, NO_PROXY: 'example.com,0.0.0.0/8' }));
    await both.succeed(withCluster({}, { HTTPS_PROXY }));
    expect(proxy.targets).toEqual([]);
  });

  it('does not weaken verification', async () => {
    const proxy = await startConnectProxy(server);
    const cluster = { 'proxy-url': `http://${proxy.address}`, server: unspecified.server };
    await both.fail(withCluster(cluster), /Cannot connect securely/);
  });

  it('that refuses is named, without its password', async () => {
    const { address } = await startConnectProxy(server, { login: 'me:right' });
    await both.fail(
      withCluster({ 'proxy-url': `http://me:do-not-print@${address}` }),
      /the proxy answered 407/,
    );
  });

  it('carries a compressed list over one kept connection', async () => {
    const namespace = await api.freshNamespace();
    const large = configMap(namespace, 'large');
    // The server compresses answers of over 128 KB.
    large.metadata.annotations = { filler: 'é'.repeat(100_000) };
    await api.create('test-setup', large);
    const proxy = await startConnectProxy(server);
    const cluster = await open(withCluster({ 'proxy-url': `http://${proxy.address}` }).kubeconfig, {
      concurrency: 1,
    });
    const { objects } = await read(cluster, { args: ['cm'], namespaces: [namespace] });
    expect(objects[0].metadata.annotations).toEqual(large.metadata.annotations);
    expect(proxy.targets).toHaveLength(1);
    expect(proxy.bytesReceived()).toBeLessThan(200_000);
  });
});

describe('the server URL', () => {
  it('may have a path prefix, as under Rancher', async () => {
    const prefix = '/k8s/clusters/c-1';
    const proxy = await startProxy(server, (request, { respond }) => {
      if (request.url.startsWith(`${prefix}/api`)) request.url = request.url.slice(prefix.length);
      else respond(404, 'not found');
    });
    onTestFinished(() => proxy.stop());
    await both.succeed({ kubeconfig: writeKubeconfig({ ...proxy, url: `${proxy.url}${prefix}/` }) });
    await both.fail({ kubeconfig: proxy.kubeconfig }, /does not serve the Kubernetes API/);
  });

  it('may be plain http, as for `kubectl proxy`, and then gets no credentials', async () => {
    const authorizations = new Set();
    const address = await serve(
      createHttpServer(async ({ url, headers }, response) => {
        authorizations.add(headers.authorization);
        const answer = await api.request('GET', url);
        response.writeHead(200, { 'content-type': 'application/json' }).end(JSON.stringify(answer));
      }),
    );
    await both.succeed(withCluster({ server: `http://${address}` }));
    expect([...authorizations]).toEqual([undefined]);
  });

  it('is named when nothing listens there', async () => {
    const [closed] = await freePorts(1);
    await both.fail(
      withCluster({ server: `https://127.0.0.1:${closed}` }),
      /Cannot reach https:.*ECONNREFUSED/,
    );
  });

  it.each([
    ['server', 'https'],
    ['proxy-url', 'http'],
  ])('is given up on when the %s (%s) never answers', async (key, scheme) => {
    const options = withCluster({ [key]: `${scheme}://${await serve(createServer())}` });
    expectRefusal(
      await both.fieldmend({ ...options, args: ['--request-timeout', '2s'] }),
      /no answer within 2s/,
    );
  });
});
