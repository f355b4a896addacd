import { inspect } from 'node:util';
import pMap from 'p-map';
import { beforeAll, describe, expect, it, onTestFinished } from 'vitest';
import { discover } from '../../src/kube/discovery/discovery.js';
import { configMap, failureOf, open, read } from '../kube/fixtures.js';
import { startProxy } from '../support/proxy.js';
import { api, server } from '../support/shared-server.js';
import { startWebhook } from '../support/webhook.js';

const NAMES = ['a', 'b', 'c', 'd', 'e'];
const ALL = NAMES.map((name) => `ConfigMap/${name}`);
let namespace;

beforeAll(async () => {
  namespace = await api.freshNamespace();
  await pMap(NAMES, (name) => api.create('test-setup', configMap(namespace, name)));
});

const isList = ({ path }) => path.endsWith('/configmaps');
const readAll = (cluster) => read(cluster, { args: ['cm'], namespaces: [namespace] });
const labelPatch = (path, query?) => ({
  method: 'PATCH',
  path,
  query,
  contentType: 'application/merge-patch+json',
  body: { metadata: { labels: { patched: 'yes' } } },
});

/** A connection, past first contact, whose first `times` requests that match `when` meet `fault`. */
async function withFault(fault, { when = isList, times = 1, ...options } = {}) {
  const matched = [];
  const proxy = await startProxy(server, async (request, actions) => {
    if (when(request) && matched.push({ ...request, at: performance.now() }) <= times)
      await fault(actions, request);
  });
  onTestFinished(() => proxy.stop());
  const cluster = await open(proxy.kubeconfig, options);
  await discover(cluster);
  return { cluster, matched, proxy };
}

describe('a list', () => {
  it.each([
    ['a 500', ({ fail }) => fail(500, 'etcdserver: leader changed')],
    ["a load balancer's 502", ({ respond }) => respond(502, '<html>Bad Gateway</html>')],
    ['a reset connection', ({ reset }) => reset()],
    [
      'an answer cut short',
      async ({ forward, respond }) => respond(200, (await forward()).body.slice(0, 99)),
    ],
  ])('gets past %s', async (_, fault) => {
    const { cluster, matched } = await withFault(fault, { times: 2 });
    expect(await readAll(cluster)).toMatchObject({ names: ALL, gaps: [] });
    expect(matched).toHaveLength(3);
  });

  it.each([
    ['before the answer', ({ stall }) => stall()],
    ['within the answer', ({ respond }) => respond(200, '{"items":[', { 'content-length': '999' })],
  ])('gets past a connection that stalls %s', async (_, fault) => {
    const { cluster, matched } = await withFault(fault, { requestTimeoutMs: 3000 });
    expect(await readAll(cluster)).toMatchObject({ names: ALL, gaps: [] });
    expect(matched.length).toBeGreaterThan(1);
  });

  it.each([{ login: 'required' }, { items: [null] }, { items: 'none' }])(
    'is not taken for empty when %j answers',
    async (answer) => {
      const { cluster } = await withFault(({ respond }) => respond(200, answer));
      expect((await readAll(cluster)).gaps).toMatchObject([
        { message: expect.stringContaining('not a list') },
      ]);
    },
  );

  it('waits as long as a 429 asks', async () => {
    const { cluster, matched } = await withFault(({ respond }) =>
      respond(429, 'Too many', { 'retry-after': '1' }),
    );
    expect(await readAll(cluster)).toMatchObject({ names: ALL, gaps: [] });
    expect(matched[1].at - matched[0].at).toBeGreaterThan(990);
  });

  it('becomes a gap when the retries run out, and the other types are read', async () => {
    const { cluster, matched } = await withFault(({ fail }) => fail(503, 'down', { 'retry-after': '0' }), {
      times: Infinity,
    });
    expect(await read(cluster, { args: ['cm,ns'], namespaces: [namespace] })).toMatchObject({
      names: expect.arrayContaining([`Namespace/${namespace}`]),
      gaps: [{ resource: 'configmaps', message: `down in namespace "${namespace}"` }],
    });
    expect(matched).toHaveLength(5);
  });
});

describe('a paged list', () => {
  /** Has the real server page by two, and lets `expire` answer for the later pages. */
  const inSmallPages = (expire) =>
    withFault(
      async ({ respond }, { url, query, headers }) => {
        const expired = query.continue && expire(query.continue);
        if (expired)
          return respond(410, { kind: 'Status', reason: 'Expired', message: 'too old', ...expired });
        respond(
          200,
          await api.request('GET', url.replace(/limit=\d+/, 'limit=2'), { accept: headers.accept }),
        );
      },
      { times: Infinity },
    );
  const once = (expire) => {
    let calls = 0;
    return (token) => ++calls === 2 && expire(token);
  };

  it('goes on from the token that comes with an expiry', async () => {
    const { cluster, matched } = await inSmallPages(once((token) => ({ metadata: { continue: token } })));
    expect(await readAll(cluster)).toMatchObject({ names: ALL, gaps: [] });
    expect(matched.filter(({ query }) => !query.continue)).toHaveLength(1);
  });

  it('starts over where no token comes, and visits nothing twice', async () => {
    const { cluster, matched } = await inSmallPages(once(() => ({})));
    expect(await readAll(cluster)).toMatchObject({ names: ALL, gaps: [] });
    expect(matched.filter(({ query }) => !query.continue)).toHaveLength(2);
  });

  it('ends in a gap when the same page keeps coming', async () => {
    const page = { metadata: { continue: 'again' }, items: [{ metadata: { name: 'a' } }] };
    const { cluster } = await withFault(({ respond }) => respond(200, page), { times: Infinity });
    expect((await readAll(cluster)).gaps).toMatchObject([{ message: expect.stringContaining('came twice') }]);
  });

  it('ends in a gap when every token expires', async () => {
    const { cluster } = await inSmallPages((token) => ({ metadata: { continue: token } }));
    expect(await readAll(cluster)).toMatchObject({
      names: ALL.slice(0, 2),
      gaps: [{ resource: 'configmaps' }],
    });
  });
});

describe('a write', () => {
  const when = ({ method }) => method === 'PATCH';
  const path = () => `/api/v1/namespaces/${namespace}/configmaps/a`;

  describe.each([
    ['a reset connection', ({ reset }) => reset()],
    ['a 504', ({ fail }) => fail(504, 'timed out')],
  ])('that meets %s', (_, fault) => {
    it('is not repeated, and may have applied', async () => {
      const { cluster, matched } = await withFault(fault, { when });
      expect((await failureOf(cluster.request(labelPatch(path())))).mayHaveApplied).toBe(true);
      expect(matched).toHaveLength(1);
    });

    it('is repeated if it is a dry run', async () => {
      const { cluster } = await withFault(fault, { when });
      expect(await cluster.request(labelPatch(path(), { dryRun: 'All' }))).toHaveProperty(
        'metadata.labels.patched',
      );
    });
  });

  it('may have applied when its answer never comes', async () => {
    const { cluster } = await withFault(({ stall }) => stall(), { when, requestTimeoutMs: 3000 });
    expect(await failureOf(cluster.request(labelPatch(path())))).toMatchObject({
      fault: 'timeout',
      mayHaveApplied: true,
    });
  });

  it('is repeated after a 429', async () => {
    const { cluster } = await withFault(({ respond }) => respond(429, 'Too many'), { when });
    expect(await cluster.request(labelPatch(path()))).toHaveProperty('metadata.labels.patched');
  });

  it("takes a webhook's refusal or absence as final, and withholds what it says of a Secret", async () => {
    const guarded = await api.freshNamespace();
    const metadata = { name: 'a', namespace: guarded };
    await api.create('test-setup', { apiVersion: 'v1', kind: 'Secret', metadata, data: { key: 'c2VjcmV0' } });
    const webhook = await startWebhook(api, {
      namespace: guarded,
      review: ({ object }) => ({ deny: object.data.key }),
    });
    onTestFinished(() => webhook.stop());
    const { cluster, matched } = await withFault(undefined, { when, times: 0 });
    const attempt = (query?) =>
      failureOf(cluster.request(labelPatch(`/api/v1/namespaces/${guarded}/secrets/a`, query)));

    const denial = await attempt();
    expect(denial).toMatchObject({
      admission: 'denied',
      message: expect.stringContaining('test.example.com'),
    });
    expect(inspect(denial)).not.toContain('c2VjcmV0');
    await webhook.goDown();
    expect(await attempt()).toMatchObject({ code: 500, admission: 'unreachable', mayHaveApplied: false });
    expect(await attempt({ dryRun: 'All' })).toMatchObject({ admission: 'unreachable' });
    expect(matched).toHaveLength(3);
  });
});

describe('the limits', () => {
  const when = ({ path }) => path === '/version';
  const ask = (cluster, times) =>
    Promise.all(Array.from({ length: times }, () => cluster.request({ method: 'GET', path: '/version' })));

  it('keep to --concurrency, on as many connections', async () => {
    const { cluster, proxy } = await withFault(undefined, { when, times: 0, concurrency: 3 });
    await ask(cluster, 30);
    expect(proxy.connections).toBe(3);
    expect(proxy.requests[0].headers['user-agent']).toBe('fieldmend');
  });

  it('keep to --qps', async () => {
    const { cluster } = await withFault(undefined, { when, times: 0, qps: 20 });
    const start = performance.now();
    await ask(cluster, 20);
    expect(performance.now() - start).toBeGreaterThan(800);
  });
});
