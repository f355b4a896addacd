// `check` beside the server-side dry run that a pipeline would otherwise make.
import { compare, figures, row, times } from './measure.js';
import { histories, writeManifests } from './seed.js';

const MANIFESTS = 1000;

export async function measureCheck({ fieldmend, other, kubectl, objects, runs }) {
  const manifests = histories(Math.min(MANIFESTS, objects)).map(([, git]) => git);
  const file = writeManifests(manifests);
  const apply = ['apply', '--server-side', '--dry-run=server'];
  const check = (build) => () => build(new RegExp(`\\b${manifests.length} pass`), 'check', file);
  const { ours, others, theirs } = await compare(runs, {
    ours: check(fieldmend),
    ...(other && { others: check(other) }),
    theirs: () => kubectl(...apply, '--field-manager=kustomize-controller', '--force-conflicts', '-f', file),
  });
  console.log(`Checking ${manifests.length} manifests`);
  row('fieldmend check', figures(ours));
  if (others) row("the other build's check", figures(others));
  row(`kubectl ${apply.join(' ')}`, figures(theirs));
  row("check's speed against kubectl's", times(theirs.seconds / ours.seconds));
}
