// The CLI on one object of a fresh namespace, and ways to read what it says of it.
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'vitest';
import { uniqueName } from './api.js';
import { crdOf } from './objects.js';
import { tempDir, waitFor } from './processes.js';
import { api, fieldmend } from './shared-server.js';

/** A namespace, and the CLI on one type in it. Runs share a home, and so their journals. */
export async function sandbox(type) {
  const [namespace, home] = [await api.freshNamespace('policy'), tempDir('home')];
  const run = (...args) => fieldmend([...args, '-o', 'json'], { home });
  const only = async (command, ...flags) => {
    const { code, json, stderr } = await run(command, type, '-n', namespace, '--all', ...flags);
    expect(code, stderr).toBe(0);
    return json.objects[0];
  };
  const source = (manifest) => {
    writeFileSync(join(home, 'git.json'), JSON.stringify(manifest));
    return ['--source', join(home, 'git.json')];
  };
  return {
    namespace,
    run,
    source,
    scan: (...flags) => only('scan', ...flags),
    migrate: (...flags) => only('migrate', '--yes', ...flags),
  };
}

export const fieldAt = (object, ending) => object.fields.find(({ path }) => path.endsWith(ending));
export const keptBy = (object) =>
  object.fields.filter(({ action }) => action === 'keep').map(({ path, rule }) => [path, rule]);

export async function widgetType(
  versions,
  schemaOf = () => ({ type: 'object', 'x-kubernetes-preserve-unknown-fields': true }),
) {
  const group = `${uniqueName('policy')}.example.com`;
  const crd = (names) =>
    crdOf(
      { apiVersion: `${group}/v1`, kind: 'Thing' },
      { versions: names, schemaOf: (name) => ({ type: 'object', properties: { spec: schemaOf(name) } }) },
    );
  await api.installCrd(crd(versions));
  const box = await sandbox(`things.${group}`);
  const thing = (version, spec) => ({
    apiVersion: `${group}/${version}`,
    kind: 'Thing',
    metadata: { name: 'x', namespace: box.namespace },
    spec,
  });
  async function keepOnly(names) {
    await api.apply('test-setup', crd(names));
    await waitFor('the version to go', async () => (await api.servedVersions(group)).length === names.length);
  }
  const versionsOf = async () =>
    (await api.get(thing('v1'))).metadata.managedFields
      .map(({ manager, apiVersion }) => `${manager} ${apiVersion.split('/')[1]}`)
      .sort();
  return { ...box, thing, keepOnly, versionsOf };
}

/** No controller runs here, so this writes the status of a finished rollout. */
export async function reportHealthy(ref) {
  const status = {
    observedGeneration: (await api.get(ref)).metadata.generation,
    replicas: 1,
    updatedReplicas: 1,
    readyReplicas: 1,
    availableReplicas: 1,
    conditions: [
      { type: 'Available', status: 'True' },
      { type: 'Progressing', status: 'True', reason: 'NewReplicaSetAvailable' },
    ],
  };
  await api.patch('kube-controller-manager', ref, { status }, { subresource: 'status' });
}
