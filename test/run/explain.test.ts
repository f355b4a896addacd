import fc from 'fast-check';
import { expect, test } from 'vitest';
import { formatPath } from '../../src/model/fieldset/path.js';
import { buildTree } from '../../src/model/ownership/tree.js';
import { describeExplanation } from '../../src/report/describe.js';
import { annotatedYaml } from '../../src/report/formats/explain/yaml.js';
import { renderExplanation, renderExplanationJson } from '../../src/report/formats/explain/explain.js';
import { Page } from '../../src/report/formats/table/page.js';
import { explainDumped } from '../../src/run/explain/files.js';
import { outlineOf } from '../../src/run/explain/outline.js';
import { DEFAULT_POLICY, instructionsFor } from '../decide/subject.js';
import { configMap, folderWith, read, refusal } from '../input/helpers.js';

const PORT = 'k:{"containerPort":80,"protocol":"TCP"}';
const inContainer = (fields) => ({ 'f:containers': { 'k:{"name":"web"}': fields } });
const entry = (manager, operation, fieldsV1, subresource?) => ({
  manager,
  operation,
  apiVersion: 'v1',
  fieldsV1,
  subresource,
});

const POD = {
  apiVersion: 'v1',
  kind: 'Pod',
  metadata: {
    name: 'web',
    namespace: 'shop',
    uid: '1',
    labels: { 'app.kubernetes.io/name': 'web', old: '1', mesh: 'on' },
    managedFields: [
      entry('argocd-controller', 'Apply', {
        'f:metadata': { 'f:labels': { 'f:app.kubernetes.io/name': {} } },
        'f:spec': {
          'f:nodeSelector': {},
          ...inContainer({
            '.': {},
            'f:name': {},
            'f:image': {},
            'f:ports': { [PORT]: { '.': {}, 'f:containerPort': {} } },
          }),
        },
      }),
      entry('helm', 'Update', {
        'f:metadata': { 'f:labels': { '.': {}, 'f:old': {} } },
        'f:spec': { 'f:nodeSelector': {} },
      }),
      entry('mesh\u001b[2J', 'Update', {
        'f:metadata': { 'f:labels': { 'f:mesh': {} } },
        'f:spec': inContainer({ 'f:ports': { [PORT]: { 'f:name': {} } } }),
      }),
      entry('kubelet', 'Update', { 'f:status': { 'f:phase': {} } }, 'status'),
    ],
  },
  spec: {
    nodeSelector: { disk: 'ssd\u001b]0;title\u0007\u009b' },
    containers: [
      { name: 'web', image: 'web:1', ports: [{ containerPort: 80, name: 'http', protocol: 'TCP' }] },
    ],
  },
  status: { phase: 'Running' },
};

const explain = (path, policy = {}, dump = [POD]) =>
  explainDumped([folderWith({ 'a.json': dump })], {
    object: 'po/web',
    path,
    ...instructionsFor(policy),
  }).then(describeExplanation);

const IMAGE = '.spec.containers[name="web"].image';
const HTTP = '.spec.containers[name="web"].ports[containerPort=80,protocol="TCP"]';

test.each([
  ['image', IMAGE],
  [IMAGE, IMAGE],
  ['containers[web].image', IMAGE],
  ['{.spec.containers[0].image}', IMAGE],
  ['ports[80]', HTTP],
  ['ports[http]', HTTP],
  ['http', HTTP],
  ['app.kubernetes.io/name', '.metadata.labels.app.kubernetes.io/name'],
  ['metadata.labels.app\\.kubernetes\\.io/name', '.metadata.labels.app.kubernetes.io/name'],
  ['labels["app.kubernetes.io/name"]', '.metadata.labels.app.kubernetes.io/name'],
])('%s is %s', async (typed, path) => {
  expect(formatPath((await explain(typed)).outline.path)).toBe(path);
});

test('an ambiguous path lists its candidates, and an unknown one suggests', async () => {
  expect(await refusal(explain('name'))).toContain(
    `3 fields: .metadata.name, .spec.containers[name="web"].name, ${HTTP}.name`,
  );
  expect(await refusal(explain('spec.imgae'))).toContain('Did you mean "image"');
});

test('one name in two namespaces needs -n', async () => {
  const twin = { ...POD, metadata: { ...POD.metadata, namespace: 'blog' } };
  expect(await refusal(explain(undefined, {}, [POD, twin]))).toMatch(/in shop, v1 in blog.*\n.*-n/);
});

test.each([
  ['image', 'owned', [], false],
  // An item goes with its last owner, whoever owns a part of it.
  ['ports[80]', 'owned', [], false],
  ['nodeSelector.disk', 'shared', ['helm'], true],
  ['labels.old', 'leftover', ['helm'], true],
  ['uid', 'server', [], false],
  ['phase', 'foreign', ['kubelet'], false],
])('%s is %s', async (path, name, blockers, hasFix) => {
  const { answer } = await explain(path);
  expect(answer.class).toBe(name);
  expect(answer.blockers.map(({ manager }) => manager)).toEqual(blockers);
  expect(answer.fix !== undefined).toBe(hasFix);
});

test("a live manager's own values in a map are not taken", async () => {
  const { fix } = (await explain('labels')).answer;
  expect(fix).toMatchObject({ policy: DEFAULT_POLICY, remaining: ['mesh\u001b[2J'] });
});

test('says when Flux will take the owner over by itself', async () => {
  const renamed = (old) =>
    JSON.parse(JSON.stringify(POD).replace('argocd-controller', 'kustomize-controller').replace('helm', old));
  const text = async (old) =>
    renderExplanationJson(await explain('labels.old', {}, [renamed(old)]), () => '')[0];
  expect(await text('kubectl')).toContain('Flux takes over kubectl by itself');
  expect(await text('helm')).not.toContain('Flux takes over');
});

test('no command goes against --keep or an opt-out', async () => {
  const kept = (await explain('labels.old', { keep: ['metadata.labels.old'] })).answer;
  const optedOut = { ...POD, metadata: { ...POD.metadata, annotations: { 'fieldmend.io/ignore': 'true' } } };
  const skipped = (await explain('labels.old', {}, [optedOut])).answer;
  expect([kept.obstacle, kept.fix, skipped.class, skipped.fix]).toEqual([
    'keep',
    undefined,
    'skipped',
    undefined,
  ]);
});

test.each([undefined, 'disk', 'labels.mesh'])(
  'escape sequences are spelled out, for path %s',
  async (path) => {
    const explanation = await explain(path);
    for (const render of [renderExplanation, renderExplanationJson]) {
      const text = [...render(explanation, () => 'command', { color: false })].join('');
      expect(text).toContain('\\u001b');
      expect(text).not.toMatch(/(?!\n)\p{Cc}/u);
    }
  },
);

test('any content is printed as YAML that reads back the same', async () => {
  const text = fc.oneof(
    fc.string(),
    fc.constantFrom('no', '0644', 'a\nb', 'a\n\n', ' a\n', '# a', '- a', '\u202e', 'k'.repeat(1100)),
  );
  const { value } = fc.letrec((tie) => ({
    value: fc.oneof(
      { maxDepth: 4 },
      fc.oneof(text, fc.integer(), fc.constant(null)),
      fc.array(tie('value'), { maxLength: 3 }),
      fc.dictionary(text, tie('value'), { maxKeys: 3, noNullPrototype: true }),
    ),
  }));
  const page = new Page({ objects: [], contexts: [] }, { color: false });
  await fc.assert(
    fc.asyncProperty(value, async (spec) => {
      const object = configMap('a', { spec });
      expect(await read(annotatedYaml(page, outlineOf(object, buildTree([]))))).toEqual([object]);
    }),
    { seed: 5, numRuns: 200 },
  );
});
