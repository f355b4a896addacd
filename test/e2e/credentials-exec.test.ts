import { readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { spawn as spawnTerminal } from '@lydell/node-pty';
import { describe, expect, it, onTestFinished, vi } from 'vitest';
import { besideKubectl, folderWith } from '../kube/beside-kubectl.js';
import { failureOf, open } from '../kube/fixtures.js';
import { writeKubeconfig } from '../support/kubeconfig.js';
import { CLI, cliEnvironment } from '../support/run-cli.js';
import { server } from '../support/shared-server.js';

const V1 = 'client.authentication.k8s.io/v1';
const V1BETA1 = 'client.authentication.k8s.io/v1beta1';
const both = besideKubectl();

/** A plugin that logs each run and gives the next of `statuses`, then the last again. `script` replaces it. */
function plugin(statuses, { exec = {}, user = {}, cluster = {}, script = undefined } = {}) {
  const { apiVersion = V1 } = exec;
  const answers = statuses.map((status) => JSON.stringify({ apiVersion, kind: 'ExecCredential', status }));
  const standard = `
    info=$(echo "$KUBERNETES_EXEC_INFO")
    echo "{\\"info\\":$info,\\"args\\":\\"$*\\",\\"profile\\":\\"$PROFILE\\"}" >> "$here/runs"
    echo 'Logging in' >&2
    head -n $(wc -l < "$here/runs") "$here/answers" | tail -n 1`;
  const dir = folderWith({
    'bin/login': `#!/bin/sh\nhere=$(dirname "$0")\n${script ?? standard}\n`,
    'bin/answers': `${answers.join('\n')}\n`,
  });
  const entry = { apiVersion, command: './bin/login', interactiveMode: 'IfAvailable', ...exec };
  const log = join(dir, 'bin', 'runs');
  return {
    dir,
    kubeconfig: writeKubeconfig(server, { dir, cluster, user: { exec: entry, ...user } }),
    /** The runs since the last call. */
    takeRuns() {
      const lines = readFileSync(log, 'utf8').trim().split('\n');
      rmSync(log);
      return lines.map((line) => JSON.parse(line));
    },
  };
}

const good = { token: server.token };
const inAnHour = () => new Date(Date.now() + 3_600_000).toISOString();

describe('an exec plugin', () => {
  const extensions = [{ name: 'client.authentication.k8s.io/exec', extension: { audience: 'a' } }];

  it.each([
    ['EKS', { apiVersion: V1BETA1, args: ['eks', 'get-token'], env: [{ name: 'PROFILE', value: 'prod' }] }],
    ['GKE', { apiVersion: V1BETA1, provideClusterInfo: true, interactiveMode: undefined }],
    ['AKS', { args: ['get-token', '--login', 'azurecli'], env: null, provideClusterInfo: false }],
  ])('as %s uses one is run once, with what kubectl gives it, and its stderr is shown', async (_, exec) => {
    const { kubeconfig, takeRuns } = plugin([{ ...good, expirationTimestamp: inAnHour() }], {
      exec,
      cluster: { extensions },
    });
    const runs = {};
    await both.succeed({ kubeconfig }, ({ stderr }, program) => {
      expect(stderr).toContain('Logging in');
      runs[program] = takeRuns();
    });
    expect(runs.fieldmend).toHaveLength(1);
    expect(runs.fieldmend).toEqual(runs.kubectl);
  });

  it('is found on PATH, and may give a certificate', async () => {
    const { cert: clientCertificateData, key: clientKeyData } = server.clientCertificate;
    const { kubeconfig, dir } = plugin([{ clientCertificateData, clientKeyData }], {
      exec: { command: 'login' },
    });
    await both.succeed({ kubeconfig, env: { PATH: `${join(dir, 'bin')}:${process.env.PATH}` } });
  });

  it('may answer in YAML, after a byte order mark', async () => {
    const answer = `\ufeffapiVersion: ${V1}\nkind: ExecCredential\nstatus:\n  token: ${server.token}`;
    await both.succeed({ kubeconfig: plugin([], { script: `echo '${answer}'` }).kubeconfig });
  });

  it('is run again after a 401', async () => {
    const { kubeconfig, takeRuns } = plugin([{ token: 'revoked' }, good]);
    await both.succeed({ kubeconfig }, () => expect(takeRuns()).toHaveLength(2));
  });

  it('is not run when there is a token', async () => {
    await both.succeed({ kubeconfig: plugin([], { user: good, script: 'exit 1' }).kubeconfig });
  });

  it.each([
    [{ script: 'echo "Session expired" >&2; exit 7' }, /Session expired.*failed with exit code 7/],
    [{ script: 'echo do-not-print' }, /did not print an ExecCredential/],
    [
      { exec: { command: 'no-such-plugin', installHint: 'Install it first.' } },
      /not found.*Install it first/,
    ],
    [{ exec: { interactiveMode: 'Always' } }, /needs a terminal/],
    [{}, /neither a token nor a certificate/],
  ])('that fails is explained: %j', async (options, message) => {
    await both.fail({ kubeconfig: plugin([{}], options).kubeconfig }, message);
  });

  it.each([
    ['kubectl', () => [server.kubectl, 'get', 'cm']],
    ['fieldmend', () => [process.execPath, CLI, 'scan', 'cm', '--all']],
  ])('can prompt on the terminal under %s', async (_, command) => {
    const script = `printf 'Code: ' >&2; read code; [ "$code" = 1234 ] && cat "$here/answers"`;
    const [program, ...args] = command();
    const env = cliEnvironment({ kubeconfig: plugin([good], { script }).kubeconfig });
    const terminal = spawnTerminal(program, [...args, '-n', both.namespace], { env, cols: 200 });
    let screen = '';
    terminal.onData((text) => {
      screen += text;
      if (text.includes('Code: ')) terminal.write('1234\r');
    });
    expect(await new Promise((resolve) => terminal.onExit(resolve)), screen).toMatchObject({ exitCode: 0 });
    await vi.waitFor(() => expect(screen).toContain('proof'));
  });
});

describe('during a run', () => {
  const get = (cluster) => cluster.request({ method: 'GET', path: '/api/v1/namespaces/default' });
  const getMany = (cluster) => Promise.all(Array.from({ length: 20 }, () => get(cluster)));

  function skipAhead(ms) {
    const now = Date.now() + ms;
    const clock = vi.spyOn(Date, 'now').mockReturnValue(now);
    onTestFinished(() => clock.mockRestore());
  }

  it('a credential is kept until it expires, then fetched once for all who wait', async () => {
    const { kubeconfig, takeRuns } = plugin([{ ...good, expirationTimestamp: inAnHour() }, good]);
    const cluster = await open(kubeconfig);
    await getMany(cluster);
    await getMany(cluster);
    skipAhead(3_600_001);
    await getMany(cluster);
    expect(takeRuns()).toHaveLength(2);
  });

  it('a user who is locked out is not asked again for each request', async () => {
    const { kubeconfig, takeRuns } = plugin(['a', 'b', 'c'].map((token) => ({ token })));
    const cluster = await open(kubeconfig);
    for (let round = 0; round < 3; round++) expect((await failureOf(getMany(cluster))).code).toBe(401);
    expect(takeRuns()).toHaveLength(2);
  });

  it('a rotated token file is read again', async () => {
    const tokenFile = join(folderWith({ token: server.users.frank }), 'token');
    const cluster = await open(writeKubeconfig(server, { user: { tokenFile } }));
    expect((await failureOf(get(cluster))).code).toBe(403);
    writeFileSync(tokenFile, server.token);
    skipAhead(60_001);
    expect(await get(cluster)).toHaveProperty('metadata.name', 'default');
  });
});
