// The last stage of a generated deploy: whole objects come, go and move, a field is misspelt, and a quota is in the way.
import assert from 'node:assert/strict';
import { claim, configMap, service } from '../objects.js';
import { waitFor } from '../processes.js';
import { randomSource } from '../random.js';
import { BASES, withValue } from './settings.js';

const map = (name, metadata) => configMap(undefined, name, { a: '1' }, metadata);
const object = (kind, name, content, metadata) => ({
  apiVersion: 'v1',
  kind,
  metadata: { name, ...metadata },
  ...content,
});
const gadget = (model) => ({ ...BASES.Gadget, kind: 'Gadget', metadata: { name: 'spare' }, spec: { model } });

const KEEP = { annotations: { 'helm.sh/resource-policy': 'keep' } };

/** What a release may have besides its usual objects. No two have one name. */
const EXTRAS = [
  ...['first', 'second', 'third'].map((name) => map(name)),
  map('kept', KEEP),
  ...['inner', 'outer'].map((name) => service(undefined, name)),
  claim(undefined, 'data'),
  claim(undefined, 'scratch'),
  object('Secret', 'token', { stringData: { a: '1' } }),
  gadget('m'),
];

const TYPES = [
  map(''),
  service(''),
  claim(''),
  gadget(''),
  { ...BASES.Deployment, kind: 'Deployment' },
  object('Secret', ''),
];

const MISSPELT = [
  ['Deployment', ['spec', 'template', 'spec', 'containers', { name: 'app' }, 'imagePullPolcy']],
  ['ConfigMap', ['metadata', 'lables']],
  ['Service', ['spec', 'sessionAfinity']],
  ['Gadget', ['spec', 'colur']],
];

const LIMITED = ['count/configmaps', 'services', 'secrets', 'persistentvolumeclaims'];

/**
 * The release has the extras `before`, and then `after`. In between:
 * - `marked` get a keep mark by hand, `moved` go to another release, and `deleted` are deleted;
 * - `owners` get a ConfigMap and a claim that they own, and `mounted` a CronJob that reads them;
 * - `madeByHand` are created, before the release adds them;
 * - `quota` says how many more of each resource there is room for.
 */
export function generateReshaping(seed, isHelm) {
  const { chance, pick } = randomSource(seed + 1_000_000);
  const some = (items, share) => items.filter(() => chance(share));
  const before = some(EXTRAS, 0.5);
  const added = some(
    EXTRAS.filter((each) => !before.includes(each)),
    0.5,
  );
  const deleted = some(before, 0.1);
  const live = before.filter((each) => !deleted.includes(each));
  const dropped = some(before, 0.5);
  return {
    before,
    after: EXTRAS.filter(
      (each) => added.includes(each) || (before.includes(each) && !dropped.includes(each)),
    ),
    deleted,
    marked: some(live, 0.15),
    moved: isHelm ? some(live, 0.2) : [],
    owners: some(live, 0.2),
    mounted: some(
      live.filter(({ kind }) => kind === 'ConfigMap'),
      0.4,
    ),
    madeByHand: some(added, 0.3),
    quota: chance(0.35)
      ? Object.fromEntries(some(LIMITED, 0.6).map((resource) => [resource, pick([0, 1, 1, 2])]))
      : undefined,
    misspelt: chance(0.2) ? pick(MISSPELT) : undefined,
  };
}

/** `usual` are the release's other manifests. Resolves to what `check` says, the real deploy, and the objects around that. */
export async function playReshaping(plan, release, usual) {
  const { api, namespace } = release.place;
  const placed = (each) => ({ ...each, metadata: { ...each.metadata, namespace } });
  const mustPass = ({ failed, output }) => assert.ok(!failed, output);
  mustPass(await release.send([...usual, ...plan.before]));

  if (plan.moved.length > 0) mustPass(await release.send(plan.moved, release.anotherRelease()));
  for (const each of plan.marked) await api.patch('kubectl-annotate', placed(each), { metadata: KEEP });
  for (const each of plan.deleted) await api.delete(placed(each));
  for (const each of plan.madeByHand)
    await api.create('kubectl-create', placed(each.kind === 'Gadget' ? gadget('old') : each));
  for (const each of plan.owners) {
    const { apiVersion, kind, metadata } = await api.get(placed(each));
    const ownerReferences = [{ apiVersion, kind, name: metadata.name, uid: metadata.uid }];
    await api.create('kubectl-create', placed(map(`map-of-${metadata.name}`, { ownerReferences })));
    const controlled = { ownerReferences: [{ ...ownerReferences[0], controller: true }] };
    await api.create(
      'operator',
      placed(claim(undefined, `claim-of-${metadata.name}`, undefined, controlled)),
    );
  }
  if (plan.mounted.length > 0) await api.create('kubectl-create', placed(readerOf(plan.mounted)));

  const read = () => settled(api, TYPES.map(placed));
  const before = await read();
  const diffBefore = await release.diffWhole([...usual, ...plan.before]);
  if (plan.quota) await limit(api, namespace, plan.quota, before);

  const manifests = [...usual, ...plan.after];
  if (plan.misspelt) {
    const at = manifests.findLastIndex(({ kind }) => kind === plan.misspelt[0]);
    manifests[at] = withValue(manifests[at], plan.misspelt[1], 'Always');
  }
  const check = await release.run(['check', '--all'], manifests, { isComplete: true });
  const [deploy, after] = [await release.send(manifests), await read()];
  const diffAfter = await release.diffWhole(manifests);
  const inventory = await release.run(['inventory', '-n', namespace]);
  return { plan, before, diffBefore, check, deploy, after, diffAfter, inventory };
}

function readerOf(maps) {
  const containers = [
    { name: 'a', image: 'a', envFrom: maps.map(({ metadata: { name } }) => ({ configMapRef: { name } })) },
  ];
  const template = { spec: { restartPolicy: 'Never', containers } };
  return {
    apiVersion: 'batch/v1',
    kind: 'CronJob',
    metadata: { name: 'reader' },
    spec: { schedule: '@daily', jobTemplate: { spec: { template } } },
  };
}

/** The objects of these types, once the cluster's controllers have deleted all that they will. */
function settled(api, types) {
  return waitFor('the garbage collector', async () => {
    const lists = await Promise.all(
      types.map(async (type) => (await api.list(type)).map((each) => ({ ...each, kind: type.kind }))),
    );
    const uids = new Set(lists.flat().map(({ metadata }) => metadata.uid));
    const isLeaving = ({ metadata }) =>
      metadata.deletionTimestamp || metadata.ownerReferences?.some(({ uid }) => !uids.has(uid));
    return !lists.flat().some(isLeaving) && lists.flat();
  });
}

async function limit(api, namespace, room, objects) {
  const used = (resource) => objects.filter(({ kind }) => resource.endsWith(`${kind.toLowerCase()}s`)).length;
  const hard = Object.fromEntries(
    Object.entries(room).map(([resource, more]) => [resource, used(resource) + more]),
  );
  const quota = await api.create(
    'admin',
    object('ResourceQuota', 'limits', { spec: { hard } }, { namespace }),
  );
  await waitFor(
    'the quota to be counted',
    async () => Object.keys((await api.get(quota)).status.used ?? {}).length === Object.keys(hard).length,
  );
}

const namesOf = (objects) => objects.map(({ name, metadata }) => name ?? metadata.name).sort();
const saidToBe = ({ objects }, verdict) => objects.filter(({ apply }) => apply?.verdict === verdict);

/** Helm's old records are no objects of the deploy. */
function goneIn({ before, after }) {
  const uids = new Set(after.map(({ metadata }) => metadata.uid));
  return before.filter(({ metadata }) => !uids.has(metadata.uid) && metadata.labels?.owner !== 'helm');
}

function hazardOf({ kind, metadata: { name } }, { moved, mounted }) {
  if (namesOf(moved).includes(name)) return 'contested';
  if (kind === 'PersistentVolumeClaim') return 'data';
  return namesOf(mounted).includes(name) ? 'in-use' : undefined;
}

/** Helm 3 sends nothing for a custom resource that it adopts. */
const staleIn = ({ plan, after }) =>
  after.filter(
    ({ metadata, spec }) =>
      metadata.name === 'spare' && spec.model !== 'm' && namesOf(plan.after).includes('spare'),
  );

export const OF_THE_RESHAPING = {
  'with objects that come and go, check fails just if the deploy does'({ reshaped: { check, deploy } }) {
    const failing = [...saidToBe(check, 'refused'), ...saidToBe(check, 'conflict')];
    assert.equal(failing.length > 0, deploy.failed, `${JSON.stringify(failing)}: ${deploy.output}`);
    if (deploy.failed) assert.equal(check.code, 1, JSON.stringify(check));
  },

  'the objects that check says will go are those that go, each with its hazard'({ reshaped }) {
    const { plan, check, deploy } = reshaped;
    if (deploy.failed) return;
    const real = goneIn(reshaped).map((each) => [each.metadata.name, hazardOf(each, plan)]);
    const said = saidToBe(check, 'deletes').map(({ name, apply }) => [name, apply.hazard]);
    assert.deepEqual(Object.fromEntries(said), Object.fromEntries(real));
    const hasFinding = real.some(([, hazard]) => hazard) || saidToBe(check, 'stuck').length > 0;
    assert.equal(check.code, Number(hasFinding), JSON.stringify(check));
  },

  'the objects that check says are abandoned are those that are dropped and stay'({ deployer, reshaped }) {
    const { plan, check, deploy, after } = reshaped;
    if (deploy.failed) return;
    const dropped = deployer.keepsList
      ? namesOf(plan.before.filter((each) => !plan.after.includes(each)))
      : [];
    assert.deepEqual(
      namesOf(saidToBe(check, 'abandons')),
      dropped.filter((name) => namesOf(after).includes(name)),
    );
  },

  'an added object is stuck just if the deploy does not store its values'({ reshaped }) {
    if (reshaped.deploy.failed) return;
    const said = saidToBe(reshaped.check, 'stuck').filter(({ name }) => namesOf(EXTRAS).includes(name));
    assert.deepEqual(namesOf(said), namesOf(staleIn(reshaped)));
  },
};

export function exercisedByReshaping(reshaped) {
  const { plan, deploy } = reshaped;
  if (deploy.failed)
    return [
      /quota/.test(deploy.output) && 'a deploy over quota',
      /unknown field|not declared/.test(deploy.output) && 'a misspelt field that is refused',
    ];
  return [
    ...goneIn(reshaped).map((each) => `a deletion with the hazard ${hazardOf(each, plan) ?? 'none'}`),
    plan.misspelt && 'a misspelt field that is dropped',
  ];
}
