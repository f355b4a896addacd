// A namespace in which a test deploys with the real programs, and asks `check` first.
import { mkdirSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect } from 'vitest';
import { runCommand } from '../support/in-process.js';
import { crdOf } from '../support/objects.js';
import { run, tempDir, waitFor } from '../support/processes.js';
import { cliEnvironment } from '../support/run-cli.js';
import { programs } from './programs.js';

export const asYaml = (manifests) => manifests.map((each) => `---\n${JSON.stringify(each)}\n`).join('');

export const verdictsIn = ({ objects }) =>
  Object.fromEntries(
    objects.map(({ name, apply }) => [name, [apply?.verdict, apply?.hazard].filter(Boolean).join(' ')]),
  );

/** With `anywhere`, commands name no namespace, so that their manifests may. */
export async function freshPlace({ api, plane, home }, { anywhere = false } = {}) {
  const [namespace, cwd] = [await api.freshNamespace('whole'), tempDir('deploy')];
  const paths = { helm3: await programs.helm3(), helm4: await programs.helm4(), kubectl: plane.kubectl };
  const { kubeconfig } = plane;
  /** A line's first word is one of the programs. */
  const wordsOf = (line) => {
    const [program, ...args] = line.replaceAll('NS', namespace).split(' ');
    return [paths[program], ...args, ...(anywhere ? [] : ['-n', namespace])];
  };

  function write(files) {
    for (const [path, content] of Object.entries(files)) {
      mkdirSync(dirname(join(cwd, path)), { recursive: true });
      writeFileSync(join(cwd, path), Array.isArray(content) ? asYaml(content) : content);
    }
  }

  function real(line, { env, stdin } = {}) {
    const [program, ...args] = wordsOf(line);
    return run(program, args, { cwd, stdin, env: cliEnvironment({ kubeconfig, home, env }) });
  }

  /** Resolves to the JSON report, with the exit `code` and all that was printed as `text`. */
  async function fieldmend(own, line, options) {
    const words = [
      ...own.replaceAll('NS', namespace).split(' '),
      '-o',
      'json',
      ...(line ? ['--', ...wordsOf(line)] : []),
    ];
    const { code, stdout, stderr } = await runCommand(words, { kubeconfig, home, cwd, ...options });
    return { ...JSON.parse(stdout || '{}'), code, text: stdout + stderr };
  }

  return {
    namespace,
    cwd,
    write,
    real,
    fieldmend,
    placed: (manifest) => ({ ...manifest, metadata: { ...manifest.metadata, namespace } }),
    chart: (name, manifests) =>
      write({
        [`${name}/Chart.yaml`]: `apiVersion: v2\nname: ${name}\nversion: 1.0.0\n`,
        [`${name}/templates/all.yaml`]: manifests,
      }),
    async deploy(line, options) {
      const { code, stdout, stderr } = await real(line, options);
      expect(code, stderr).toBe(0);
      return stdout;
    },
    /** Runs `check` and then the real command, which must both pass or both fail, as `fails` says. */
    async agrees(line, fails, options) {
      const report = await fieldmend('check --all', line, options);
      const { code, stderr } = await real(line, options);
      expect([code !== 0, report.code !== 0], `${stderr}\n${report.text}`).toEqual([fails, fails]);
      expect(report.code, report.text).not.toBe(3);
      return report;
    },
  };
}

export const TEXT = { type: 'string' };

/** A type of its own for one test, whose spec has these properties. */
export function widgets({ namespace }) {
  const type = { apiVersion: `${namespace}.example.com/v1`, kind: 'Widget' };
  const schemaWith = (properties) => ({
    type: 'object',
    properties: { spec: { type: 'object', properties } },
  });
  return {
    crd: (properties) => crdOf(type, { schemaOf: () => schemaWith(properties) }),
    widget: (spec) => ({ ...type, metadata: { name: 'one' }, spec }),
    schemaWith,
  };
}

export const isLive = (api, ref) =>
  api.get(ref).then(
    ({ metadata }) => !metadata.deletionTimestamp,
    () => false,
  );

/** Once the real command has run: each object that the report says goes is gone, and each other one is still live. */
export async function expectAsSaid(api, { objects }) {
  for (const { apiVersion, kind, namespace, name, apply } of objects) {
    const ref = { apiVersion, kind, metadata: { namespace, name } };
    if (apply.verdict === 'deletes') await waitFor(`${name} to go`, async () => !(await isLive(api, ref)));
    else expect(await isLive(api, ref), name).toBe(true);
  }
}
