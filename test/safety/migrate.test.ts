import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it, vi } from 'vitest';
import { connect } from '../../src/kube/connect.js';
import { runCommand } from '../support/in-process.js';
import { configMap, FLUX, KUBECTL, managersOf } from '../support/objects.js';
import { tempDir } from '../support/processes.js';
import { FakeCluster, fieldsOf, refusal } from './fake-cluster.js';

vi.mock('../../src/kube/connect.js');

const entry = (manager, operation, time, fieldsV1) => ({
  manager,
  operation,
  apiVersion: 'v1',
  time,
  fieldsType: 'FieldsV1',
  fieldsV1,
});
const dataOf = (keys) => Object.fromEntries(keys.map((key) => [key, '1']));

/** Flux declares `current`. kubectl deployed that and the `leftovers`. */
function stale(name, ...leftovers) {
  const data = dataOf(['current', ...leftovers]);
  const managedFields = [
    entry(FLUX, 'Apply', '2026-02-01T00:00:00Z', fieldsOf({ data: { current: '1' } })),
    entry(KUBECTL, 'Update', '2026-01-01T00:00:00Z', { 'f:data': { '.': {}, ...fieldsOf(data) } }),
  ];
  return configMap('shop', name, data, { uid: `uid-of-${name}`, resourceVersion: '1', managedFields });
}

function shopOf(...objects) {
  const cluster = new FakeCluster(structuredClone(objects));
  vi.mocked(connect).mockResolvedValue(cluster);
  const home = tempDir('home');
  const journal = join(home, 'run.jsonl');
  async function run(...args) {
    const { code, json } = await runCommand([...args, '-o', 'json'], { home });
    return { code, ...Object.fromEntries(json.objects.map((object) => [object.name, object])) };
  }
  const migrate = (...flags) => run('migrate', 'configmaps', '-n', 'shop', ...flags);
  return {
    cluster,
    home,
    journal,
    run,
    preview: (...flags) => migrate('--dry-run', ...flags),
    migrate: (...flags) => migrate('--yes', '--journal', journal, ...flags),
  };
}

const isHandedOver = (object) => !managersOf(object).includes(KUBECTL);
const keysOwnedBy = (manager, object) =>
  object.metadata.managedFields
    .filter((each) => each.manager === manager)
    .flatMap(({ fieldsV1 }) => Object.keys(fieldsV1['f:data'] ?? {}))
    .filter((key) => key !== '.')
    .map((key) => key.slice(2));
const deletionsIn = (report) => report.forecast.changes.map(({ path }) => path);
const keptIn = (report) =>
  Object.fromEntries(report.fields.filter(({ action }) => action === 'keep').map((f) => [f.path, f.rule]));

function intentsIn(path) {
  const lines = existsSync(path) ? readFileSync(path, 'utf8').trimEnd().split('\n') : [];
  return lines.map((line) => JSON.parse(line)).filter(({ type }) => type === 'intent');
}

describe('a write', () => {
  /** What had been rehearsed and journalled by the time that each real write arrived. */
  function watchWrites(cluster, journal) {
    const seen = [];
    cluster.admit = ({ isDryRun, result }) => {
      if (isDryRun) return;
      const rehearsed = cluster.patches.at(-1);
      seen.push({ sent: structuredClone(result), rehearsed, journalled: intentsIn(journal).at(-1) });
    };
    return seen;
  }

  function expectOnePreparedWrite(seen, before) {
    expect(seen).toHaveLength(1);
    const [{ sent, rehearsed, journalled }] = seen;
    expect(rehearsed).toMatchObject({ isDryRun: true });
    expect(rehearsed.result).toEqual(sent);
    expect(journalled).toMatchObject({
      uid: before.metadata.uid,
      before: before.metadata.managedFields,
      after: sent.metadata.managedFields,
    });
  }

  it('by migrate is rehearsed, and in the journal, before it is sent', async () => {
    const { cluster, journal, migrate } = shopOf(stale('a', 'old'));
    const seen = watchWrites(cluster, journal);
    expect(await migrate()).toMatchObject({ code: 0, a: { status: 'migrated' } });
    expectOnePreparedWrite(seen, stale('a', 'old'));
  });

  it('by undo is too', async () => {
    const { cluster, home, migrate, run } = shopOf(stale('a', 'old'));
    await migrate();
    const [migrated, record] = [cluster.objects.a, join(home, 'undo.jsonl')];
    const seen = watchWrites(cluster, record);
    expect(await run('undo', '--yes', '--record', record)).toMatchObject({ code: 0 });
    expectOnePreparedWrite(seen, migrated);
  });

  it.each([
    ['wipes the entries', (result) => delete result.metadata.managedFields],
    ['changes content', (result) => (result.data.injected = '1')],
    [
      'is refused',
      () => {
        throw refusal(422, 'no');
      },
    ],
  ])('is not sent if its rehearsal %s', async (_, tamper) => {
    const { cluster, migrate } = shopOf(stale('a', 'old'));
    cluster.admit = ({ result }) => isHandedOver(result) && tamper(result);
    expect(await migrate()).toMatchObject({ code: 3, a: { status: 'failed' } });
    expect(cluster.writes).toEqual([]);
  });
});

describe('a preview sends only dry runs', () => {
  it('with --dry-run', async () => {
    const { cluster, preview } = shopOf(stale('a', 'old'));
    const { a } = await preview();
    expect(cluster.writes).toEqual([]);
    expect(a.forecast).toMatchObject({ checked: 'server', changes: [{ path: '.data.old' }] });
  });

  it('with --out', async () => {
    const { cluster, home, run } = shopOf(stale('a', 'old'));
    await run('migrate', 'configmaps', '-n', 'shop', '--out', join(home, 'plan.json'));
    expect(cluster.writes).toEqual([]);
    expect(cluster.patches).not.toEqual([]);
  });

  it('of an undo', async () => {
    const { cluster, migrate, run } = shopOf(stale('a', 'old'));
    await migrate();
    expect(await run('undo', '--dry-run')).toMatchObject({ code: 0, a: {} });
    expect(cluster.writes).toHaveLength(1);
  });
});

describe('after a conflict', () => {
  /** Migrates while someone else gets in just ahead of the write. */
  async function migrateBehind(change) {
    const { cluster, migrate } = shopOf(stale('a', 'old'));
    cluster.admit = ({ isDryRun }) => {
      if (isDryRun) return;
      cluster.admit = () => undefined;
      cluster.edit('a', change);
    };
    return { cluster, ...(await migrate()) };
  }

  it('a plan that deletes no more is written', async () => {
    const { cluster, code } = await migrateBehind(({ metadata }) => (metadata.labels = { seen: 'yes' }));
    expect(code).toBe(0);
    expect(cluster.writes).toHaveLength(1);
    expect(cluster.objects.a.metadata.labels).toEqual({ seen: 'yes' });
  });

  it('a deletion that nobody was shown is not', async () => {
    const { cluster, code, a } = await migrateBehind(({ data, metadata }) => {
      data.late = '1';
      metadata.managedFields[1].fieldsV1['f:data']['f:late'] = {};
    });
    expect(cluster.writes).toEqual([]);
    expect({ code, ...a }).toMatchObject({ code: 3, reason: expect.stringContaining('.data.late') });
  });

  it('nor is another object of the same name', async () => {
    const { cluster, code } = await migrateBehind(({ metadata }) => (metadata.uid = 'another'));
    expect(cluster.writes).toEqual([]);
    expect(code).toBe(3);
  });
});

it('--safe-only writes only what the next reconcile will not change', async () => {
  const { cluster, migrate } = shopOf(stale('pruning', 'old'), stale('safe'));
  expect(await migrate('--safe-only')).toMatchObject({
    pruning: { deferred: 'safe-only' },
    safe: { status: 'migrated' },
  });
  expect(cluster.writes.map(({ name }) => name)).toEqual(['safe']);
});

describe('a guard by forecast', () => {
  it('keeps everything from a manifest that looks like a patch, until it is unprotected', async () => {
    const { cluster, preview, migrate } = shopOf(stale('a', 'x', 'y', 'z'));
    const { a: unprotected } = await preview('--unprotect', 'partial-manifest');
    expect(deletionsIn(unprotected)).toEqual(['.data.x', '.data.y', '.data.z']);

    const { a } = await migrate();
    expect(Object.values(keptIn(a))).toEqual(Array(3).fill('partial-manifest'));
    expect(keysOwnedBy(FLUX, cluster.objects.a)).toEqual(['current']);
  });

  it('keeps an undeclared value that would come back as another default', async () => {
    const object = stale('a', 'mode', 'old');
    const lastApplied = JSON.stringify(configMap('shop', 'a', dataOf(['current', 'old'])));
    object.metadata.annotations = { 'kubectl.kubernetes.io/last-applied-configuration': lastApplied };
    const { cluster, migrate } = shopOf(object);
    cluster.admit = ({ result }) => (result.data.mode ??= 'new default');

    const { a } = await migrate();
    expect(keptIn(a)).toEqual({ '.data.mode': 'changed-default' });
    expect(keysOwnedBy(FLUX, cluster.objects.a)).toEqual(['current', 'old']);
  });

  it('keeps an unowned value that would go with its map', async () => {
    const object = { ...stale('a'), binaryData: { old: 'AA==', unowned: 'AA==' } };
    object.metadata.managedFields[1].fieldsV1['f:binaryData'] = { '.': {}, 'f:old': {} };
    const { a } = await shopOf(object).migrate();
    expect(keptIn(a)).toMatchObject({ '.binaryData.unowned': 'collateral' });
    expect(deletionsIn(a)).toEqual(['.binaryData.old']);
  });

  it('keeps the one field that the server will not do without, as rejected', async () => {
    const { cluster, migrate } = shopOf(stale('a', 'needed', 'old'));
    cluster.admit = ({ result }) => {
      if (!result.data.needed) throw refusal(422, 'data.needed: Required value');
    };

    const { a } = await migrate();
    expect(keptIn(a)).toEqual({ '.data.needed': 'rejected' });
    expect(a.forecast).toMatchObject({ checked: 'server', changes: [{ path: '.data.old' }] });
    expect(keysOwnedBy(FLUX, cluster.objects.a)).toEqual(['current', 'old']);
  });
});
