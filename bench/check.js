// `check` beside the server-side dry run that a pipeline would otherwise make.
import { compare, figures, row, times } from './measure.js';
import { histories, writeManifests } from './seed.js';

const MANIFESTS = 1000;

export async function measureCheck({ fieldmend, kubectl, objects, runs }) {
  const manifests = histories(Math.min(MANIFESTS, objects)).map(([, git]) => git);
  const file = writeManifests(manifests);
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
