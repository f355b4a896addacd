import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { asFluxSends } from '../../src/deployers/flux/zero-values.js';
import { clientSidePatch } from '../../src/forecast/client-side-patch.js';
import { kustomization, KUSTOMIZATION } from '../deployers/manifests.js';
import { LAST_APPLIED, withLastApplied } from '../support/api.js';
import { contentOf } from '../support/changes.js';
import { authorOf } from '../support/histories/author.js';
import { MACHINE_CRD } from '../support/histories/kinds/machine.js';
import { crdOf } from '../support/objects.js';
import { overlay } from '../support/overlay.js';
import { run, tempDir } from '../support/processes.js';
import { startProxy } from '../support/proxy.js';
import { inRelease } from '../support/releases.js';
import { cliEnvironment } from '../support/run-cli.js';
import { programs } from './programs.js';
import { deployment, startWorkbench, writeChart } from './workbench.js';

// fieldmend works out what a deployer would send. These tests hold that against the real programs.

let bench;

beforeAll(async () => {
  bench = await startWorkbench();
  await Promise.all([MACHINE_CRD, crdOf(KUSTOMIZATION)].map((crd) => bench.api.installCrd(crd)));
});

afterAll(() => bench?.stop());

const SEEDS = Number(process.env.FIELDMEND_TEST_SEEDS?.split('-').at(-1) ?? 60);
const orRefusal = (request) => request.catch((error) => ({ refused: error.status ?? error }));

/** Objects that can be installed, each with hand edits to come and a next manifest. The last one's is refused. */
async function stories(namespace, prefix) {
  const all = [];
  for (let seed = 1; seed <= SEEDS; seed++) {
    const { someTraits, revise, manifestOf, overrides, meddling } = authorOf(seed, prefix);
    const recipe = someTraits(0.5);
    const [last, next] = [recipe, revise(recipe)].map((each) =>
      overlay(manifestOf(each), { metadata: { namespace } }),
    );
    const edits = [...overrides(recipe), ...meddling()].filter(({ verb }) => verb === 'update');
    // A Service draws its ports anew in each request, and the test's client cannot send a long integer.
    const isComparable = !/"integer:|NodePort|LoadBalancer/.test(JSON.stringify([last, next, edits]));
    const { refused } = await orRefusal(bench.api.create('test-setup', last, { dryRun: true }));
    if (isComparable && !refused) all.push({ last, next, edits });
  }
  const web = deployment(namespace, {});
  const labels = { app: 'other' };
  const reselected = overlay(web, {
    spec: { selector: { matchLabels: labels }, template: { metadata: { labels } } },
  });
  return [...all, { last: web, next: reselected, edits: [] }];
}

const listOf = (items) => ({ apiVersion: 'v1', kind: 'List', items });

test.each([
  ['kubectl', (items) => bench.kubectl(['apply', '-f', '-'], JSON.stringify(listOf(items)))],
  [
    'helm',
    (items, namespace) => {
      const files = items.slice(1).map((item, index) => [`templates/${index}.yaml`, item]);
      return bench.helm3([
        'upgrade',
        '--install',
        'web',
        writeChart(items[0], Object.fromEntries(files)),
        '-n',
        namespace,
      ]);
    },
  ],
])('a client-side patch ends as that of %s does', async (program, deploy) => {
  const { api } = bench;
  const namespace = await api.freshNamespace();
  const all = await stories(namespace, program);
  await deploy(
    all.map(({ last }) => last),
    namespace,
  );

  for (const story of all) {
    const { last, next, edits } = story;
    for (const { as, body } of edits) await orRefusal(api.replace(as, overlay(await api.get(last), body)));
    const live = await api.get(last);
    const [sent, sending] = [last, next].map(
      program === 'helm' ? (each) => inRelease(each, 'web') : withLastApplied,
    );
    const patch = clientSidePatch({ live, last: sent, next: sending }, { ignoresDrift: program === 'helm' });
    const send = patch?.isStrategic ? 'strategicPatch' : 'patch';
    const forecast = patch ? await orRefusal(api[send]('test', live, patch.body, { dryRun: true })) : live;
    Object.assign(story, { refused: forecast.refused, forecast: forecast.refused ? live : forecast });
  }
  const complaints = await deploy(
    all.map(({ next }) => next),
    namespace,
  ).catch((error) => error.message);

  const comparable = (object) => {
    const { metadata, ...content } = contentOf(object);
    const own = (map = {}) => Object.entries(map).filter(([key]) => key !== LAST_APPLIED);
    return { ...content, labels: own(metadata.labels), annotations: own(metadata.annotations) };
  };
  for (const { last, forecast, refused } of all) {
    expect.soft(comparable(forecast), last.metadata.name).toEqual(comparable(await api.get(last)));
    if (refused) expect.soft(complaints).toContain(`"${last.metadata.name}"`);
  }
  expect(all.length).toBeGreaterThan(SEEDS / 2);
  expect(all.filter(({ refused }) => refused).length).toBeGreaterThan(0);
});

const ZERO = { string: '', integer: 0, number: 0, boolean: false };

/** A value of the schema in which every optional scalar is zero. */
function zeroOf(schema, schemas, isRequired = false) {
  const reference = (schema.allOf?.[0] ?? schema).$ref?.split('/').at(-1);
  // Quantities, times and the like have their own encodings.
  if (reference) return schemas[reference].properties && zeroOf(schemas[reference], schemas);
  if (schema.items) return [zeroOf(schema.items, schemas, true)].filter((item) => item !== undefined);
  if (schema.additionalProperties) return { key: zeroOf(schema.additionalProperties, schemas) };
  if (!schema.properties)
    return isRequired ? ({ string: 'abcd', boolean: true }[schema.type] ?? 1) : ZERO[schema.type];
  const fields = Object.entries(schema.properties)
    .filter(([name]) => !['status', 'metadata', 'apiVersion', 'kind'].includes(name))
    .map(([name, part]) => [name, zeroOf(part, schemas, schema.required?.includes(name))]);
  return Object.fromEntries(fields);
}

function zeroPathsIn(value, path = '') {
  if (Object.values(ZERO).includes(value)) return [path];
  if (typeof value !== 'object' || value === null) return [];
  return Object.entries(value).flatMap(([name, part]) => zeroPathsIn(part, `${path}.${name}`));
}

test.each([
  ['v1', ['Service', 'ConfigMap', 'Secret', 'ServiceAccount', 'PersistentVolumeClaim', 'PersistentVolume']],
  ['apps/v1', ['Deployment', 'StatefulSet', 'DaemonSet']],
  ['batch/v1', ['CronJob']],
  ['autoscaling/v2', ['HorizontalPodAutoscaler']],
  ['policy/v1', ['PodDisruptionBudget']],
  ['networking.k8s.io/v1', ['Ingress', 'IngressClass', 'NetworkPolicy']],
  ['rbac.authorization.k8s.io/v1', ['Role', 'RoleBinding']],
  ['storage.k8s.io/v1', ['StorageClass', 'CSIDriver']],
  ['scheduling.k8s.io/v1', ['PriorityClass']],
  ['admissionregistration.k8s.io/v1', ['MutatingWebhookConfiguration']],
])(
  'the zero values of %s that fieldmend sends for Flux are those that Flux sends',
  async (apiVersion, kinds) => {
    const { api, plane, home } = bench;
    const namespace = await api.freshNamespace();
    const root = apiVersion.includes('/') ? 'apis' : 'api';
    const { schemas } = (await api.request('GET', `/openapi/v3/${root}/${apiVersion}`)).components;
    const manifests = kinds.map((kind) => {
      const name = Object.keys(schemas).find((each) => each.endsWith(`.${kind}`));
      const content = JSON.parse(JSON.stringify(zeroOf(schemas[name], schemas)));
      return { apiVersion, kind, metadata: { namespace, name: 'zero' }, ...content };
    });
    const folder = tempDir('git');
    for (const manifest of manifests)
      writeFileSync(join(folder, `${manifest.kind}.yaml`), JSON.stringify(manifest));
    await api.create('flux', kustomization(namespace, 'zero', [], { path: './', prune: false }));

    // No apply reaches the server.
    const proxy = await startProxy(plane, ({ method, body }, { respond }) => {
      if (method === 'PATCH') respond(200, JSON.parse(body));
    });
    const env = cliEnvironment({ kubeconfig: proxy.kubeconfig, home });
    const diff = ['diff', 'kustomization', 'zero', '-n', namespace, '--path', folder, '--progress-bar=false'];
    const { stderr } = await run(await programs.flux(), diff, { env }).finally(() => proxy.stop());

    const sent = proxy.requests
      .filter(({ method }) => method === 'PATCH')
      .map(({ body }) => JSON.parse(body));
    for (const manifest of manifests) {
      const real = sent.find(({ kind }) => kind === manifest.kind);
      expect(real, stderr).toBeDefined();
      const written = zeroPathsIn(manifest);
      const [ours, theirs] = [asFluxSends(manifest), real].map((each) =>
        zeroPathsIn(each).filter((path) => written.includes(path)),
      );
      const differing = written.filter((path) => ours.includes(path) !== theirs.includes(path));
      expect.soft(differing, manifest.kind).toEqual([]);
    }
  },
);
