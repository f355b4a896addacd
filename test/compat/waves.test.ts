// `--now` under the real Deployment and StatefulSet controllers.
import { join } from 'node:path';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { backdateRuns, journalsIn } from '../support/journals.js';
import { adopted, deployment, envOf, FLUX } from '../support/objects.js';
import { tempDir, waitFor } from '../support/processes.js';
import { runCli, spawnCli } from '../support/run-cli.js';
import { KEYS, openTerminal } from '../support/terminal.js';
import { startControllers } from './controllers.js';
import { startWorkbench } from './workbench.js';

const [WHOLE, PRUNED] = [['KEEP', 'OLD'], ['KEEP']];

let bench, controllers;

beforeAll(async () => {
  bench = await startWorkbench();
  controllers = await startControllers(bench);
});

afterAll(async () => {
  await controllers?.stop();
  await bench?.stop();
});

/** Workloads with a variable OLD that Git lacks, and with whatever else `old` has. Resolves once they have settled. */
async function estate(workloads) {
  const { api, plane } = bench;
  const [namespace, home] = [await api.freshNamespace('waves'), tempDir('home')];
  const git = {};
  for (const [name, { kind = 'Deployment', needs, old, ...spec }] of Object.entries(workloads)) {
    const manifest = (settings) => {
      const workload = { ...deployment(namespace, name, { ...spec, ...settings }), kind };
      if (needs) workload.spec.template.metadata.annotations = { needs };
      return workload;
    };
    git[name] = manifest({ env: PRUNED });
    await adopted(api, manifest({ env: WHOLE, ...old }), git[name]);
  }
  const settled = (name) =>
    waitFor(`${name} to settle`, async () => {
      const { metadata, spec, status } = await api.get(git[name]);
      const ready = workloads[name].needs === 'MISSING' ? undefined : spec.replicas;
      return (
        status.observedGeneration === metadata.generation &&
        status.replicas === spec.replicas &&
        status.readyReplicas === ready
      );
    });
  for (const name in git) await settled(name);

  const options = { kubeconfig: plane.kubeconfig, home, env: journalsIn(namespace) };
  async function run(args, code = 0) {
    const result = await runCli([...args, '-o', 'json'], options);
    expect(result.code, result.stdout + result.stderr).toBe(code);
    return { ...result.json, stderr: result.stderr };
  }
  const scope = ['deployments,statefulsets', '-n', namespace];
  const now = ['migrate', ...scope, '--now', '--yes'];
  const pods = async (name) =>
    (await api.list({ apiVersion: 'v1', kind: 'Pod', namespace }))
      .filter(({ metadata }) => metadata.labels.app === name)
      .map(({ metadata }) => metadata.uid);
  async function variables() {
    const all = {};
    for (const name in git) all[name] = envOf(await api.get(git[name]));
    return all;
  }

  /** Signals a run while it waits for its first workload. */
  async function interrupt(signal) {
    controllers.frozen.add(namespace);
    const { child, result } = spawnCli(now, options);
    await waitFor('the first deletion', async () => (await variables()).a.length === 1);
    child.kill(signal);
    await result;
    await backdateRuns(api, namespace, home);
    controllers.frozen.delete(namespace);
  }
  const reconcile = (name) => api.apply(FLUX, git[name]);
  return { home, options, scope, now, run, pods, variables, settled, interrupt, reconcile };
}

const outcomes = ({ objects }) =>
  Object.fromEntries(objects.map(({ name, status, deferred }) => [name, deferred ?? status]));

test('the first workload rolls alone, and the rest by --wave, from the lowest risk', async () => {
  const risky = { old: { pod: { nodeSelector: { pool: 'old' } } } };
  const { now, run, variables } = await estate({ a: risky, b: {}, c: {}, d: {}, e: { needs: 'MISSING' } });
  const report = await run([...now, '--wave=2']);
  const waves = report.stderr.match(/^Wave .*/gm).map((line) => line.match(/(?<=\/)\w+/g));
  expect(waves).toEqual([['b'], ['c', 'd'], ['a']]);
  expect(outcomes(report)).toMatchObject({ a: 'migrated', d: 'migrated', e: 'unhealthy' });
  expect(await variables()).toEqual({ a: PRUNED, b: PRUNED, c: PRUNED, d: PRUNED, e: WHOLE });
});

test('a Deployment that needs a pruned variable gets it back, and the run halts', async () => {
  const { now, run, pods, variables, reconcile, settled } = await estate({
    a: {},
    b: { needs: 'OLD' },
    c: {},
  });
  const before = [await pods('b'), await pods('c')];
  const report = await run([...now, '--wave=1', '--wait=10s'], 3);
  expect(outcomes(report)).toEqual({ a: 'migrated', b: 'failed', c: 'halted' });
  expect((await run(['history'])).runs).toMatchObject([{ objects: 1, rolledBack: 1 }]);

  for (const name of 'abc') await reconcile(name);
  await settled('b');
  expect(await variables()).toEqual({ a: PRUNED, b: WHOLE, c: WHOLE });
  expect([await pods('b'), await pods('c')]).toEqual(before);

  await run(now);
  expect(await variables()).toEqual({ a: PRUNED, b: WHOLE, c: PRUNED });
});

test('the printed command heals a StatefulSet whose pod broke', async () => {
  const { now, run, variables, settled } = await estate({
    a: { kind: 'StatefulSet', replicas: 2, needs: 'OLD' },
  });
  const [{ hint }] = (await run([...now, '--wait=5s'], 3)).objects;
  expect(await variables()).toEqual({ a: WHOLE });
  await bench.paste(/kubectl delete pod a-1 .*/.exec(hint)[0]);
  await settled('a');
});

test.each([[[]], [['--unprotect=replicas', '--unprotect=paused']]])(
  'with the flags %j, pods of a StatefulSet are replaced only where a rollout was forecast',
  async (flags) => {
    const set = (old, more?) => ({ kind: 'StatefulSet', replicas: 2, old, ...more });
    const onDelete = { updateStrategy: { type: 'OnDelete' } };
    const partition = { updateStrategy: { rollingUpdate: { partition: 2 } } };
    const workloads = {
      ordinals: set({ env: PRUNED, ordinals: { start: 5 } }),
      partition: set(partition),
      'on-delete': set({}, onDelete),
      'was-on-delete': set(onDelete),
    };
    const { scope, run, pods, reconcile, settled } = await estate(workloads);
    const before = {};
    for (const name in workloads) before[name] = await pods(name);
    const { objects } = await run(['migrate', ...scope, '--yes', ...flags]);
    expect(objects).toHaveLength(4);

    for (const { name, forecast } of objects) {
      await reconcile(name);
      const isReplaced = async () => String(await pods(name)) !== String(before[name]);
      if (forecast.rollout) await waitFor(`a pod of ${name} to be replaced`, isReplaced, { timeout: 15_000 });
      await settled(name);
      expect(await isReplaced(), name).toBe(forecast.rollout);
    }
  },
);

test.each(['SIGINT', 'SIGKILL'])(
  'after %s in mid-wave, history shows the run and undo reverses it',
  async (signal) => {
    const { run, variables, interrupt } = await estate({ a: {}, b: {} });
    await interrupt(signal);
    expect((await run(['history'])).runs).toMatchObject([{ objects: 1, openChecks: 1, undone: false }]);
    await run(['undo', '--restore-values', '--yes']);
    expect(await variables()).toEqual({ a: WHOLE, b: WHOLE });
  },
);

test.each(['SIGINT', 'SIGKILL'])(
  'after %s in mid-wave, the same command finishes the run',
  async (signal) => {
    const { now, run, variables, interrupt } = await estate({ a: {}, b: {} });
    await interrupt(signal);
    await run(now);
    expect(await variables()).toEqual({ a: PRUNED, b: PRUNED });
    expect((await run(['history'])).runs).toMatchObject([{ openChecks: 0 }, { openChecks: 0 }]);
    // Finishing the earlier run's checks does not make it the latest.
    expect(outcomes(await run(['undo', '--restore-values', '--yes']))).toEqual({ b: 'restored' });
  },
);

test('a health check that a kill left open still puts the values back, and halts', async () => {
  const { now, run, variables, interrupt } = await estate({ a: { needs: 'OLD' }, b: {} });
  await interrupt('SIGKILL');
  expect(outcomes(await run([...now, '--wait=2s'], 3))).toEqual({ a: 'failed', b: 'halted' });
  expect(await variables()).toEqual({ a: WHOLE, b: WHOLE });
});

test('a saved plan is watched like any other run', async () => {
  const { home, scope, run, variables } = await estate({ a: { needs: 'OLD' }, b: {} });
  const plan = join(home, 'plan.json');
  await run(['migrate', ...scope, '--now', '--dry-run', '--out', plan]);
  const report = await run(['migrate', '--plan', plan, '--now', '--wait=2s', '--yes'], 3);
  expect(outcomes(report)).toEqual({ a: 'failed', b: 'halted' });
  expect(await variables()).toEqual({ a: WHOLE, b: WHOLE });
});

test('fix --now watches each object that is accepted, and halts', async () => {
  const { options, scope, variables } = await estate({ a: { needs: 'OLD' }, b: {} });
  const terminal = openTerminal(['fix', ...scope, '--now', '--wait=2s'], options);
  await terminal.until('(1/2)');
  terminal.type('y', KEYS.enter);
  await terminal.until('Putting its values back');
  expect((await terminal.ended()).code).toBe(3);
  expect(await variables()).toEqual({ a: WHOLE, b: WHOLE });
});
