import { figures, lastOutput, row, times } from './measure.js';
import { TYPES } from './seed.js';

const PATCH_LOOP_OBJECTS = 100;

/** Each contender runs once, since its rate is a mean over many objects. `reset` puts the seeded objects back. */
export async function measureMigrate(bench, reset) {
  const { fieldmend, other, bare, objects } = bench;
  const migrate = (build) =>
    build(new RegExp(`\\b${objects} migrated`), 'migrate', TYPES, '-A', '--yes').finally(reset);
  const ours = await migrate(fieldmend);
  const theirs = other && (await migrate(other));
  const client = { ...(await bare('migrate')), objects: Number(lastOutput()) };
  await reset();
  const loop = await patchLoop(bench).finally(reset);

  const rate = (result) => (result.objects ?? objects) / result.seconds;
  const perSecond = (result) => `${rate(result).toFixed(1)} objects/s`;
  console.log(`Migrating ${objects} objects`);
  row('fieldmend migrate', `${perSecond(ours)} (${figures(ours)})`);
  if (theirs) row("the other build's migrate", `${perSecond(theirs)} (${figures(theirs)})`);
  row(`bare client, on ${client.objects} of them`, perSecond(client));
  row(`kubectl patch loop, on ${loop.objects} of them`, perSecond(loop));
  row("migrate's speed against the loop's", times(rate(ours) / rate(loop)));
  row("migrate's time against the bare client's", times(rate(client) / rate(ours)));
  if (theirs) row("migrate's speed against the other build's", times(rate(ours) / rate(theirs)));
}

/** The usual script: one kubectl process an object, here with its patches worked out beforehand. */
async function patchLoop({ api, kubectl }) {
  const lists = ['/apis/apps/v1/deployments', '/api/v1/configmaps'].map(async (path) => {
    const { kind, items } = await api.request('GET', `${path}?limit=${PATCH_LOOP_OBJECTS / 2}`);
    return items.map(({ metadata }) => ({ kind: kind.replace(/List$/, ''), metadata }));
  });
  const targets = (await Promise.all(lists)).flat();
  let seconds = 0;
  for (const { kind, metadata } of targets) {
    const value = [{ ...metadata.managedFields.at(-1), manager: 'kustomize-controller', operation: 'Apply' }];
    const patch = JSON.stringify([{ op: 'add', path: '/metadata/managedFields', value }]);
    seconds += (
      await kubectl('patch', kind, metadata.name, '-n', metadata.namespace, '--type=json', '-p', patch)
    ).seconds;
  }
  return { seconds, objects: targets.length };
}
