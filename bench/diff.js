// `diff` beside `kubectl diff`, on a tenth of the objects and then on all. Every object has a leftover to find.
import { compare, figures, row, times } from './measure.js';
import { histories, TYPES, writeManifests } from './seed.js';

const TENTH = ['bench-0-00', 'bench-0-01'];

export async function measureDiff({ fieldmend, kubectl, bare, objects, runs }) {
  const all = histories(objects).map(([, git]) => git);
  const some = all.filter(({ metadata }) => TENTH.includes(metadata.namespace));
  const [smallFile, largeFile] = [some, all].map(writeManifests);
  const diff = ({ length }, ...args) =>
    fieldmend(new RegExp(`\\b${length} different`), 'diff', TYPES, ...args);
  const serverSide = ['--server-side', '--field-manager=kustomize-controller', '--force-conflicts'];

  const { small, theirs, client, large } = await compare(runs, {
    small: () => diff(some, ...TENTH.flatMap((name) => ['-n', name]), '--source', smallFile),
    theirs: () => kubectl('diff', ...serverSide, '-f', smallFile),
    client: () => bare('diff'),
    large: () => diff(all, '-A', '--source', largeFile),
  });
  // It takes too long to repeat.
  const plain = await kubectl('diff', '-f', smallFile);
  console.log(`Comparing ${some.length} objects with their manifests`);
  row('fieldmend diff', figures(small));
  row('kubectl diff, run once', figures(plain));
  row('kubectl diff --server-side', figures(theirs));
  row('bare client', figures(client));
  row("diff's speed against kubectl diff's", times(plain.seconds / small.seconds));
  row('the same, with --server-side', times(theirs.seconds / small.seconds));
  row(`fieldmend diff of all ${all.length}`, figures(large));
  row('that, against a tenth as many', times(large.seconds / small.seconds));
}
