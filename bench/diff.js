// `diff` beside `kubectl diff`, on a tenth of the objects and then on all. Every object has a leftover to find.
import { compare, figures, row, times } from './measure.js';
import { histories, TYPES, writeManifests } from './seed.js';

const TENTH = ['bench-0-00', 'bench-0-01'];

export async function measureDiff({ fieldmend, other, otherHasDiff, kubectl, bare, objects, runs }) {
  const all = histories(objects).map(([, git]) => git);
  const some = all.filter(({ metadata }) => TENTH.includes(metadata.namespace));
  const [smallFile, largeFile] = [some, all].map(writeManifests);
  const diff = (build, { length }, ...args) =>
    build(new RegExp(`\\b${length} different`), 'diff', TYPES, ...args);
  const diffSome = (build) => () =>
    diff(build, some, ...TENTH.flatMap((name) => ['-n', name]), '--source', smallFile);
  const serverSide = ['--server-side', '--field-manager=kustomize-controller', '--force-conflicts'];

  const { small, others, theirs, client, large } = await compare(runs, {
    small: diffSome(fieldmend),
    // Older builds have no diff.
    ...(otherHasDiff && { others: diffSome(other) }),
    theirs: () => kubectl('diff', ...serverSide, '-f', smallFile),
    client: () => bare('diff'),
    large: () => diff(fieldmend, all, '-A', '--source', largeFile),
  });
  // It takes too long to repeat.
  const plain = await kubectl('diff', '-f', smallFile);
  console.log(`Comparing ${some.length} objects with their manifests`);
  row('fieldmend diff', figures(small));
  if (others) row("the other build's diff", figures(others));
  row('kubectl diff, run once', figures(plain));
  row('kubectl diff --server-side', figures(theirs));
  row('bare client', figures(client));
  row("diff's speed against kubectl diff's", times(plain.seconds / small.seconds));
  row('the same, with --server-side', times(theirs.seconds / small.seconds));
  row(`fieldmend diff of all ${all.length}`, figures(large));
  row('that, against a tenth as many', times(large.seconds / small.seconds));
}
