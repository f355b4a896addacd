import { compare, figures, lastOutput, row, times } from './measure.js';
import { TYPES } from './seed.js';

const PATCH_LOOP_OBJECTS = 100;

/** `reset` puts the seeded objects back. */
export async function measureMigrate(bench, reset) {
  const { fieldmend, other, bare, objects, runs } = bench;
  const migrate = (build) => () =>
    reset().then(() => build(new RegExp(`\\b${objects} migrated`), 'migrate', TYPES, '-A', '--yes'));
  let sampled;
  const { ours, theirs, client, loop } = await compare(runs, {
    ours: migrate(fieldmend),
    loop: () => reset().then(() => patchLoop(bench)),
    ...(other && { theirs: migrate(other) }),
    async client() {
      const result = await reset().then(() => bare('migrate'));
      sampled = Number(lastOutput());
      return result;
    },
  }).finally(reset);

  const rate = ({ seconds }, count = objects) => count / seconds;
  const perSecond = (...measured) => `${rate(...measured).toFixed(1)} objects/s`;
  console.log(`Migrating ${objects} objects`);
  row('fieldmend migrate', `${perSecond(ours)} (${figures(ours)})`);
  if (theirs) row("the other build's migrate", `${perSecond(theirs)} (${figures(theirs)})`);
  row(`bare client, on ${sampled} of them`, perSecond(client, sampled));
  row(`kubectl patch loop, on ${PATCH_LOOP_OBJECTS} of them`, perSecond(loop, PATCH_LOOP_OBJECTS));
  row("migrate's speed against the loop's", times(rate(ours) / rate(loop, PATCH_LOOP_OBJECTS)));
  row("migrate's time against the bare client's", times(rate(client, sampled) / rate(ours)));
  if (theirs) row("migrate's speed against the other build's", times(rate(ours) / rate(theirs)));
}

/** The usual script: one kubectl process an object, here with its patches worked out beforehand. */
async function patchLoop({ api, kubectl }) {
  const lists = ['/apis/apps/v1/deployments', '/api/v1/configmaps'].map(async (path) => {
    const { kind, items } = await api.request('GET', `${path}?limit=${PATCH_LOOP_OBJECTS / 2}`);
    return items.map(({ metadata }) => ({ kind: kind.replace(/List$/, ''), metadata }));
  });
  const targets = (await Promise.all(lists)).flat();
  if (targets.length !== PATCH_LOOP_OBJECTS) throw new Error(`The loop needs ${PATCH_LOOP_OBJECTS} objects.`);
  let seconds = 0;
  for (const { kind, metadata } of targets) {
    const value = [{ ...metadata.managedFields.at(-1), manager: 'kustomize-controller', operation: 'Apply' }];
    const patch = JSON.stringify([{ op: 'add', path: '/metadata/managedFields', value }]);
    seconds += (
      await kubectl('patch', kind, metadata.name, '-n', metadata.namespace, '--type=json', '-p', patch)
    ).seconds;
  }
  return { seconds };
}
