import { afterAll, beforeAll, describe, expect, it } from 'vitest';
import { connect } from '../support/api.js';
import { startControlPlane } from '../support/control-plane.js';
import { crdOf } from '../support/objects.js';
import { api, server } from '../support/shared-server.js';
import { serveWebhook } from '../support/webhook.js';
import {
  configMap,
  deployTwice,
  exited,
  first,
  FLUX,
  isWriteTo,
  journalLines,
  KUBECTL,
  managersOf,
  outcomes,
  reportOn,
  staleShop,
} from './stale-shop.js';

const shopOf = (...names) => staleShop({ server, api }, names);
const writesTo = (proxy, name) => proxy.requests.filter((request) => isWriteTo(name, request));
const fieldsOf = ({ metadata }, manager) =>
  metadata.managedFields.find((entry) => entry.manager === manager)?.fieldsV1;

function settlements(shop, name) {
  const lines = journalLines(shop.journal);
  const outcomeOf = (id) => lines.find((line) => line.type === 'outcome' && line.id === id)?.outcome;
  return lines.filter((line) => line.name === name).map(({ id }) => outcomeOf(id));
}

describe('a failing network or server', () => {
  it('sends a write again where it did not happen, and never where it did', async () => {
    const faults = {
      throttled: ({ respond }) => respond(429, 'Too many requests', { 'retry-after': '1' }),
      unavailable: ({ fail }) => fail(503, 'unavailable'),
      reset: ({ reset }) => reset(),
      stalled: ({ stall }) => stall(),
      'landed-error': ({ forward, fail }) => forward().then(() => fail(504, 'timed out')),
      'landed-reset': ({ forward, reset }) => forward().then(reset),
      'landed-stalled': ({ forward, stall }) => forward().then(stall),
      'landed-garbled': ({ forward, respond }) => forward().then(() => respond(200, '<html>')),
    };
    const names = Object.keys(faults);
    const shop = await shopOf(...names);
    const pending = new Set(names);
    const proxy = await shop.proxy((request, actions) => {
      const name = request.path.split('/').at(-1);
      if (request.isWrite && pending.delete(name)) return faults[name](actions);
    });

    const result = await shop.migrate('--request-timeout', '4s');
    exited(0, result);
    expect(result.json.summary.migrated).toBe(names.length);
    for (const name of names) {
      expect(writesTo(proxy, name), name).toHaveLength(name.startsWith('landed') ? 1 : 2);
      expect(settlements(shop, name), name).toEqual(['written']);
    }
    await shop.expectRecovery();
  });

  it('gives up on a write that always fails, and does the rest', async () => {
    const shop = await shopOf('a', 'b');
    const proxy = await shop.proxy(
      (request, { fail }) => isWriteTo('a', request) && fail(500, 'etcd is full'),
    );
    const result = await shop.migrate();
    exited(3, result);
    expect(outcomes(result)).toEqual({ a: 'failed', b: 'migrated' });
    expect(reportOn(result, 'a').reason).toContain('etcd is full');
    expect(writesTo(proxy, 'a')).toHaveLength(4);
    proxy.hook = undefined;
    await shop.expectRecovery();
  });

  it('can undo a write that could not even be read back', async () => {
    const shop = await shopOf('a');
    let landed = false;
    const proxy = await shop.proxy(async (request, { forward, reset, fail }) => {
      if (landed) return fail(403, 'the session has ended');
      if (isWriteTo('a', request))
        landed = await forward()
          .then(reset)
          .then(() => true);
    });
    exited(3, await shop.migrate());
    expect(settlements(shop, 'a')).toEqual(['unknown']);
    expect(await shop.migrated()).toEqual(['a']);
    proxy.hook = undefined;
    await shop.expectRecovery();
  });

  it('tells from a changed object whether a write with no answer happened', async () => {
    const shop = await shopOf('landed', 'lost');
    const pending = new Set(['landed', 'lost']);
    await shop.proxy(async (request, { forward, reset }) => {
      const name = request.path.split('/').at(-1);
      if (!request.isWrite || !pending.delete(name)) return;
      if (name === 'landed') await forward();
      await api.patch('operator', shop.inGit(name), { data: { theirs: '1' } });
      reset();
    });
    exited(0, await shop.migrate());
    expect(settlements(shop, 'landed')).toEqual(['written']);
    expect(settlements(shop, 'lost')).toEqual(['unwritten', 'written']);
    for (const name of ['landed', 'lost'])
      expect(managersOf(await shop.get(name))).toEqual([FLUX, 'operator']);
  });
});

describe('another writer', () => {
  it('loses no value and no ownership, through a migration and its undo', async () => {
    const names = ['a', 'b', 'c', 'd'];
    const shop = await shopOf(...names);
    const written = Object.fromEntries(names.map((name) => [name, []]));
    // It gets in before every fifth request to an object, so at a different step of each attempt.
    const seen = { a: 0, b: 1, c: 2, d: 3 };
    const proxy = await shop.proxy(async ({ path }) => {
      const name = path.split('/').at(-1);
      if (!(name in seen) || ++seen[name] % 5 > 0) return;
      written[name].push(`key${seen[name]}`);
      await api.patch('operator', shop.inGit(name), { data: { [`key${seen[name]}`]: 'theirs' } });
    });
    async function expectNothingLost() {
      for (const name of names) {
        const object = await shop.get(name);
        const theirs = Object.keys(object.data).filter((key) => object.data[key] === 'theirs');
        expect(theirs.sort()).toEqual(written[name].toSorted());
        expect(Object.keys(fieldsOf(object, 'operator')?.['f:data'] ?? {}).sort()).toEqual(
          theirs.map((key) => `f:${key}`),
        );
      }
    }

    exited(0, await shop.migrate());
    expect(proxy.requests.filter(({ status }) => status === 409).length).toBeGreaterThan(2);
    expect(await shop.migrated()).toEqual(names);
    await expectNothingLost();
    exited(0, await shop.run('undo', '--yes'));
    expect(await shop.migrated()).toEqual([]);
    await expectNothingLost();
  });

  it('cannot make a run write what it did not show, or keep it going for ever', async () => {
    const shop = await shopOf('busy', 'calm', 'deleted', 'grown', 'recreated');
    const meddling = {
      deleted: () => api.delete(shop.inGit('deleted')),
      grown: () => api.patch(KUBECTL, shop.inGit('grown'), { data: { unseen: '1' } }),
      recreated: () => api.delete(shop.inGit('recreated')).then(() => shop.deploy('recreated')),
    };
    const pending = new Set(Object.keys(meddling));
    let beats = 0;
    await shop.proxy(async (request) => {
      const name = request.path.split('/').at(-1);
      if (isWriteTo('busy', request))
        await api.patch('operator', shop.inGit(name), { data: { beat: `${++beats}` } });
      if (request.isWrite && pending.delete(name)) await meddling[name]();
    });

    const result = await shop.migrate();
    exited(3, result);
    expect(
      Object.fromEntries(result.json.objects.map(({ name, reason, status }) => [name, reason ?? status])),
    ).toEqual({
      busy: 'another writer changed it during each of 12 attempts',
      calm: 'migrated',
      deleted: 'it has been deleted',
      grown: 'it changed during the run, and the new plan would also change .data.unseen',
      recreated: 'it was deleted and made anew during the run',
    });
    for (const name of ['busy', 'grown', 'recreated'])
      expect(managersOf(await shop.get(name))).toContain(KUBECTL);
    await expect(shop.get('deleted')).rejects.toMatchObject({ status: 404 });
    expect(outcomes(await shop.run('undo', '--yes', '-o', 'json'))).toEqual({ calm: 'restored' });
  });
});

describe('admission webhooks', () => {
  const stamp = (value) => ({ patch: [{ op: 'add', path: '/metadata/labels', value: { stamp: value } }] });

  it('fails the objects behind one that is down, and keeps no field because of it', async () => {
    const shop = await shopOf('a', 'b');
    const objectSelector = { matchExpressions: [{ key: 'exempt', operator: 'DoesNotExist' }] };
    await api.patch('operator', shop.inGit('b'), { metadata: { labels: { exempt: 'true' } } });
    const webhook = await shop.webhook({ review() {}, settings: { objectSelector } });
    await webhook.goDown();

    const result = await shop.migrate();
    exited(3, result);
    expect(outcomes(result)).toEqual({ a: 'failed', b: 'migrated' });
    expect(reportOn(result, 'a').reason).toContain('failed calling webhook "test.example.com"');
    await shop.expectUnwritten('a');

    await webhook.stop();
    exited(0, await shop.migrate());
    expect((await shop.reconcile('a')).data).toEqual({ current: '1' });
  });

  it('does not write where one would change content, and rolls back where only the real write shows it', async () => {
    const shop = await shopOf('always', 'plain', 'refused', 'sly');
    let stamps = 0;
    await shop.webhook({
      mutating: true,
      review({ name, dryRun }) {
        if (name === 'refused' && !dryRun) return { deny: 'frozen' };
        if (name === 'always' || (name === 'sly' && !dryRun)) return stamp(`${++stamps}`);
      },
    });

    const result = await shop.migrate();
    exited(3, result);
    expect(outcomes(result)).toEqual({
      always: 'failed',
      plain: 'migrated',
      refused: 'failed',
      sly: 'failed',
    });
    expect(reportOn(result, 'always').reason).toMatch(/^not written.*mutating webhook/);
    expect(reportOn(result, 'refused').reason).toContain('frozen');
    expect(reportOn(result, 'sly')).toMatchObject({
      reason: expect.stringMatching(/mutating webhook; its earlier entries were put back$/),
      hint: expect.stringContaining('still in the object'),
    });
    await shop.expectUnwritten('always', 'refused');
    await shop.expectOriginalEntries('sly');
    expect(settlements(shop, 'refused')).toEqual(['unwritten']);
    expect(outcomes(await shop.run('undo', '--yes', '-o', 'json'))).toEqual({ plain: 'restored' });
  });
});

it('puts back entries that the real write wiped, even if its answer was lost', async () => {
  const shop = await shopOf('answered', 'lost');
  const pending = new Set(['answered', 'lost']);
  await shop.proxy(async (request, { forward, reset }) => {
    const name = request.path.split('/').at(-1);
    if (!request.isWrite || !pending.delete(name)) return;
    const [condition, entries] = JSON.parse(request.body);
    request.body = JSON.stringify([condition, { ...entries, value: [{}] }]);
    if (name === 'lost') await forward().then(reset);
  });
  const result = await shop.migrate();
  exited(3, result);
  for (const { reason } of result.json.objects) expect(reason).toMatch(/wiped every entry.*were put back$/);
  await shop.expectOriginalEntries('answered', 'lost');
});

it('rolls back a --source write whose apply is refused, and keeps what others wrote meanwhile', async () => {
  const shop = await shopOf('accepted', 'raced', 'refused');
  const source = shop.file('source.json', {
    apiVersion: 'v1',
    kind: 'List',
    items: ['accepted', 'raced', 'refused'].map(shop.inGit),
  });
  // Once the object is migrated, this refuses what the forecast was allowed to do.
  await shop.webhook({
    review: ({ name, object, oldObject }) =>
      name !== 'accepted' && !object.data.old && !managersOf(oldObject).includes(KUBECTL)
        ? { deny: 'old is needed' }
        : undefined,
  });
  const isRaced = first((request) => isWriteTo('raced', request));
  await shop.proxy(async (request, { forward, reset }) => {
    if (!isRaced(request)) return;
    await forward();
    await api.patch('operator', shop.inGit('raced'), { data: { theirs: '1' } });
    reset();
  });

  const result = await shop.migrate('--source', source);
  exited(3, result);
  expect(outcomes(result)).toEqual({ accepted: 'migrated', raced: 'failed', refused: 'failed' });
  expect(reportOn(result, 'refused').reason).toMatch(/old is needed; its earlier entries were put back$/);
  await shop.expectOriginalEntries('refused');
  const raced = await shop.get('raced');
  expect(fieldsOf(raced, 'operator')).toEqual({ 'f:data': { 'f:theirs': {} } });
  for (const manager of [FLUX, KUBECTL])
    expect(fieldsOf(raced, manager)).toEqual(fieldsOf(shop.original.raced, manager));
});

it('writes unchecked deletions only with --allow-unchecked', async () => {
  const shop = await shopOf('pruned');
  const same = configMap(shop.namespace, 'same', { current: '1' });
  await deployTwice(api, same, same);
  // admissionregistration/v1 no longer accepts such a webhook, but upgraded clusters still have them.
  await shop.proxy(
    ({ dryRun }, { fail }) =>
      dryRun && fail(400, 'admission webhook "old.example.com" does not support dry run'),
  );

  const refused = await shop.migrate();
  exited(3, refused);
  expect(outcomes(refused)).toEqual({ pruned: 'failed', same: 'migrated' });
  expect(reportOn(refused, 'pruned')).toMatchObject({
    forecast: { checked: 'local' },
    hint: expect.stringContaining('--allow-unchecked'),
  });
  await shop.expectUnwritten('pruned');

  exited(0, await shop.migrate('--allow-unchecked'));
  expect((await shop.reconcile('pruned')).data).toEqual({ current: '1' });
});

describe('faults that reach across a cluster', () => {
  let own;

  beforeAll(async () => {
    const plane = await startControlPlane();
    own = { server: plane, api: connect(plane) };
  });

  afterAll(async () => {
    own?.api.close();
    await own?.server.stop();
  });

  it('finishes through a restart of the API server', async () => {
    const shop = await staleShop(own, ['a', 'b', 'c']);
    const isMidway = first((request) => isWriteTo('b', request));
    await shop.proxy(async (request, { forward, reset }) => {
      if (!isMidway(request)) return;
      await forward();
      await own.server.restartApiServer({ whileDown: reset });
    });
    const result = await shop.migrate('--concurrency', '1');
    exited(0, result);
    expect(outcomes(result)).toEqual({ a: 'migrated', b: 'migrated', c: 'migrated' });
    expect(settlements(shop, 'b')).toEqual(['written']);
    await shop.expectRecovery();
  });

  it('wipes no entry while a conversion webhook is down', async () => {
    const shop = await staleShop(own, ['a']);
    const converter = await serveWebhook(({ objects, desiredAPIVersion: apiVersion }) => ({
      result: { status: 'Success' },
      convertedObjects: objects.map((object) => ({ ...object, apiVersion })),
    }));
    const conversion = {
      strategy: 'Webhook',
      webhook: { conversionReviewVersions: ['v1'], clientConfig: converter.clientConfig },
    };
    const widget = (version, spec?) => ({
      apiVersion: `example.com/${version}`,
      kind: 'Widget',
      metadata: { name: 'w', namespace: shop.namespace },
      spec,
    });
    await own.api.installCrd(crdOf(widget('v1'), { versions: ['v1', 'v1beta1'], conversion }));
    await deployTwice(own.api, widget('v1', { current: 1, old: 1 }), widget('v1', { current: 1 }));
    await own.api.patch('operator', widget('v1beta1'), { spec: { theirs: 1 } });
    const before = await own.api.get(widget('v1'));
    await converter.close();

    const result = await shop.run('migrate', 'cm,widgets', '-n', shop.namespace, '--yes', '-o', 'json');
    exited(3, result);
    expect(outcomes(result)).toEqual({ a: 'migrated', w: 'failed' });
    expect(reportOn(result, 'w').reason).toContain('conversion webhook');
    expect(await own.api.get(widget('v1'))).toEqual(before);
  });
});
