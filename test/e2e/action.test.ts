import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { beforeAll, expect, test } from 'vitest';
import { parse } from 'yaml';
import { folderWith } from '../kube/beside-kubectl.js';
import { adopted, ARGO, claim, configMap } from '../support/objects.js';
import { run } from '../support/processes.js';
import { inRelease, releaseRecord } from '../support/releases.js';
import { cliEnvironment, PROJECT_ROOT } from '../support/run-cli.js';
import { api, server } from '../support/shared-server.js';

const action = parse(readFileSync(join(PROJECT_ROOT, 'action.yml'), 'utf8'));
const EARLIER = 'From an earlier step.\n';
let namespace;

beforeAll(async () => {
  namespace = await api.freshNamespace('action');
  const both = configMap(namespace, 'settings', { a: '1', old: '2' });
  await adopted(api, both, both, ARGO);
});

/** Runs the action's last step as a runner would, in a workspace that holds `files`. */
async function runAction(inputs, files = {}) {
  const step = action.runs.steps.at(-1);
  const cwd = folderWith({ ...files, 'summary.md': EARLIER });
  const env = { GITHUB_ACTION_PATH: PROJECT_ROOT, GITHUB_STEP_SUMMARY: join(cwd, 'summary.md') };
  for (const [name, expression] of Object.entries(step.env)) {
    const [, input] = /^\$\{\{ inputs\.(\S+) }}$/.exec(expression);
    expect(action.inputs).toHaveProperty(input);
    env[name] = inputs[input] ?? '';
  }
  const options = { cwd, env: cliEnvironment({ kubeconfig: server.kubeconfig, env }) };
  const result = await run(step.shell, ['-e', '-c', step.run], options);
  const summary = readFileSync(env.GITHUB_STEP_SUMMARY, 'utf8');
  expect(summary.startsWith(EARLIER)).toBe(true);
  return { ...result, summary: summary.slice(EARLIER.length) };
}

test('a deletion that would stay behind fails the job, and is in its summary', async () => {
  const files = {
    'my app/settings.json': configMap(undefined, 'settings', { a: '1' }),
    '-new.json': configMap(undefined, 'fresh', {}),
  };
  const { code, summary } = await runAction({ manifests: 'my app\n-new.json\n', namespace }, files);
  expect(code, summary).toBe(1);
  expect(summary).toMatch(/^#+ /);
  for (const text of ['settings', 'stuck', '.data.old']) expect(summary).toContain(text);
});

test('manifests that will apply pass, and more arguments are passed on', async () => {
  const files = { 'a.json': configMap(namespace, 'settings', { a: '3', old: '2' }) };
  const { code, summary, stdout } = await runAction(
    { manifests: 'a.json', context: 'test', args: '--all\n-v' },
    files,
  );
  expect(code, summary).toBe(0);
  expect(summary).toContain('settings');
  expect(stdout).toMatch(/^::stop-commands::(\S+)\n[^]*dryRun=All 200[^]*\n::\1::\n$/);
});

test('with the command diff, a hand edit fails the job', async () => {
  const edited = await api.freshNamespace('action');
  const settings = await api.apply(ARGO, configMap(edited, 'settings', { a: '1' }));
  const files = { 'a.json': configMap(undefined, 'settings', { a: '1' }) };
  const diff = () => runAction({ command: 'diff', manifests: 'a.json', namespace: edited }, files);
  expect((await diff()).code).toBe(0);

  await api.patch('kubectl-edit', settings, { data: { debug: 'on' } });
  const { code, summary } = await diff();
  expect([code, summary]).toEqual([1, expect.stringMatching(/\.data\.debug.*kubectl-edit/)]);
});

test('a command that writes is refused', async () => {
  const { code, summary } = await runAction({ command: 'fix', manifests: 'a.json' });
  expect([code, summary]).toEqual([2, expect.stringContaining('"command"')]);
});

test('a deploy command is split as a shell would, and not carried out', async () => {
  const files = { 'my app/new.json': configMap(undefined, 'fresh', {}) };
  const command = `${server.kubectl} apply \\\n  -f "my app" -n ${namespace} # deploys it\n`;
  const { code, summary } = await runAction({ 'deploy-command': command }, files);
  expect([code, summary]).toEqual([0, expect.stringContaining('1 new')]);
  expect(await api.list(configMap(namespace))).toHaveLength(1);
});

test.each(['kubectl apply -f a && kubectl apply -f b', 'kubectl apply -f "$(ls)"'])(
  'the deploy command %j needs a shell, and is refused',
  async (command) => {
    const { code, summary } = await runAction({ 'deploy-command': command });
    expect([code, summary]).toEqual([2, expect.stringContaining('needs a shell')]);
  },
);

test.each([
  [' \n', 'The input "manifests" is empty.'],
  ['absent', 'Cannot read absent'],
])('with the manifests %j it fails, and the summary says why', async (manifests, cause) => {
  const { code, summary } = await runAction({ manifests });
  expect(code).toBe(2);
  expect(summary).toContain(`did not run\n\n    Error: ${cause}`);
});

test('a deletion with a hazard fails the job, unless allow-delete names it', async () => {
  const home = await api.freshNamespace('action');
  const manifests = [configMap(home, 'settings', {}), claim(home, 'data')];
  for (const manifest of manifests) await api.apply('helm', inRelease(manifest, 'web'));
  await api.create('helm', releaseRecord(home, 'web', manifests));
  const inputs = { manifests: 'a.json', args: `--app=release/${home}/web\n--complete` };
  const dropping = (more) => runAction({ ...inputs, ...more }, { 'a.json': manifests[0] });
  expect(await dropping()).toMatchObject({ code: 1, summary: expect.stringContaining('Will be deleted') });
  expect(await dropping({ 'allow-delete': 'pvc/data\n' })).toMatchObject({
    code: 0,
    summary: expect.stringContaining('allowed'),
  });
});
