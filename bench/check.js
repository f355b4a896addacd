// `check` beside the server-side dry run that a pipeline would otherwise make.
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { dump } from 'js-yaml';
import { tempDir } from '../test/support/processes.js';
import { compare, figures, row, times } from './measure.js';
import { histories } from './seed.js';

const MANIFESTS = 1000;

export async function measureCheck({ fieldmend, kubectl, objects, runs }) {
  const manifests = histories(Math.min(MANIFESTS, objects)).map(([, git]) => git);
  const file = join(tempDir('check'), 'manifests.yaml');
  writeFileSync(file, manifests.map((manifest) => dump(manifest, { noRefs: true })).join('---\n'));
  const apply = ['apply', '--server-side', '--dry-run=server'];
  const { ours, theirs } = await compare(runs, {
    ours: () => fieldmend(new RegExp(`\\b${manifests.length} pass`), 'check', file),
    theirs: () => kubectl(...apply, '--field-manager=kustomize-controller', '--force-conflicts', '-f', file),
  });
  console.log(`Checking ${manifests.length} manifests`);
  row('fieldmend check', figures(ours));
  row(`kubectl ${apply.join(' ')}`, figures(theirs));
  row("check's speed against kubectl's", times(theirs.seconds / ours.seconds));
}
