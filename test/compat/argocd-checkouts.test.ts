import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { claim, configMap, deployment } from '../support/objects.js';
import { startArgoCd } from './argocd-server.js';
import { driftIn, freshCheckout, statusesIn } from './checkouts.js';
import { verdictsIn } from './deploys.js';
import { startWorkbench } from './workbench.js';

const settings = (data = { a: '1' }, name = 'settings') => configMap(undefined, name, data);
const CHART = {
  'app/Chart.yaml': 'apiVersion: v2\nname: web\nversion: 1.0.0\n',
  'app/templates/all.yaml': [settings({ a: '{{ .Values.a }}', at: '{{ .Release.Namespace }}' })],
  'app/templates/hook.yaml': [
    configMap(undefined, 'hook', {}, { annotations: { 'helm.sh/hook': 'post-install' } }),
  ],
  'values/prod.yaml': 'a: "1"',
};

let bench, api, argo, login;

beforeAll(async () => {
  bench = await startWorkbench();
  api = bench.api;
  argo = await startArgoCd(bench.plane, api);
  login = await argo.serveApi();
});

afterAll(async () => {
  await argo?.stop();
  await bench?.stop();
});

async function sync(manifest) {
  const app = argo.application((await api.create('test-setup', manifest)).metadata.name);
  await app.sync();
  await app.refreshUntil('the app to be in sync', (status) => status === 'Synced');
  return app;
}

async function deployed(files, source?) {
  const checkout = await freshCheckout(bench, files, { login });
  return { ...checkout, app: await sync(checkout.application('app', source)) };
}

const removeValue = ({ namespace }) =>
  api.patch('kubectl-edit', configMap(namespace, 'settings'), { data: { a: null } });

describe.concurrent('an Application', () => {
  test.for([
    ['a plain folder', { 'app/all.yaml': [settings()] }, {}],
    [
      'a kustomization',
      {
        'base/kustomization.yaml': 'resources: [all.yaml]',
        'base/all.yaml': [settings()],
        'app/kustomization.yaml': 'resources: [../base]',
      },
      { kustomize: { commonAnnotations: { team: 'shop' } } },
    ],
    ['a chart', CHART, { helm: { valueFiles: ['../values/prod.yaml'] } }],
  ])('of %s is compared with its manifests', async ([, files, source]) => {
    const checkout = await deployed(files, source);
    const lines = ['diff --argocd -n NS', 'diff --repo .'];
    for (const line of lines)
      expect(await checkout.fieldmend(line), line).toMatchObject({
        code: 0,
        bases: { source: 1 },
        warnings: [],
      });
    await removeValue(checkout);
    for (const line of lines)
      expect(driftIn(await checkout.fieldmend(line)), line).toEqual(['settings missing .data.a']);
    expect(verdictsIn(await checkout.fieldmend('check --repo . --all'))).toEqual({ settings: 'passes' });
    expect(await checkout.git('status', '--porcelain')).toBe('');
  });

  test('of a chart that draws a value at random is not different for that', async () => {
    const files = { ...CHART, 'app/templates/all.yaml': [settings({ salt: 'x{{ randAlpha 12 }}' })] };
    const checkout = await freshCheckout(bench, files, { login });
    await argo
      .application((await api.create('test-setup', checkout.application('app'))).metadata.name)
      .sync();
    const { code, objects } = await checkout.fieldmend('diff --repo . --all');
    expect([code, objects.flatMap(({ differences = [] }) => differences)]).toMatchObject([
      0,
      [{ path: '.data.salt', volatile: true }],
    ]);
  });

  test('that is OutOfSync is never clean, and the printed command says why', async () => {
    const secure = deployment(undefined, 'web', { container: { securityContext: { runAsNonRoot: true } } });
    const { app, fieldmend, namespace } = await deployed({ 'app/all.yaml': [secure] });
    const patch = '[{"op": "remove", "path": "/spec/template/spec/containers/0/securityContext"}]';
    await bench.kubectl(['patch', 'deploy/web', '-n', namespace, '--type=json', '-p', patch]);
    await app.refreshUntil('the drift to show', (status) => status === 'OutOfSync');
    const { code, objects, next } = await fieldmend('diff -n NS --report json=.git/baseline.json');
    expect([code, objects]).toMatchObject([
      1,
      [{ status: 'review', hint: expect.stringContaining('--argocd') }],
    ]);
    expect((await fieldmend('diff -n NS --baseline .git/baseline.json')).code).toBe(0);
    expect(driftIn(await fieldmend(next[0].command.replace('fieldmend ', '')))).toEqual([
      expect.stringMatching(/^web missing .*securityContext/),
    ]);
  });

  test('keeps its masked Secret, which is named as not compared', async () => {
    const secret = {
      apiVersion: 'v1',
      kind: 'Secret',
      metadata: { name: 'login' },
      data: { a: btoa('markers3cret') },
    };
    const { app, fieldmend, namespace } = await deployed({ 'app/all.yaml': [settings(), secret] });
    for (const command of ['diff', 'check']) {
      const { code, objects, warnings } = await fieldmend(`${command} --argocd -n NS`);
      expect([code, objects, warnings]).toEqual([0, [], [expect.stringMatching(/^Not compared.*login/)]]);
    }
    await api.patch(
      'kubectl-edit',
      { ...secret, metadata: { name: 'login', namespace } },
      { data: { a: null } },
    );
    await app.refreshUntil('the drift to show', (status) => status === 'OutOfSync');
    expect(statusesIn(await fieldmend('diff --argocd -n NS'))).toEqual({ login: 'review' });
    const local = await fieldmend('diff --repo .');
    expect(driftIn(local)).toEqual(['login missing .data.a']);
    expect(local.text).not.toMatch(/markers3cret|bWFya2Vy/);
  });

  test('is fixed from Argo CD, and stays in sync', async () => {
    const { app, fieldmend, namespace } = await deployed({ 'app/all.yaml': [settings()] });
    for (const flag of ['--argocd', '--repo .']) {
      await api.patch('kubectl-edit', configMap(namespace, 'settings'), { data: { debug: 'on' } });
      expect(await fieldmend(`fix --app app/argocd/NS-app ${flag} --take-edits --yes`), flag).toMatchObject({
        code: 0,
        summary: { migrated: 1 },
      });
      expect((await api.get(configMap(namespace, 'settings'))).data).toEqual({ a: '1' });
    }
    await app.refreshUntil('the app to be in sync', (status) => status === 'Synced');
  });

  test('with several sources works with --argocd, and is named as not rendered with --repo', async () => {
    const checkout = await freshCheckout(
      bench,
      { 'app/a.yaml': [settings()], 'two/a.yaml': [settings({}, 'two')] },
      { login },
    );
    const sources = ['app', 'two'].map((path) => checkout.application(path).spec.source);
    await sync(checkout.application('app', {}, { source: undefined, sources }));
    expect(await checkout.fieldmend('diff --argocd -n NS')).toMatchObject({ code: 0, bases: { source: 2 } });
    expect(await checkout.fieldmend('check --repo .')).toMatchObject({
      code: 3,
      objects: [],
      text: expect.stringContaining('several sources'),
    });
  });

  test('that Argo CD cannot render does not read as one that deletes everything', async () => {
    const { app, commit, fieldmend } = await deployed({ 'app/all.yaml': [settings()] });
    await commit({ 'app/kustomization.yaml': 'resources: [absent.yaml]' });
    await api.patch('test-setup', app.ref, {
      metadata: { annotations: { 'argocd.argoproj.io/refresh': 'hard' } },
    });
    await expect
      .poll(async () => (await api.get(app.ref)).status.sync.status, { timeout: 60_000 })
      .toBe('Unknown');
    for (const line of ['check --argocd -n NS', 'check --repo .'])
      expect(await fieldmend(line)).toMatchObject({
        code: 3,
        objects: [],
        text: expect.stringContaining('absent.yaml'),
      });
  });

  test("of an app of apps is rendered with the checkout's settings, just as Argo CD then renders it", async () => {
    const templates = {
      // A hook would wait for the claim to be bound.
      'app/templates/hook.yaml': '',
      'app/templates/data.yaml': `{{ if .Values.stores }}\n${JSON.stringify(claim(undefined, 'data'))}\n{{ end }}`,
    };
    const checkout = await freshCheckout(bench, { ...CHART, ...templates }, { login });
    const syncPolicy = { automated: { prune: true } };
    const root = (valuesObject) => ({
      'root/app.yaml': [checkout.application('app', { helm: { valuesObject } }, { syncPolicy })],
    });
    await checkout.commit(root({ a: '1', stores: true }));
    const parent = await sync(checkout.application('root'));
    const child = argo.application(`${checkout.namespace}-app`);
    await child.refreshUntil('the child to be in sync', (status) => status === 'Synced');
    expect((await checkout.fieldmend('diff --repo .')).code).toBe(0);

    checkout.write(root({ a: '2' }));
    expect(verdictsIn(await checkout.fieldmend('check --repo .'))).toEqual({ data: 'deletes data' });
    expect(driftIn(await checkout.fieldmend('diff --repo .'))).toContain('settings changed .data.a');
    await checkout.commit();
    await parent.sync();
    const { namespace } = checkout;
    await child.refreshUntil('the claim to go', () =>
      api.get(claim(namespace, 'data')).then(
        ({ metadata }) => metadata.deletionTimestamp,
        ({ status }) => status === 404,
      ),
    );
    await child.refreshUntil(
      'the value to change',
      async () => (await api.get(configMap(namespace, 'settings'))).data.a === '2',
    );
  });

  test("is rendered with a kustomization's new settings, unless argocd would keep an old one", async () => {
    const files = { 'app/kustomization.yaml': 'resources: [all.yaml]', 'app/all.yaml': [settings()] };
    const checkout = await freshCheckout(bench, files, { login });
    const root = (kustomize) => ({ 'root/app.yaml': [checkout.application('app', { kustomize })] });
    await checkout.commit(root({ namePrefix: 'old-', commonAnnotations: { team: 'shop' } }));
    await sync(checkout.application('root'));
    await argo.application(`${checkout.namespace}-app`).sync();

    checkout.write(root({ commonAnnotations: { team: 'web' } }));
    expect(verdictsIn(await checkout.fieldmend('check --repo . --all'))).toMatchObject({ settings: 'new' });
    checkout.write(root({}));
    expect(await checkout.fieldmend('check --repo .')).toMatchObject({
      code: 3,
      text: expect.stringContaining('removes team from commonAnnotations'),
    });
  });

  test('is not rendered under an expired login, or one to another Argo CD', async () => {
    const { fieldmend } = await deployed({ 'app/all.yaml': [settings()] });
    const elsewhere = await argo.serveApi({ namespace: 'other' });
    const expired = { ...(await argo.serveApi({ needsLogin: true })), ARGOCD_AUTH_TOKEN: 'expired' };
    for (const [env, cause] of [
      [elsewhere, /another Argo CD.*\n.*argocd login/],
      [expired, /invalid session.*\n.*argocd login/],
      [{ PATH: process.env.PATH }, /argocd was not found.\nInstall it/],
    ])
      for (const line of ['diff --argocd', 'check --repo .'])
        expect(await fieldmend(line, env)).toMatchObject({
          code: 2,
          stdout: '',
          text: expect.stringMatching(cause),
        });
  });
});
