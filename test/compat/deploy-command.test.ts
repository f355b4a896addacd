// `check -- DEPLOY COMMAND` with the real programs. Every request passes a proxy, which shows that none writes.
import { readFileSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, afterEach, beforeAll, describe, expect, test } from 'vitest';
import { connect } from '../support/api.js';
import { startControlPlane } from '../support/control-plane.js';
import { folderWith } from '../support/files.js';
import { runCommand } from '../support/in-process.js';
import { configMap, crdOf } from '../support/objects.js';
import { mustRun, run, tempDir } from '../support/processes.js';
import { startProxy } from '../support/proxy.js';
import { CLI, cliEnvironment } from '../support/run-cli.js';
import { programs } from './programs.js';

const PASSWORD = 'hunter2-hunter2';
const [bin, home] = [tempDir('bin'), tempDir('home')];
const PATH = `${bin}:${process.env.PATH}`;
let plane, api, proxy, twoContexts;

const gadget = (group) => ({ apiVersion: `${group}/v1`, kind: 'Gadget', metadata: { name: 'one' } });
const crd = (group) => crdOf(gadget(group), { schemaOf: () => ({ type: 'object' }) });
const hook = { annotations: { 'helm.sh/hook': 'pre-install,pre-upgrade' } };

const cwd = folderWith({
  'chart/Chart.yaml': 'apiVersion: v2\nname: web\nversion: 1.0.0\n',
  'chart/values.yaml': 'level: quiet\n',
  'chart/crds/gadget.yaml': crd('chart.example.com'),
  'chart/templates/settings.yaml': `
apiVersion: v1
kind: ConfigMap
metadata: {name: settings, namespace: ""}
data: {level: "{{ .Values.level }}"}
{{- if .Values.complain }}{{ fail (printf "%s is no good, nor is %s" .Values.complain (b64enc .Values.complain)) }}{{ end }}
{{- range .Values.more }}
---
{{ toJson . }}
{{- end }}
`,
  'chart/templates/hook.yaml': configMap(undefined, 'migration', {}, hook),
  'app/settings.json': configMap(undefined, 'settings', { level: 'loud' }, { labels: { part: 'a' } }),
  'app/other.json': configMap(undefined, 'other', {}),
  'app/kustomization.yaml': 'namePrefix: prod-\nresources: [settings.json]\n',
  'gadget.json': gadget('absent.example.com'),
  'kindless.json': { apiVersion: 'v1', metadata: { name: 'a' }, stringData: { a: PASSWORD } },
});

beforeAll(async () => {
  plane = await startControlPlane();
  [api, proxy] = [connect(plane), await startProxy(plane)];
  symlinkSync(await programs.helm3(), join(bin, 'helm3'));
  symlinkSync(await programs.helm4(), join(bin, 'helm4'));
  symlinkSync(plane.kubectl, join(bin, 'kubectl'));

  // The current context is a path at which nothing is served.
  const config = JSON.parse(readFileSync(proxy.kubeconfig, 'utf8'));
  config.clusters.push({
    name: 'other',
    cluster: { ...config.clusters[0].cluster, server: `${proxy.url}/other` },
  });
  config.contexts.push({ name: 'other', context: { cluster: 'other', user: 'test' } });
  twoContexts = join(tempDir('kubeconfig'), 'config');
  writeFileSync(twoContexts, JSON.stringify({ ...config, 'current-context': 'other' }));
});

afterAll(async () => {
  api?.close();
  await proxy?.stop();
  await plane?.stop();
});

afterEach(() => {
  const stray = proxy.requests.splice(0).filter(({ isWrite, path }) => isWrite || path.startsWith('/other'));
  expect(stray.map(({ method, url }) => `${method} ${url}`)).toEqual([]);
});

const wordsOf = (line) => line.split(' ').filter(Boolean);
const check = (line, { env = {}, ...options } = {}) =>
  runCommand(['check', '--all', '-o', 'json', ...wordsOf(line)], {
    kubeconfig: proxy.kubeconfig,
    home,
    cwd,
    env: { PATH, ...env },
    ...options,
  });

/** A real deploy, which goes around the proxy. */
function deploy(line, runner = mustRun) {
  const [program, ...args] = wordsOf(line);
  return runner(program, args, {
    cwd,
    env: cliEnvironment({ kubeconfig: plane.kubeconfig, home, env: { PATH } }),
  });
}

const verdicts = ({ json }) =>
  Object.fromEntries(json.objects.map((each) => [`${each.namespace}/${each.name}`, each.apply?.verdict]));
const more = (...objects) => `--set-json more=${JSON.stringify(objects)}`;

function expectUsageError({ code, stdout, stderr }, cause) {
  expect({ code, stdout }, stderr).toEqual({ code: 2, stdout: '' });
  expect(stderr).toContain(cause);
  expect(stderr).not.toContain('hunter');
}

describe.each(['helm3', 'helm4'])('%s', (helm) => {
  let installed, empty;
  beforeAll(async () => {
    [installed, empty] = [await api.freshNamespace(helm), await api.freshNamespace(helm)];
    await deploy(`${helm} install web chart -n ${installed} --skip-crds`);
  });

  test.each([
    'install web chart -n NS --atomic --wait',
    '-n NS upgrade web --install chart -o table --debug',
    'upgrade -if chart/values.yaml -nNS web chart --description --dry-run=none',
    'upgrade --install --namespace=NS --description -- -- web chart',
  ])('a first install is only played: %s', async (line) => {
    const result = await check(`-- ${helm} ${line.replace('NS', empty)}`);
    expect([result.code, verdicts(result)]).toEqual([0, { [`${empty}/settings`]: 'new' }]);
    expect(result.json.warnings.join()).toMatch(/hooks.*ConfigMap\/migration/);
  });

  test.each([
    ['--dry-run=none', 'has a --dry-run of its own'],
    ['--dry-run', 'has a --dry-run of its own'],
    ['--dry_run=false', 'has a --dry-run of its own'],
    ['--description', '--description lacks its value'],
    ['-if', '--values lacks its value'],
    ['-- --dry-run=none', 'requires 2 arguments'],
    ['--mystery hunter2', 'does not know'],
    ['--mystery=hunter2', 'unknown flag: --mystery'],
    ['--hide-secret', 'deploys nothing'],
    [`--set complain=${PASSWORD}`, '(hidden) is no good, nor is (hidden)'],
    [`--set level=a,${PASSWORD}`, 'failed parsing --set'],
    [`--set-json level={"a":${PASSWORD}}`, 'failed parsing --set-json'],
    ['--force-conflicts --server-side=false', '--force-conflicts'],
  ])('an upgrade that ends in %s is exit 2', async (end, cause) => {
    expectUsageError(
      await check(`-- ${helm} upgrade web chart -n ${installed} --set level=loud ${end}`),
      cause,
    );
  });

  test('an install fails where the release exists, which its dry run overlooks', async () => {
    const line = `${helm} install web chart -n ${installed} --skip-crds`;
    expectUsageError(await check(`-- ${line}`), 'exists already');
    expect((await deploy(line, run)).code).toBe(1);
  });

  test('an object that Helm will not adopt is refused, and the others are still checked', async () => {
    await api.create('someone', configMap(empty, 'taken', {}));
    const line = `${helm} upgrade -i web chart -n ${empty} --skip-crds ${more(configMap(undefined, 'taken', {}))}`;
    const result = await check(`-- ${line}`);
    expect([result.code, verdicts(result)]).toEqual([
      1,
      { [`${empty}/settings`]: 'new', [`${empty}/taken`]: 'refused' },
    ]);
    expect(result.stdout).toContain('--take-ownership');
    expect((await deploy(line, run)).stderr).toContain('cannot be imported');
  });

  test('a type that the cluster lacks is refused, unless this deploy brings it', async () => {
    const upgrade = (namespace, group) =>
      check(`-- ${helm} upgrade -i web chart -n ${namespace} ${more(gadget(group))}`);
    const absent = await upgrade(empty, 'absent.example.com');
    expect([absent.code, verdicts(absent)]).toEqual([1, { [`${empty}/one`]: 'refused' }]);
    const brought = await upgrade(empty, 'chart.example.com');
    expect([brought.code, brought.json.errors[0].message]).toEqual([
      3,
      expect.stringContaining('helm template'),
    ]);
    // No upgrade installs crds/.
    expect(verdicts(await upgrade(installed, 'chart.example.com'))).toEqual({
      [`${installed}/one`]: 'refused',
    });
  });

  test('a namespace that does not exist is refused, unless Helm creates it', async () => {
    const line = `-- ${helm} upgrade -i web chart -n nowhere`;
    expect(verdicts(await check(line))).toEqual({ 'nowhere/settings': 'refused' });
    expect(verdicts(await check(`${line} --create-namespace`))).toEqual({ 'nowhere/settings': 'new' });
  });

  test.each([
    ['--context test -n NS', '', {}],
    ['', '--kube-context test -n NS', { HELM_KUBECONTEXT: 'other', HELM_NAMESPACE: 'other' }],
    ['', '', { HELM_KUBECONTEXT: 'test', HELM_NAMESPACE: 'NS', HELM_DEBUG: 'true' }],
  ])('both use the cluster that either names: %j %j %j', async (own, flags, variables) => {
    const fill = (text) => text.replace('NS', empty);
    const env = JSON.parse(fill(JSON.stringify(variables)));
    const result = await check(fill(`${own} -- ${helm} install web chart ${flags}`), {
      kubeconfig: twoContexts,
      env,
    });
    expect([result.json.contexts, verdicts(result)]).toEqual([['test'], { [`${empty}/settings`]: 'new' }]);
  });

  test('values can come from standard input and from a shell, and a second dry run gets them too', async () => {
    await api.create('someone', configMap(empty, 'piped', {}));
    const values = JSON.stringify({ more: [configMap(undefined, 'piped', {})] });
    const line = `${helm} install web chart -n ${empty} -f`;
    expect(verdicts(await check(`-- ${line} -`, { stdin: values }))).toEqual({
      [`${empty}/piped`]: 'refused',
      [`${empty}/settings`]: 'new',
    });
    const env = cliEnvironment({ kubeconfig: proxy.kubeconfig, home, env: { PATH, values } });
    const script = `"$0" "$1" check -o json -- ${line} /dev/fd/7 7< <(echo "$values")`;
    const { stdout } = await run('bash', ['-c', script, process.execPath, CLI], { cwd, env });
    expect(JSON.parse(stdout).objects).toMatchObject([
      { apiVersion: 'v1', name: 'piped', apply: { verdict: 'refused' } },
    ]);
  });
});

test('a conflict is found as Helm 4 meets it, and no report repeats a password', async () => {
  const namespace = await api.freshNamespace('conflict');
  await deploy(`helm4 install web chart -n ${namespace} --skip-crds`);
  await api.patch('kubectl-edit', configMap(namespace, 'settings'), { data: { level: 'edited' } });
  const line = `helm4 upgrade web chart -n ${namespace} --set level=${PASSWORD},db.password=${PASSWORD}`;
  const formats = ['table', 'wide', 'markdown', 'html', 'yaml', 'csv'];
  const result = await check(
    `${formats.map((name) => `--report ${name}=${home}/${name}`).join(' ')} -- ${line}`,
  );

  expect([result.code, verdicts(result)]).toEqual([1, { [`${namespace}/settings`]: 'conflict' }]);
  const texts = [
    result.stdout,
    result.stderr,
    ...formats.map((name) => readFileSync(join(home, name), 'utf8')),
  ];
  expect(texts.join()).not.toMatch(/hunter|--set/);
  expect((await deploy(line, run)).stderr).toContain('conflict');
});

describe('kubectl', () => {
  let namespace;
  beforeAll(async () => (namespace = await api.freshNamespace('kubectl')));
  const kuberc = (content) => ({
    KUBERC: join(
      folderWith({ rc: { apiVersion: 'kubectl.config.k8s.io/v1beta1', kind: 'Preference', ...content } }),
      'rc',
    ),
  });
  const defaults = (command, options) => ({
    command,
    options: Object.entries(options).map(([name, value]) => ({ name, default: value })),
  });

  test.each([
    ['apply -n NS -f app/settings.json --filename=app/other.json', ['other', 'settings']],
    ['--namespace NS apply -k app --server-side --field-manager ci -o name --', ['prod-settings']],
    ['apply -nNS -Rf app/settings.json,app/other.json -l part=a --prune --validate --wait', ['settings']],
    ['apply -n NS -f - --field-manager --dry-run=none', ['piped']],
  ])('an apply is only played: %s', async (line, names) => {
    const stdin = JSON.stringify(configMap(undefined, 'piped', {}));
    const result = await check(`-- kubectl ${line.replace('NS', namespace)}`, { stdin });
    const expected = Object.fromEntries(names.map((name) => [`${namespace}/${name}`, 'new']));
    expect([result.code, verdicts(result)]).toEqual([0, expected]);
  });

  test.each([
    ['--dry-run=none', 'has a --dry-run of its own'],
    ['--dry_run=none', 'has a --dry-run of its own'],
    ['--field-manager', 'lacks its value'],
    ['-- --dry-run=none', 'takes no arguments'],
    ['set-last-applied', 'takes no arguments'],
    ['--raw=/api/v1/namespaces/default/configmaps', 'cannot check a kubectl apply that has this --raw'],
    ['--force-conflicts', 'needs --server-side'],
    ['-f absent.json', 'absent.json'],
    ['-f kindless.json', 'kindless.json'],
    ['-l part=none', 'no objects'],
  ])('an apply that ends in %s is exit 2', async (end, cause) => {
    expectUsageError(await check(`-- kubectl apply -n ${namespace} -f app/other.json ${end}`), cause);
  });

  test('a type that the cluster lacks is refused, and the others are still checked', async () => {
    const result = await check(`-- kubectl apply -n ${namespace} -f gadget.json -f app/other.json`);
    expect([result.code, verdicts(result)]).toEqual([
      1,
      { [`${namespace}/one`]: 'refused', [`${namespace}/other`]: 'new' },
    ]);
    expect(verdicts(await check('-- kubectl apply -f gadget.json'))).toEqual({ 'default/one': 'refused' });
  });

  test("a kuberc's defaults for apply count, and those for create cannot write", async () => {
    const forCreate = {
      'dry-run': 'none',
      raw: `/api/v1/namespaces/${namespace}/configmaps`,
      selector: 'a=b',
    };
    const env = kuberc({
      defaults: [defaults('apply', { namespace, context: 'test' }), defaults('create', forCreate)],
    });
    const result = await check('-- kubectl apply -f app/other.json', { env, kubeconfig: twoContexts });
    expect(verdicts(result)).toEqual({ [`${namespace}/other`]: 'new' });
  });

  test("a kuberc's alias is not run, nor an apply that it makes a dry run", async () => {
    const env = kuberc({
      aliases: [{ name: 'ship', command: 'apply' }],
      defaults: [defaults('apply', { 'dry-run': 'server' })],
    });
    expectUsageError(await check('-- kubectl ship -f app/other.json', { env }), 'no alias or plugin');
    expectUsageError(await check('-- kubectl apply -f app/other.json', { env }), '--dry-run');
  });
});

test.each([
  ['--context other -- helm4 install web chart --kube-context test', {}, 'the context "other"'],
  ['--context test -- helm4 install web chart', { HELM_KUBECONTEXT: 'other' }, 'the context "test"'],
  ['--context test -- kubectl apply -k app --context other', {}, 'the context "test"'],
  ['--kubeconfig a -- kubectl apply -k app --kubeconfig b', {}, 'the kubeconfig'],
  ['-n a -- helm4 install web chart -n b', {}, 'the namespace "a"'],
  ['-- helm4 install web chart', { HELM_KUBEAPISERVER: 'PROXY/other' }, 'another API server'],
  ['-- kubectl apply -k app -s PROXY/other', {}, 'another API server'],
  ['-- kubectl apply -k app --cluster other', {}, 'another cluster'],
  ['-- helm4 uninstall web', {}, 'cannot take this Helm command'],
  ['-- helm4 --description upgrade rollback web', {}, 'cannot take this Helm command'],
  ['-- kubectl delete -k app', {}, 'cannot take this kubectl command'],
  ['-- helmfile apply', {}, 'must start with helm or kubectl'],
  ['-- TOKEN=hunter2 helm4 install web chart', {}, 'must start with helm or kubectl'],
  ['-- helm5 install web chart', {}, 'The program helm5 was not found'],
  ['helm4 install web chart --set=password=hunter2', {}, 'goes after --'],
  ['app/other.json -- kubectl apply -k app', {}, 'Give one or the other'],
  ['--to ci -- kubectl apply -k app --server-side', {}, 'applies as kubectl'],
])('%s with %j is exit 2', async (line, variables, cause) => {
  const fill = (text) => text.replace('PROXY', proxy.url);
  expectUsageError(await check(fill(line), { env: JSON.parse(fill(JSON.stringify(variables))) }), cause);
});

test('after --, a folder that is called helm is still a folder', async () => {
  const folder = folderWith({ 'helm/a.json': configMap('default', 'a', {}) });
  expect(verdicts(await check('-- helm', { cwd: folder }))).toEqual({ 'default/a': 'new' });
});
