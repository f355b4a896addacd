import { readdirSync, readFileSync, statSync, symlinkSync } from 'node:fs';
import { delimiter, join, relative } from 'node:path';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { HELM_RELEASE } from '../deployers/manifests.js';
import { folderWith } from '../support/files.js';
import { claim, configMap, service } from '../support/objects.js';
import { run, tempDir } from '../support/processes.js';
import { cliEnvironment, PROJECT_ROOT } from '../support/run-cli.js';
import { pathWithRenderers } from './argocd-server.js';
import { driftIn, freshCheckout, installFluxCrds, statusesIn } from './checkouts.js';
import { verdictsIn } from './deploys.js';
import { startWorkbench } from './workbench.js';

const settings = (data = { a: '1' }, name = 'settings') => configMap(undefined, name, data);
const secret = (name, stringData, namespace?) => ({
  apiVersion: 'v1',
  kind: 'Secret',
  metadata: { name, namespace },
  stringData,
});
const MARKER = 'markers3cret';

let bench, api;

beforeAll(async () => {
  bench = await startWorkbench();
  api = bench.api;
  await installFluxCrds(bench);
});

afterAll(() => bench?.stop());

async function deployed(files = { 'app/all.yaml': [settings()] }, spec?) {
  const checkout = await freshCheckout(bench, files);
  await checkout.deployWithFlux('app', spec);
  const edit = (data, name = 'settings') =>
    api.patch('kubectl-edit', configMap(checkout.namespace, name), { data });
  return { ...checkout, edit };
}

const timesIn = (root) =>
  readdirSync(root, { recursive: true }).map((path) => [path, statSync(join(root, path)).mtimeMs]);

describe.concurrent('--repo', () => {
  test('finds a value that was removed, and changes nothing in the checkout', async () => {
    const { fieldmend, edit, root } = await deployed();
    const before = timesIn(root);
    expect(await fieldmend('diff --repo .')).toMatchObject({
      code: 0,
      summary: { scanned: 1 },
      warnings: [],
    });
    await edit({ a: null });
    expect(driftIn(await fieldmend('diff --repo app'))).toEqual(['settings missing .data.a']);
    expect(timesIn(root)).toEqual(before);
  });

  test('gives each of two apps its own copy of one base', async () => {
    const { fieldmend, deployWithFlux, edit, namespace } = await deployed({
      'base/kustomization.yaml': 'resources: [all.yaml]',
      'base/all.yaml': [settings()],
      'app/kustomization.yaml': 'resources: [../base]',
    });
    const other = await api.freshNamespace('other');
    await deployWithFlux('twin', { path: './app', targetNamespace: other });
    await edit({ a: '2' });
    const { objects } = await fieldmend('diff --repo . --all');
    expect(objects).toMatchObject([
      { namespace, status: 'different' },
      { namespace: other, status: 'clean', basis: 'source' },
    ]);
    expect(await fieldmend(`diff --repo . -n ${other}`)).toMatchObject({ code: 0, summary: { clean: 1 } });
    expect(await fieldmend('diff --repo . --app ks/NS/twin')).toMatchObject({
      code: 0,
      summary: { scanned: 1 },
    });
  });

  test('says what a pull request creates, breaks and deletes, also in the Action', async () => {
    const all = [settings(), service(undefined, 'gone'), claim(undefined, 'data')];
    const { fieldmend, write, root } = await deployed({ 'app/all.yaml': all });
    write({ 'app/all.yaml': [settings({ 'not valid': '1' })], 'app/new.yaml': [service(undefined, 'new')] });
    const report = await fieldmend('check --repo . --all');
    expect(verdictsIn(report)).toEqual({
      settings: 'refused',
      gone: 'deletes',
      data: 'deletes data',
      new: 'new',
    });
    expect(report.code).toBe(1);
    expect(driftIn(await fieldmend('diff --repo .'))).toEqual(
      expect.arrayContaining(['data extra .', 'new missing .']),
    );
    expect((await fieldmend('diff --repo . -o table')).text).not.toContain('no manifest to compare with');
    expect(statusesIn(await fieldmend('fix --repo . --dry-run --all'))).not.toHaveProperty('gone');

    const summary = join(tempDir('action'), 'summary.md');
    const inputs = {
      INPUT_REPO: root,
      INPUT_BRANCH: 'main',
      GITHUB_STEP_SUMMARY: summary,
      PATH: await pathWithRenderers(),
    };
    const env = cliEnvironment({ kubeconfig: bench.plane.kubeconfig, env: inputs });
    expect((await run(process.execPath, [join(PROJECT_ROOT, 'scripts/action.js')], { env })).code).toBe(1);
    expect(readFileSync(summary, 'utf8')).toMatch(/PersistentVolumeClaim.*data/);
  });

  test('refuses an object in a namespace that nothing creates', async () => {
    const checkout = await freshCheckout(bench, {});
    await checkout.commit({ 'app/all.yaml': [configMap(checkout.namespace, 'here', {})] });
    await checkout.deployWithFlux('app', { targetNamespace: undefined });
    checkout.write({ 'app/new.yaml': [configMap('nowhere', 'lost', {})] });
    expect(verdictsIn(await checkout.fieldmend('check --repo .'))).toEqual({ lost: 'refused' });
    checkout.write({
      'app/ns.yaml': [{ apiVersion: 'v1', kind: 'Namespace', metadata: { name: 'nowhere' } }],
    });
    expect((await checkout.fieldmend('check --repo .')).code).toBe(0);
  });

  test('warns of an object that moves between two apps, since the old one may prune first', async () => {
    const moving = service(undefined, 'moving');
    const checkout = await deployed({
      'app/all.yaml': [settings(), moving],
      'two/all.yaml': [service(undefined, 'two')],
    });
    await checkout.deployWithFlux('two');
    checkout.write({ 'app/all.yaml': [settings()], 'two/more.yaml': [moving] });
    expect(verdictsIn(await checkout.fieldmend('check --repo .'))).toEqual({ moving: 'deletes contested' });
  });

  test('passes an object that two apps share only while their manifests agree', async () => {
    const checkout = await deployed({ 'app/all.yaml': [settings()], 'twin/all.yaml': [settings()] });
    await checkout.deployWithFlux('twin');
    const report = await checkout.fieldmend('check --repo . --all');
    expect([verdictsIn(report), report.code]).toEqual([{ settings: 'passes' }, 0]);
    checkout.write({ 'app/all.yaml': [settings({ 'not valid': '1' })] });
    expect((await checkout.fieldmend('check --repo .')).code).toBe(3);
  });

  test('fixes an app at the commit that it deployed, and defers it at any other', async () => {
    const { fieldmend, edit, write, commit, reconcile, namespace } = await deployed();
    const fix = 'fix --app kustomization/NS/app --repo . --take-edits --now --yes';
    await edit({ debug: 'on' });
    write({ 'README.md': 'A change' });
    expect((await fieldmend(fix)).objects).toMatchObject([{ deferred: 'needs-deploy' }]);
    await commit();
    expect((await fieldmend(fix)).objects).toMatchObject([{ deferred: 'needs-deploy' }]);
    expect((await api.get(configMap(namespace, 'settings'))).data).toEqual({ a: '1', debug: 'on' });
    await reconcile('app');
    expect(await fieldmend(fix)).toMatchObject({ code: 0, summary: { migrated: 1 } });
    expect((await api.get(configMap(namespace, 'settings'))).data).toEqual({ a: '1' });
  });

  test('leaves out the files that never reach Flux, by its rules and not by those of Git', async () => {
    const checkout = await deployed({ 'top/app/all.yaml': [settings()] }, { path: './top/app' });
    await api.patch('flux', checkout.gitRepository(), { spec: { ignore: '/*\n!/top/app\n*.draft.yaml' } });
    checkout.write({
      'top/app/a.draft.yaml': 'kind: [',
      '.gitignore': 'local.yaml',
      'top/app/local.yaml': [settings({}, 'local')],
    });
    expect(verdictsIn(await checkout.fieldmend('check --repo . --all'))).toEqual({ settings: 'passes' });
  });

  test('needs --branch among several, and leaves out what is pinned', async () => {
    const checkout = await deployed({
      'app/a.yaml': [settings()],
      'dev/a.yaml': [settings({}, 'dev')],
      'old/a.yaml': [settings({}, 'old')],
    });
    for (const [name, ref] of Object.entries({ dev: { branch: 'dev' }, old: { tag: 'v1' } })) {
      await api.create('flux', checkout.gitRepository({ ref }, name));
      await checkout.deployWithFlux(name, { sourceRef: { kind: 'GitRepository', name } });
    }
    expect(await checkout.fieldmend('diff --repo .')).toMatchObject({
      code: 2,
      text: expect.stringMatching(/dev, main.*\n.*--branch/),
    });
    const report = await checkout.fieldmend('diff --repo . --branch main --all');
    expect(statusesIn(report)).toEqual({ settings: 'clean' });
    expect(report.text).toMatch(/pinned to a tag or a commit: Kustomization \S+\/old/);
    expect((await checkout.fieldmend('diff --repo . --branch typo')).code).toBe(2);
  });
});

describe.concurrent('an app that cannot be rendered is named, and deletes nothing', () => {
  const outside = () => join(folderWith({ 'a.yaml': JSON.stringify(settings({ a: MARKER })) }), 'a.yaml');
  const kustomize = (text) => ({ 'app/kustomization.yaml': text });
  test.for([
    ['a broken kustomization', () => kustomize('resources: [absent.yaml]'), /absent\.yaml/],
    ['a folder that is gone', () => ({ app: null }), /no folder app/],
    ['an absolute path', () => kustomize(`resources: [${outside()}]`), /leads out/],
    [
      'a relative path',
      (root) => kustomize(`Resources: [${relative(join(root, 'app'), outside())}]`),
      /leads out/,
    ],
    [
      "a generator's file",
      () => kustomize(`configMapGenerator: [{name: a, files: [key=${outside()}]}]`),
      /leads out/,
    ],
    [
      "a plugin's file",
      () => ({
        ...kustomize('generators: [plugin.yaml]'),
        'app/plugin.yaml': `{apiVersion: builtin, kind: ConfigMapGenerator, metadata: {name: a}, files: [${outside()}]}`,
      }),
      /leads out/,
    ],
    ['a symlink', (root) => (symlinkSync(outside(), join(root, 'app/link.yaml')), {}), /symlink/],
  ])('%s', async ([, change, cause]) => {
    const checkout = await deployed({ 'app/a.yaml': [settings()], 'good/a.yaml': [settings({}, 'good')] });
    await checkout.deployWithFlux('good');
    checkout.write(change(checkout.root));
    const report = await checkout.fieldmend('check --repo . --all');
    expect([report.code, verdictsIn(report)]).toEqual([3, { good: 'passes' }]);
    expect(report.errors).toMatchObject([
      { resource: `Kustomization ${checkout.namespace}/app`, message: expect.stringMatching(cause) },
    ]);
    expect(report.text).not.toContain(MARKER);
  });

  test('and its objects do not read as clean', async () => {
    const { write, fieldmend } = await deployed();
    write({ 'app/all.yaml': 'kind: [' });
    const report = await fieldmend('diff --repo . -n NS --all');
    expect([report.code, statusesIn(report).settings]).toEqual([3, undefined]);
  });
});

describe.concurrent('variables and Secrets', () => {
  async function withVariables(manifests) {
    const checkout = await freshCheckout(bench, { 'app/all.yaml': manifests });
    await api.create('test-setup', secret('words', { word: MARKER }, checkout.namespace));
    await api.create('test-setup', configMap(checkout.namespace, 'plain', { colour: 'blue' }));
    const substituteFrom = [
      { kind: 'Secret', name: 'words' },
      { kind: 'ConfigMap', name: 'plain' },
    ];
    await checkout.deployWithFlux('app', { postBuild: { substituteFrom } });
    return checkout;
  }

  test('a value from a Secret is hidden in every format, in names, paths and parts, and as it was before', async () => {
    const data = { whole: '${word}', part: '${word:2:8}', 'key-${word}': 'x', colour: '${colour}' };
    const { fieldmend, namespace } = await withVariables([
      settings(data),
      settings({ a: '1' }, 'of-${word}'),
    ]);
    expect((await fieldmend('diff --repo .')).code).toBe(0);
    await api.patch('kubectl-edit', configMap(namespace, 'settings'), {
      data: { whole: 'rotated', part: 'rotated', [`key-${MARKER}`]: 'y', colour: 'red' },
    });
    await api.patch('kubectl-edit', configMap(namespace, `of-${MARKER}`), { data: { a: '2', b: '3' } });
    const lines = ['wide', 'json', 'csv', 'markdown', 'html', 'patch', 'name'].map(
      (format) => `diff --repo . -v --no-hide-values -o ${format}`,
    );
    for (const line of [...lines, 'check --repo . -o wide', 'fix --repo . --take-edits --dry-run -o wide']) {
      const { code, text } = await fieldmend(line);
      expect(code, text).toBeLessThan(2);
      expect(text, line).not.toMatch(/rkers3cr|rotated/);
    }
    const { objects } = await fieldmend('diff --repo . --report json=.git/baseline.json');
    expect(objects[1].differences).toContainEqual(expect.objectContaining({ live: 'red', wanted: 'blue' }));
    expect((await fieldmend('diff --repo . --baseline .git/baseline.json')).code).toBe(0);
  });

  test('and in the errors of Flux and of the server', async () => {
    const { fieldmend, write } = await withVariables([settings()]);
    for (const manifest of [
      settings({ 'not valid ${word}': '1' }),
      settings({ a: '*${word}' }, '${word:0:9}_'),
    ]) {
      write({ 'app/all.yaml': [manifest] });
      const { code, text } = await fieldmend('check --repo . -o wide');
      expect(code).not.toBe(0);
      expect(text).not.toMatch(/markers3c/);
    }
  });

  test('an encrypted Secret is named as not compared, and stays part of its app', async () => {
    const { fieldmend, write } = await deployed({
      'app/all.yaml': [settings()],
      'app/secret.yaml': [secret('login', { a: 'b' })],
    });
    const encrypted = 'ENC[AES256_GCM,data:abc,type:str]';
    write({ 'app/secret.yaml': [{ ...secret('login', { a: encrypted }), sops: { mac: encrypted } }] });
    for (const command of ['diff', 'check']) {
      const { code, objects, warnings } = await fieldmend(`${command} --repo .`);
      expect([code, objects]).toEqual([0, []]);
      expect(warnings).toContainEqual(expect.stringMatching(/^Not compared.*Secret \S+\/login/));
    }
  });
});

describe.concurrent('a pull request that changes an app itself', () => {
  const release = (values) => ({
    ...HELM_RELEASE,
    metadata: { name: 'chart' },
    spec: { interval: '1m', chartRef: { kind: 'OCIRepository', name: 'web' }, values },
  });

  async function withParent(spec = {}) {
    const files = { 'app/all.yaml': [settings(), claim(undefined, 'data')], 'v2/all.yaml': [settings()] };
    const checkout = await freshCheckout(bench, files);
    const root = (more, values = { a: 1 }) => ({
      'root/apps.yaml': [checkout.kustomization('app', more), release(values)],
    });
    await checkout.commit(root(spec));
    await checkout.deployWithFlux('root');
    await checkout.reconcile('app');
    return { ...checkout, change: (...args) => checkout.write(root(...args)) };
  }

  test('is rendered with its new path and patches, and prunes by its new setting', async () => {
    const { change, fieldmend } = await withParent({ prune: false });
    change({ path: './v2', patches: [{ patch: JSON.stringify(settings({ a: '2' })) }] });
    expect(verdictsIn(await fieldmend('check --repo .'))).toEqual({ data: 'deletes data' });
    expect(driftIn(await fieldmend('diff --repo .'))).toContain('settings changed .data.a');
  });

  test('may not read a Secret that the live app does not', async () => {
    const { change, write, fieldmend, namespace } = await withParent();
    await api.create('test-setup', secret('other', { word: MARKER }, namespace));
    change({ postBuild: { substituteFrom: [{ kind: 'Secret', name: 'other' }] } });
    write({ 'app/all.yaml': [settings({ a: '${word}' })] });
    const { code, text } = await fieldmend('diff --repo .');
    expect(code).toBe(3);
    expect(text).toContain('adds Secret/other');
    expect(text).not.toContain(MARKER);
  });

  test('deletes all that an app has if it drops the app and its folder', async () => {
    const { write, fieldmend } = await withParent();
    write({ app: null, 'root/apps.yaml': [release({ a: 1 })] });
    const report = await fieldmend('check --repo .');
    expect([report.code, verdictsIn(report)]).toEqual([
      1,
      { app: 'deletes', settings: 'deletes', data: 'deletes data' },
    ]);
  });

  test('names a changed HelmRelease and a new app as not checked', async () => {
    const { change, write, kustomization, fieldmend } = await withParent();
    expect((await fieldmend('check --repo .')).warnings).toEqual([]);
    change({}, { a: 2 });
    write({ 'root/new.yaml': [kustomization('v2')] });
    const { text } = await fieldmend('check --repo .');
    expect(text).toMatch(/changed apps will deploy was not checked: HelmRelease \S+\/chart/);
    expect(text).toMatch(/new apps will deploy was not checked: Kustomization \S+\/v2/);
  });
});

test('bad input exits 2, and names the next step', async () => {
  const { fieldmend, git } = await deployed();
  const fails = async (line, pattern, env?) =>
    expect(await fieldmend(line, env)).toMatchObject({
      code: 2,
      stdout: '',
      text: expect.stringMatching(pattern),
    });
  const withoutFlux = (await pathWithRenderers())
    .split(delimiter)
    .filter((folder) => !folder.includes('flux'));
  await fails('diff --repo .', /flux was not found.\nInstall it/, { PATH: withoutFlux.join(delimiter) });
  await fails(`check --repo ${tempDir('plain')}`, /not a Git checkout.*\nName a clone/);
  await fails('diff --repo . --source app', /Give one or the other/);
  await fails('diff --argocd', /No app is an Application.*\n.*--repo/);
  await git('remote', 'set-url', 'origin', `https://user:${MARKER}@git.example.com/other`);
  await fails('fix --repo . --yes', /No app deploys.* git\.example\.com\/other\.\n.*git remote add/);
});
