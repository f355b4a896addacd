import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { parse } from 'yaml';
import { mustRun, tempDir } from '../support/processes.js';
import { cliEnvironment } from '../support/run-cli.js';

/** What `kubectl kustomize` makes of a manifest and the output of `-o patch`, JSON patches in its comments included. */
export async function kustomize({ kubectl, kubeconfig }, manifest, output) {
  const dir = tempDir('kustomize');
  const pasted = output.match(/^# {3}- target:.*\n.*\n.*\n/gm) ?? [];
  const patches = pasted.flatMap((entry) => parse(entry.replace(/^#/gm, '')));
  if (/^apiVersion/m.test(output)) patches.push({ path: 'patch.yaml' });
  writeFileSync(join(dir, 'manifest.json'), JSON.stringify(manifest));
  writeFileSync(join(dir, 'patch.yaml'), output);
  writeFileSync(join(dir, 'kustomization.yaml'), JSON.stringify({ resources: ['manifest.json'], patches }));
  const { stdout } = await mustRun(kubectl, ['kustomize', dir], { env: cliEnvironment({ kubeconfig }) });
  return parse(stdout, { version: '1.1' });
}
