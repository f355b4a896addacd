// `healthy` and `verified` are said only on evidence. No controller runs here, so the tests write each status.
import { copyFileSync } from 'node:fs';
import { join } from 'node:path';
import { beforeAll, describe, expect, test } from 'vitest';
import { uniqueName } from '../support/api.js';
import { adopted, ARGO, configMap, crdOf, deployment } from '../support/objects.js';
import { inRelease, releaseRecord } from '../support/releases.js';
import { api } from '../support/shared-server.js';
import { exited, first, isWriteTo, outcomes, reportOn } from './stale-shop.js';
import { PRUNED, team, WHOLE } from './team.js';

describe('a custom resource', () => {
  const group = `${uniqueName('health')}.example.com`;
  const type = `rollouts.${group}`;
  const setStatus = (ref, status) => api.patch('operator', ref, { status }, { subresource: 'status' });

  beforeAll(() =>
    api.installCrd(crdOf({ apiVersion: `${group}/v1`, kind: 'Rollout' }, { subresources: { status: {} } })),
  );

  const withPods = (pod) => ({
    template: { spec: { containers: [{ name: 'web', image: 'web:1' }], ...pod } },
  });

  /** `specOf` places a leftover `priorityClassName`. */
  async function stale(namespace, name, specOf, status?) {
    const manifest = (leftover) => ({
      apiVersion: `${group}/v1`,
      kind: 'Rollout',
      metadata: { name, namespace },
      spec: specOf(leftover),
    });
    await adopted(api, manifest({ priorityClassName: 'old' }), manifest({}));
    if (status) await setStatus(manifest({}), status);
    const hasLeftover = async () => JSON.stringify((await api.get(manifest({}))).spec).includes('"old"');
    return { ref: manifest({}), hasLeftover };
  }

  test('with pods is left alone while it is degraded or says nothing, unless checks are off', async () => {
    const { namespace, laptop, now } = await team();
    const degraded = await stale(namespace, 'degraded', withPods, { phase: 'Degraded' });
    const silent = await stale(namespace, 'silent', withPods);

    const run = await laptop.run(...now(type));
    expect(outcomes(run)).toEqual({ degraded: 'unhealthy', silent: 'unhealthy' });
    expect(reportOn(run, 'degraded').forecast.rollout).toBe(true);
    expect([await degraded.hasLeftover(), await silent.hasLeftover()]).toEqual([true, true]);

    const unwatched = await laptop.run(...now(type, '--wait=0'));
    expect(outcomes(unwatched)).toEqual({ degraded: 'migrated', silent: 'migrated' });
    expect(unwatched.stderr).not.toContain('healthy');
  });

  test.each([
    ['names an earlier generation', { phase: 'Healthy', observedGeneration: '1' }, undefined],
    ['turns Degraded, with no generation to go by', { phase: 'Healthy' }, { phase: 'Degraded' }],
  ])('with pods gets its values back if its status %s', async (_, before, after) => {
    const { namespace, laptop, now } = await team();
    const web = await stale(namespace, 'web', withPods, before);
    let readsSinceWrite = -Infinity;
    await laptop.proxy(async (request) => {
      if (isWriteTo('web', request)) readsSinceWrite = Math.max(readsSinceWrite, 0);
      // The old status has been seen by then.
      else if (request.method === 'GET' && ++readsSinceWrite === 3 && after) await setStatus(web.ref, after);
    });

    const run = await laptop.run(...now(type, '--wait=3s'));
    exited(3, run);
    expect(reportOn(run, 'web').reason).toMatch(/not healthy after the deletion.*put back/);
    expect(await web.hasLeftover()).toBe(true);
  });

  test('with no pods and no status is not watched, and not called healthy', async () => {
    const { namespace, laptop, now } = await team();
    const plain = await stale(namespace, 'plain', (leftover) => ({ size: 1, ...leftover }));
    const run = await laptop.text(...now(type));
    exited(0, run);
    expect(run.stdout).toContain('1 object not watched');
    expect(run.stdout + run.stderr).not.toContain('healthy');
    expect(await plain.hasLeftover()).toBe(false);
  });
});

test('a Pod that has succeeded is not unhealthy', async () => {
  const { namespace, laptop, now } = await team();
  const pod = (labels) => ({
    apiVersion: 'v1',
    kind: 'Pod',
    metadata: { name: 'job', namespace, labels },
    spec: { restartPolicy: 'Never', containers: [{ name: 'job', image: 'job:1' }] },
  });
  await adopted(api, pod({ app: 'job', old: '1' }), pod({ app: 'job' }));
  const status = { phase: 'Succeeded', conditions: [{ type: 'Ready', status: 'False' }] };
  await api.patch('kubelet', pod({}), { status }, { subresource: 'status' });
  expect(outcomes(await laptop.run(...now('pods')))).toEqual({ job: 'migrated' });
});

test('a workload that breaks gets back the keys of its ConfigMap too, and verify says so', async () => {
  const { namespace, laptop, runner, now, staleConfig, staleWorkload } = await team();
  const [settings, other] = [await staleConfig('settings'), await staleConfig('other')];
  const web = await staleWorkload('web', {
    container: { envFrom: [{ configMapRef: { name: 'settings' } }] },
  });

  const preview = await laptop.text('migrate', 'cm,deploy', '-n', namespace, '--now', '--dry-run');
  expect(preview.stdout).toMatch(/Workloads that read a changed ConfigMap[^]*settings[^]*Deployment\/web/);

  const run = await laptop.run(...now('cm,deploy', '--wait=1s'));
  exited(3, run);
  expect(outcomes(run)).toEqual({ settings: 'failed', other: 'migrated', web: 'failed' });
  expect(await web.variables()).toEqual(WHOLE);
  expect([(await settings.data()).old, (await other.data()).old]).toEqual(['was settings', undefined]);

  for (const verified of [await laptop.run('verify'), await runner.run('verify', run.json.runs[0].id)]) {
    exited(1, verified);
    const putBack = verified.json.objects.filter((object) => object.putBack);
    expect(putBack.map(({ name }) => name).sort()).toEqual(['settings', 'web']);
  }
});

describe('a run that is killed during a health check', () => {
  test('is not verified, and another machine puts back the values of the broken workload', async () => {
    const { laptop, runner, now, staleConfig, staleWorkload, startWatching, kill } = await team();
    const settings = await staleConfig('settings');
    const web = await staleWorkload('web', {
      container: { envFrom: [{ configMapRef: { name: 'settings' } }] },
    });
    // Not yet old enough to count as dead at once.
    await kill(await startWatching(web, 'cm,deploy'), 27_000);

    const [{ id, openChecks }] = (await laptop.run('history')).json.runs;
    expect(openChecks).toBe(1);
    for (const verified of [await runner.run('verify'), await laptop.run('verify', id)])
      expect([verified.code, outcomes(verified).web]).toEqual([1, 'pending']);

    const finished = await laptop.run(...now('deploy', '--wait=1s'));
    exited(3, finished);
    expect(finished.stderr).toContain('for a sign that it is alive');
    expect([await web.variables(), (await settings.data()).old]).toEqual([WHOLE, 'was settings']);
    for (const verified of [await runner.run('verify'), await laptop.run('verify', id)])
      expect([verified.code, reportOn(verified, 'web').putBack]).toEqual([1, true]);
  });

  test('is finished only by a run that covers the workload, after a preview of what that may write', async () => {
    const { namespace, laptop, runner, now, staleWorkload, startWatching, kill } = await team();
    const web = await staleWorkload('web');
    await kill(await startWatching(web, 'deploy'));
    const openChecks = async () => (await laptop.run('history')).json.runs[0].openChecks;

    exited(0, await laptop.run(...now('cm', '--wait=1s')));
    const preview = await laptop.text('migrate', 'deploy', '-n', namespace, '--now', '--dry-run');
    expect(preview.stdout).toMatch(/interrupted run left open[^]*by admin[^]*OLD/);
    expect([await openChecks(), await web.variables()]).toEqual([1, PRUNED]);

    await web.recover();
    exited(0, await laptop.run(...now('deploy')));
    expect([await openChecks(), await web.variables()]).toEqual([0, PRUNED]);
    exited(0, await runner.run('verify'));
  });

  test('is finished by a run on the Helm release that lists the workload, and not on another', async () => {
    const { namespace, laptop, now, staleWorkload, startWatching, kill } = await team();
    const web = await staleWorkload('web');
    await kill(await startWatching(web, 'deploy'));
    await web.recover();
    await api.create('helm', releaseRecord(namespace, 'other', [configMap(namespace, 'settings', {})]));
    await api.create('helm', releaseRecord(namespace, 'shop', [web.git]));
    const openChecks = async () => (await laptop.run('history')).json.runs[0].openChecks;

    exited(0, await laptop.run(...now('deploy', '--app', `release/${namespace}/other`)));
    expect(await openChecks()).toBe(1);
    exited(0, await laptop.run(...now('deploy', '--app', `release/${namespace}/shop`)));
    expect(await openChecks()).toBe(0);
  });

  test('is finished from its --journal alone, on a machine that has no copy to go by', async () => {
    const { namespace, laptop, runner, now, staleWorkload, startWatching, kill } = await team();
    const web = await staleWorkload('web');
    await kill(await startWatching(web, 'deploy', '--journal=run.jsonl'));
    await api.request('DELETE', `/api/v1/namespaces/${namespace}/secrets`);
    copyFileSync(join(runner.home, 'run.jsonl'), join(laptop.home, 'run.jsonl'));

    const finished = await laptop.run(...now('deploy', '--journal=run.jsonl', '--wait=1s'));
    expect([finished.code, outcomes(finished), await web.variables()]).toEqual([3, { web: 'failed' }, WHOLE]);
  });
});

test('a run that is alive keeps its health check, whatever other runs do meanwhile', async () => {
  const { laptop, now, staleWorkload, startWatching } = await team();
  const [web, worker] = [await staleWorkload('web'), await staleWorkload('worker')];
  const elsewhere = await api.freshNamespace();
  const watching = await startWatching(web, 'deploy');

  const unrelated = await laptop.run('migrate', 'deploy', '-n', elsewhere, '--now', '--yes', '--wait=1s');
  expect([unrelated.code, unrelated.json.warnings]).toEqual([0, []]);
  const [{ id, running }] = (await laptop.run('history')).json.runs;
  expect(running).toBe(true);

  const rival = await laptop.run(...now('deploy', '--wait=1s'));
  expect(outcomes(rival)).toEqual({ worker: 'other-run' });
  expect(reportOn(rival, 'worker').hint).toContain(`Run ${id} (by admin) is checking the health of`);
  expect([await web.variables(), await worker.variables()]).toEqual([PRUNED, WHOLE]);

  // Someone else's undo is not the first run's success.
  exited(0, await laptop.run('undo', id, '--restore-values', '--yes'));
  const overtaken = await watching.result;
  expect([overtaken.code, outcomes(overtaken)]).toEqual([3, { web: 'failed', worker: 'halted' }]);
  expect(reportOn(overtaken, 'web').reason).toContain('someone else put its values back');
});

test('of two runs that start together, the one that loses names the other and starts no wave', async () => {
  const { laptop, now, staleWorkload, startWatching } = await team();
  const [web, worker] = [await staleWorkload('web'), await staleWorkload('worker')];
  const isFirstWrite = first((request) => isWriteTo('web', request));
  let winner;
  await laptop.proxy(async (request) => {
    if (isFirstWrite(request)) winner = await startWatching(web, 'deploy/web');
  });

  const loser = await laptop.run(...now('deploy'));
  expect(outcomes(loser)).toEqual({ web: 'other-run', worker: 'other-run' });
  expect(await worker.variables()).toEqual(WHOLE);
  await web.recover();
  const won = await winner.result;
  expect([won.code, outcomes(won)]).toEqual([0, { web: 'migrated' }]);
  expect(reportOn(loser, 'web').hint).toContain(won.json.runs[0].id);
});

describe('a client-side apply that declares a leftover again', () => {
  const LAST_APPLIED = 'kubectl.kubernetes.io/last-applied-configuration';

  /** The apply has read the object before the deletion, so it sees no need to send the key. */
  async function racing() {
    const { namespace, laptop, now } = await team();
    const flags = (data) => configMap(namespace, 'flags', data);
    await api.create('kubectl-create', flags({ keep: '1', old: '1' }));
    await api.clientSideSync(ARGO, flags({ keep: '1' }));
    const annotations = { [LAST_APPLIED]: JSON.stringify(flags({ keep: '1', old: '1' })) };
    return {
      laptop,
      migrate: () => laptop.run(...now('cm')),
      finishApply: () => api.patch(ARGO, flags({}), { metadata: { annotations } }),
      data: async () => (await api.get(flags({}))).data,
    };
  }

  test('during the run gets the value back', async () => {
    const { laptop, migrate, finishApply, data } = await racing();
    const isDeletion = first((request) => isWriteTo('flags', request));
    await laptop.proxy(async (request, { forward }) => {
      if (isDeletion(request)) await forward().then(finishApply);
    });
    const run = await migrate();
    exited(3, run);
    expect(reportOn(run, 'flags').reason).toContain('its deployer declared .data.old again');
    expect(await data()).toEqual({ keep: '1', old: '1' });
  });

  test.each([
    ['OLD', 1],
    ['OTHER', 0],
  ])('in a list that went whole is told by its item: declaring %s, verify exits %i', async (name, code) => {
    const { namespace, laptop, now } = await team();
    const web = (...env) => deployment(namespace, 'web', { env });
    await api.create('kubectl-create', web('OLD'));
    await api.clientSideSync(ARGO, web());
    exited(0, await laptop.run(...now('deploy', '--wait=0')));
    const annotations = { [LAST_APPLIED]: JSON.stringify(web(name)) };
    await api.patch(ARGO, web(), { metadata: { annotations } });
    exited(code, await laptop.run('verify'));
  });

  test('after the run is not verified', async () => {
    const { laptop, migrate, finishApply } = await racing();
    exited(0, await migrate());
    exited(0, await laptop.run('verify'));
    await finishApply();
    const verified = await laptop.run('verify');
    expect([verified.code, reportOn(verified, 'flags').reason]).toEqual([
      1,
      'its deployer declares .data.old again, and has not written it',
    ]);
  });
});

test('verify accepts an object that a deploy has deleted, but not one that its release still lists', async () => {
  const { namespace, laptop } = await team();
  const chart = ['dropped', 'lost'].map((name) => configMap(namespace, name, { keep: '1' }));
  for (const manifest of chart)
    await adopted(api, { ...manifest, data: { keep: '1', old: '1' } }, inRelease(manifest, 'shop'), 'helm');
  await api.create('helm', releaseRecord(namespace, 'shop', chart));
  exited(0, await laptop.run('migrate', 'cm', '-n', namespace, '--yes'));

  await api.create('helm', releaseRecord(namespace, 'shop', chart.slice(1), { revision: 2 }));
  await api.delete(chart[0]);
  exited(0, await laptop.run('verify', '--only=cm/dropped'));
  await api.delete(chart[1]);
  const verified = await laptop.run('verify');
  expect([verified.code, outcomes(verified)]).toEqual([1, { dropped: 'skipped', lost: 'different' }]);
});
