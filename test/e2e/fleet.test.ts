import { readdirSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { afterAll, beforeAll, expect, it } from 'vitest';
import { connect } from '../support/api.js';
import { startControlPlane } from '../support/control-plane.js';
import { writeKubeconfig } from '../support/kubeconfig.js';
import { startProxy } from '../support/proxy.js';
import { waitFor } from '../support/processes.js';
import { api, server } from '../support/shared-server.js';
import { exited, journalLines, staleShop } from './stale-shop.js';

let other, down;

beforeAll(async () => {
  const plane = await startControlPlane();
  other = { server: plane, api: connect(plane) };
  down = await startProxy(server, (_, { reset }) => reset());
});

afterAll(async () => {
  other?.api.close();
  await Promise.all([other?.server.stop(), down?.stop()]);
});

/** The same namespace in the clusters `east` and `west`, and a context `down` that never answers. */
async function fleetOf(names = ['a', 'b']) {
  const east = await staleShop({ server, api }, names);
  const west = await staleShop(other, names, east.namespace);
  const route = (addresses) => {
    const files = Object.entries({ east: server, down, west: other.server, ...addresses });
    east.kubeconfig = files
      .map(([context, address]) => writeKubeconfig(address, { context }))
      .join(delimiter);
  };
  route({});
  return { east, west, route };
}

const contexts = (...names) => names.flatMap((name) => ['--context', name]);
const rows = ({ json }) =>
  json.objects.map(({ context, name, status, deferred }) => `${context} ${name} ${deferred ?? status}`);

it('audits every context into one report, past one that is unreachable', async () => {
  const { east } = await fleetOf(['a']);
  const result = await east.run(
    'scan',
    'cm',
    '-n',
    east.namespace,
    '--all-contexts',
    '--check',
    '-o',
    'json',
  );
  exited(3, result);
  expect(rows(result)).toEqual(['east a fixable', 'west a fixable']);
  expect(result.json.errors).toMatchObject([{ context: 'down', resource: 'cluster' }]);
});

it('takes stock of several contexts, with the lines of each', async () => {
  const { east } = await fleetOf(['a']);
  const result = await east.run(
    'inventory',
    'cm',
    '-n',
    east.namespace,
    ...contexts('east', 'west'),
    '-o',
    'json',
  );
  exited(0, result);
  expect(result.json.deployers.map(({ context, objects }) => `${context} ${objects}`).sort()).toEqual([
    'east 1',
    'west 1',
  ]);
});

it('migrates in the order given, with a journal each, and undoes one cluster at a time', async () => {
  const { east, west } = await fleetOf();
  exited(0, await east.migrate(...contexts('west', 'east')));
  const [first, second] = ['west', 'east'].map((name) => journalLines(join(east.home, `run-${name}.jsonl`)));
  expect([first[0].cluster.context, second[0].cluster.context]).toEqual(['west', 'east']);
  expect(Date.parse(first.findLast(({ time }) => time).time)).toBeLessThanOrEqual(
    Date.parse(second[0].created),
  );

  const crossed = await east.run('undo', 'run-west.jsonl', '--context', 'east', '--yes');
  exited(2, crossed);
  expect(crossed.stderr).toContain('another cluster');

  // The latest journal of all is east's.
  exited(0, await east.run('undo', '--context', 'west', '--yes'));
  await west.expectOriginalEntries('a', 'b');
  expect(await east.migrated()).toEqual(['a', 'b']);
});

it('stops at the first cluster that fails, unless told to go on', async () => {
  const { east, west } = await fleetOf(['a']);
  const stopped = await east.migrate(...contexts('east', 'down', 'west'));
  exited(3, stopped);
  expect(rows(stopped)).toEqual(['east a migrated']);
  expect(stopped.json.errors).toMatchObject([
    { context: 'down' },
    { context: 'west', message: expect.stringMatching(/not attempted.*--keep-going/) },
  ]);
  await west.expectUnwritten('a');

  exited(3, await east.migrate(...contexts('east', 'down', 'west'), '--keep-going'));
  expect(await west.migrated()).toEqual(['a']);
});

it('counts one failed object as a cluster that fails', async () => {
  const { east, west } = await fleetOf();
  await east.webhook({ review: ({ name }) => (name === 'a' ? { deny: 'frozen' } : undefined) });
  const result = await east.migrate(...contexts('east', 'west'));
  exited(3, result);
  expect(rows(result)).toEqual(['east a failed', 'east b migrated']);
  await west.expectUnwritten('a', 'b');
});

it('leaves later clusters alone after an interrupt, even with --keep-going', async () => {
  const { east, west, route } = await fleetOf(['a']);
  const proxy = await east.proxy(async ({ isWrite, path }) => {
    if (!isWrite || path.includes('/secrets')) return;
    cli.child.kill('SIGINT');
    await waitFor('the interrupt to be noticed', () => cli.output.stderr.includes('Interrupted'));
  });
  route({ east: proxy });
  const cli = east.spawn(...east.migrateArgs(), ...contexts('east', 'west'), '--keep-going');
  exited(130, await cli.result);
  expect(await east.migrated()).toEqual(['a']);
  await west.expectUnwritten('a');
});

it('counts --limit over the whole fleet', async () => {
  const { east } = await fleetOf();
  const result = await east.migrate(...contexts('west', 'east'), '--limit', '3');
  exited(0, result);
  expect(rows(result)).toEqual(['east a migrated', 'east b limit', 'west a migrated', 'west b migrated']);
});

it("writes nothing for a mistyped context, or from another cluster's plan", async () => {
  const { east, west } = await fleetOf(['a']);
  const mistyped = await east.migrate(...contexts('east', 'wets'));
  exited(2, mistyped);
  expect(mistyped.stderr).toContain('no context "wets"');

  exited(0, await east.run('migrate', 'cm', '-n', east.namespace, '--out', 'plan.json'));
  const crossed = await east.run('migrate', '--plan', 'plan.json', '--context', 'west', '--yes');
  exited(2, crossed);
  expect(crossed.stderr).toContain('plan.json was made for another cluster');
  await Promise.all([east, west].map((shop) => shop.expectUnwritten('a')));
  expect(readdirSync(east.home).filter((name) => name.endsWith('.jsonl'))).toEqual([]);
});
