import { mkdirSync, symlinkSync, writeFileSync } from 'node:fs';
import { delimiter, dirname, join } from 'node:path';
import { expect } from 'vitest';
import { connect } from '../support/api.js';
import { changesBetween, comparableChanges } from '../support/changes.js';
import { startControlPlane } from '../support/control-plane.js';
import { mustRun, nextSecond, run, tempDir } from '../support/processes.js';
import { CLI, cliEnvironment, runCli } from '../support/run-cli.js';
import { programs } from './programs.js';

/** A server of its own, and the real programs pointed at it. */
export async function startWorkbench() {
  const plane = await startControlPlane();
  const api = connect(plane);
  const home = tempDir('home');
  const env = cliEnvironment({ kubeconfig: plane.kubeconfig, home });

  /** Each run has its seconds to itself, so that who wrote last does not depend on the machine's speed. */
  const tool = (find) => async (args, stdin?) => {
    await nextSecond();
    return (await mustRun(await find(), args, { env, stdin }).finally(nextSecond)).stdout;
  };

  /** Resolves to the JSON report, having checked the exit code. `last` goes after all flags. */
  async function fieldmend(args, code = 0, last = []) {
    const result = await runCli([...args, '-o', 'json', ...last], { kubeconfig: plane.kubeconfig, home });
    expect(result.code, result.stdout + result.stderr).toBe(code);
    return result.json;
  }

  const bin = tempDir('bin');
  symlinkSync(CLI, join(bin, 'fieldmend'));
  symlinkSync(plane.kubectl, join(bin, 'kubectl'));

  /** Runs a command line as a user who has Helm 4 and OpenTofu would. What it prints on stderr is in `stdout` too. */
  async function shell(command, { cwd, home, login = {} }) {
    const path = [bin, dirname(await programs.helm4()), await programs.openTofu(), login.PATH ?? env.PATH];
    const own = cliEnvironment({
      kubeconfig: plane.kubeconfig,
      home,
      env: { ...login, PATH: path.join(delimiter) },
    });
    return run('sh', ['-c', `exec 2>&1; ${command}`], { cwd, env: own });
  }

  /** Runs a command that fieldmend has printed, as a user would paste it. */
  async function paste(command, code = 0) {
    const result = await run('sh', ['-c', command], { env: { ...env, PATH: bin + delimiter + env.PATH } });
    expect(result.code, `${command}\n${result.stdout}${result.stderr}`).toBe(code);
    return result.stdout;
  }

  return {
    plane,
    api,
    home,
    fieldmend,
    shell,
    paste,
    kubectl: tool(() => plane.kubectl),
    helm3: tool(programs.helm3),
    helm4: tool(programs.helm4),
    flux: tool(programs.flux),
    async stop() {
      api.close();
      await plane.stop();
    },
  };
}

/** A fresh namespace, the arguments that deploy a manifest to it, and the CLI with a home of its own. */
export async function freshShop(bench) {
  const [namespace, home] = [await bench.api.freshNamespace('shop'), tempDir('home')];
  return {
    namespace,
    home,
    release: (manifest, files?) => [
      'upgrade',
      '--install',
      'web',
      writeChart(manifest, files),
      '-n',
      namespace,
    ],
    apply: (manifest, ...flags) => ['apply', '-f', writeSource(manifest), '-n', namespace, ...flags],
    text: (...args) => runCli(args, { kubeconfig: bench.plane.kubeconfig, home }),
    kubectl: (...args) => bench.kubectl([...args, '-n', namespace]),
    live: (manifest) => bench.api.get({ ...manifest, metadata: { ...manifest.metadata, namespace } }),
  };
}

export function deployment(namespace, env) {
  const labels = { app: 'web' };
  const variables = Object.entries(env).map(([name, value]) => ({ name, value }));
  const containers = [{ name: 'web', image: 'nginx:1.27', env: variables }];
  return {
    apiVersion: 'apps/v1',
    kind: 'Deployment',
    metadata: { name: 'web', namespace },
    spec: { selector: { matchLabels: labels }, template: { metadata: { labels }, spec: { containers } } },
  };
}

export const envPath = (name) => `.spec.template.spec.containers[name="web"].env[name="${name}"]`;

export function envOf({ spec }) {
  return Object.fromEntries(spec.template.spec.containers[0].env.map(({ name, value }) => [name, value]));
}

export function managersOf({ metadata }) {
  return metadata.managedFields.map(({ manager, operation }) => `${manager}/${operation}`).sort();
}

/** `files` are further manifests, by their path in the chart. */
export function writeChart(manifest, files = {}) {
  const dir = tempDir('chart');
  mkdirSync(join(dir, 'templates'));
  writeFileSync(join(dir, 'Chart.yaml'), 'apiVersion: v2\nname: web\nversion: 1.0.0\n');
  writeFileSync(join(dir, 'templates', 'web.yaml'), JSON.stringify(manifest, null, 2));
  mkdirSync(join(dir, 'crds'));
  for (const [path, more] of Object.entries(files)) writeFileSync(join(dir, path), JSON.stringify(more));
  return dir;
}

export function writeSource(manifest) {
  const path = join(tempDir('source'), 'rendered.json');
  writeFileSync(path, JSON.stringify(manifest));
  return path;
}

/** Everything that changed was forecast, and everything that was forecast changed. */
export function expectAsForecast({ kind, forecast }, before, after) {
  expect(forecast.checked).toBe('server');
  const real = changesBetween(before, after);
  expect(comparableChanges(forecast.changes, kind)).toEqual(comparableChanges(real, kind));
}
