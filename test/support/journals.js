// For tests that look at the journals in the cluster, which every run on a server shares by default.
import { readdirSync, utimesSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { tempDir } from './processes.js';

const ALIVE = 'fieldmend.io/alive';

/** The environment in which runs keep their journals in this namespace, apart from those of other tests. */
export function journalsIn(namespace) {
  const file = join(tempDir('config'), 'fieldmend.yaml');
  writeFileSync(file, `journals: { namespace: ${namespace} }\n`);
  return { FIELDMEND_CONFIG: file };
}

export async function journalSecrets(api, namespace) {
  const secrets = await api.list({ apiVersion: 'v1', kind: 'Secret', namespace });
  return secrets
    .filter(({ type }) => type === 'fieldmend.io/journal')
    .map((secret) => ({ apiVersion: 'v1', kind: 'Secret', ...secret }));
}

/** Makes the last sign of life of killed runs older, so that a test need not wait for them to count as dead. */
export async function backdateRuns(api, namespace, home, ageMs = 3_600_000) {
  const then = new Date(Date.now() - ageMs);
  for (const secret of await journalSecrets(api, namespace)) {
    if (secret.metadata.annotations?.[ALIVE])
      await api.patch('test-setup', secret, { metadata: { annotations: { [ALIVE]: then.toISOString() } } });
  }
  for (const name of readdirSync(home, { recursive: true }))
    if (name.endsWith('.alive')) utimesSync(join(home, name), then, then);
}
