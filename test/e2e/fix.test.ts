import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { folderWith } from '../support/files.js';
import { adopted, configMap, deployment, envOf, FLUX, KUBECTL, managersOf } from '../support/objects.js';
import { mustRun, tempDir } from '../support/processes.js';
import { CLI, cliEnvironment } from '../support/run-cli.js';
import { api, fieldmend, server } from '../support/shared-server.js';
import { KEYS, openTerminal } from '../support/terminal.js';

const { kubeconfig } = server;

async function threeConfigMaps() {
  const namespace = await api.freshNamespace('fix');
  const refs = ['a', 'b', 'c'].map((name) => configMap(namespace, name, { keep: '1' }));
  for (const git of refs)
    await adopted(api, { ...git, data: { keep: '1', old: `of-${git.metadata.name}` } }, git);
  const stale = async () =>
    (await Promise.all(refs.map((ref) => api.get(ref)))).map((each) => managersOf(each).includes(KUBECTL));
  return { namespace, stale };
}

async function editedDeployment() {
  const namespace = await api.freshNamespace('fix');
  const git = deployment(namespace, 'web', { env: ['KEEP'] });
  const reconcile = await adopted(
    api,
    deployment(namespace, 'web', { env: ['KEEP', 'OLD'], replicas: 5 }),
    git,
  );
  await api.patch('kubectl-edit', git, { spec: { minReadySeconds: 7 } });
  return { namespace, reconcile };
}

describe.concurrent('fix, on a terminal', () => {
  test('shows each forecast, and does what is answered', async () => {
    const { namespace, stale } = await threeConfigMaps();
    const home = tempDir('home');
    const terminal = openTerminal(['fix', 'cm', '-n', namespace], { kubeconfig, home });

    expect(await terminal.until('(1/3) Fix this object [y,n,e,a,q,?]?')).toMatch(/- \.data\.old: "of-a"/);
    terminal.type('?', KEYS.enter);
    await terminal.until('? - print this help');
    await terminal.until('(1/3)');
    terminal.type('n', KEYS.enter);
    expect(await terminal.until('(2/3)')).toContain('of-b');
    terminal.type('y', KEYS.enter);
    await terminal.until('(3/3)');
    terminal.type('q', KEYS.enter);

    const { code, text, sane } = await terminal.ended();
    expect({ code, sane }).toEqual({ code: 0, sane: true });
    expect(await stale()).toEqual([true, false, true]);
    expect(text).toContain(`fieldmend fix configmap/b -n ${namespace} --yes`);
    const [, journal] = /fieldmend undo (\S+)/.exec(text);
    expect((await fieldmend(['undo', journal, '--yes'], { home })).code).toBe(0);
    expect(await stale()).toEqual([true, true, true]);
  });

  test('"a" fixes this object and all the rest, still showing each', async () => {
    const { namespace, stale } = await threeConfigMaps();
    const terminal = openTerminal(['fix', 'cm', '-n', namespace], { kubeconfig });
    await terminal.until('(1/3)');
    terminal.type('n', KEYS.enter);
    await terminal.until('(2/3)');
    terminal.type('a', KEYS.enter);

    const { code, text } = await terminal.ended();
    expect(code).toBe(0);
    expect(text).toContain('of-c');
    expect(await stale()).toEqual([true, false, false]);
  });

  test('"e" chooses among leftovers, guarded fields and edits, and the printed command repeats the choice', async () => {
    const [here, elsewhere] = await Promise.all([editedDeployment(), editedDeployment()]);
    const terminal = openTerminal(['fix', 'deploy', '-n', here.namespace], { kubeconfig });
    expect(await terminal.until('(1/1)')).toContain('name: "OLD"');
    terminal.type('e', KEYS.enter);
    await terminal.until('Fields to remove');
    const offered = (await terminal.until('navigate')).split('\n').filter((line) => line.includes('.spec'));
    expect(offered.join('\n')).toMatch(/\.spec\.replicas .*guard: replicas/);
    for (const line of offered) {
      if (/"OLD"|\.replicas|minReadySeconds/.test(line)) terminal.type(KEYS.space);
      terminal.type(KEYS.down);
    }
    terminal.type(KEYS.enter);

    await terminal.until(`Deployment ${here.namespace}/web`);
    const redone = await terminal.until('(1/1)');
    expect(redone).toMatch(/- \.spec\.replicas: 5/);
    expect(redone).toMatch(/- \.spec\.minReadySeconds: 7/);
    expect(redone).not.toContain('name: "OLD"');
    terminal.type('y', KEYS.enter);
    const { code, text } = await terminal.ended();
    expect(code).toBe(0);

    const [, replay] = /fieldmend (fix .*--yes)/.exec(text);
    const command = `"${process.execPath}" "${CLI}" ${replay.replace(here.namespace, elsewhere.namespace)}`;
    await mustRun('sh', ['-c', command], { env: cliEnvironment({ kubeconfig }) });
    for (const { reconcile } of [here, elsewhere]) {
      const result = await reconcile();
      expect([envOf(result), result.spec.replicas, result.spec.minReadySeconds]).toEqual([
        ['KEEP', 'OLD'],
        1,
        undefined,
      ]);
      expect(managersOf(result)).toEqual(['fieldmend-kept', FLUX]);
    }
  });

  test.each([
    ['OpenAPI-Generator', 'an unknown manager'],
    ['velero-server', 'a restore'],
  ])('a field of %s can be chosen, and is shown with its writer and date', async (manager, author) => {
    const git = configMap(await api.freshNamespace('fix'), 'web', { keep: '1' });
    await api.apply(FLUX, git);
    await api.patch(manager, git, { data: { theirs: '1' } });
    const terminal = openTerminal(['fix', 'cm', '-n', git.metadata.namespace], { kubeconfig });
    expect(await terminal.until('(1/1)')).toContain('.data.theirs');
    terminal.type('e', KEYS.enter);
    expect(await terminal.until('navigate')).toMatch(new RegExp(`theirs \\(${author}, ${manager}, \\d{4}-`));
    terminal.type(KEYS.space, KEYS.enter);
    await terminal.until('- .data.theirs');
    await terminal.until('(1/1)');
    terminal.type('y', KEYS.enter);

    expect((await terminal.ended()).text).toContain('--take ConfigMap:.data.theirs --yes');
    expect((await api.apply(FLUX, git)).data).toEqual({ keep: '1' });
  });

  test('a yes confirms an inferred deployer, and "a" does not answer for the next one', async () => {
    const namespace = await api.freshNamespace('fix');
    const manifests = ['a', 'b'].map((name) => configMap(namespace, name, { keep: '1', too: '1' }));
    for (const git of manifests) await adopted(api, { ...git, data: { ...git.data, old: '1' } }, git, 'ci');
    const terminal = openTerminal(['fix', 'cm', '-n', namespace], { kubeconfig });
    expect(await terminal.until('(1/2)')).toMatch(/- \.data\.old[^]*ci seems to be its deployer/);
    terminal.type('a', KEYS.enter);
    await terminal.until('(2/2)');
    terminal.type('n', KEYS.enter);

    expect((await terminal.ended()).text).toContain(`fix configmap/a -n ${namespace} --to ci --yes`);
    const live = await Promise.all(manifests.map((git) => api.get(git)));
    expect(live.map(({ data }) => data.old)).toEqual([undefined, '1']);
  });

  test('asks on the terminal when the manifests are piped in', async () => {
    const { namespace, stale } = await threeConfigMaps();
    const file = join(folderWith({ 'a.json': configMap(namespace, 'a', { keep: '1' }) }), 'a.json');
    const terminal = openTerminal(['fix', 'cm/a', '-n', namespace, '--source', '-'], {
      kubeconfig,
      piped: file,
    });
    await terminal.until('(1/1)');
    terminal.type('y', KEYS.enter);
    expect(await terminal.ended()).toMatchObject({ code: 0, sane: true });
    expect(await stale()).toEqual([false, true, true]);
  });

  test('Ctrl-C leaves the terminal sane, and says what was done and how to undo it', async () => {
    const { namespace, stale } = await threeConfigMaps();
    const terminal = openTerminal(['fix', 'cm', '-n', namespace], { kubeconfig });
    await terminal.until('(1/3)');
    terminal.type('y', KEYS.enter);
    await terminal.until('(2/3)');
    terminal.type('e', KEYS.enter);
    await terminal.until('Fields to remove');
    terminal.type(KEYS.ctrlC);

    const { code, text, sane } = await terminal.ended();
    expect({ code, sane }).toEqual({ code: 130, sane: true });
    expect(text).toMatch(/1 fixed[^]*fieldmend undo [^]*fieldmend fix configmap\/a /);
    expect(await stale()).toEqual([false, true, true]);
  });
});

describe.concurrent('the one question of migrate', () => {
  test.each([
    ['y', 0, [false, false, false]],
    ['', 0, [true, true, true]],
    [KEYS.ctrlC, 130, [true, true, true]],
  ])('answered with %j', async (key, exitCode, stillStale) => {
    const { namespace, stale } = await threeConfigMaps();
    const terminal = openTerminal(['migrate', 'cm', '-n', namespace], { kubeconfig });
    expect(await terminal.until('Migrate 3 objects')).toContain('of-c');
    terminal.type(key, KEYS.enter);
    expect(await terminal.ended()).toMatchObject({ code: exitCode, sane: true });
    expect(await stale()).toEqual(stillStale);
  });
});

test('with no terminal, fix exits 2 and points to --yes', async () => {
  const { code, stderr } = await fieldmend(['fix', '-A']);
  expect(code).toBe(2);
  expect(stderr).toContain('--yes');
});
