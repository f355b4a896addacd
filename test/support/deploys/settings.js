// The objects of a generated release, and the settings in which manifests, hand edits and controllers differ.
import { crdOf } from '../objects.js';

export const GADGET_CRD = crdOf(
  { apiVersion: 'deploys.example.com/v1', kind: 'Gadget' },
  { schemaOf: gadgetSchema },
);

function gadgetSchema() {
  const text = { type: 'string' };
  const properties = {
    model: text,
    colour: text,
    size: { type: 'integer', default: 1 },
    options: { type: 'object', additionalProperties: text },
    zones: { type: 'array', items: text },
  };
  return { type: 'object', properties: { spec: { type: 'object', properties } } };
}

const labels = { app: 'web' };
const fromSettings = { configMapKeyRef: { name: 'settings', key: 'needed', optional: true } };

/** What every manifest has. No two objects have one kind, so a kind names an object. */
export const BASES = {
  Deployment: {
    apiVersion: 'apps/v1',
    metadata: { name: 'web', labels },
    spec: {
      selector: { matchLabels: labels },
      template: {
        metadata: { labels },
        spec: {
          nodeSelector: { os: 'linux' },
          containers: [{ name: 'app', image: 'web:1', env: [{ name: 'NEEDED', valueFrom: fromSettings }] }],
        },
      },
    },
  },
  Service: {
    apiVersion: 'v1',
    metadata: { name: 'web' },
    spec: { selector: labels, ports: [{ name: 'http', port: 80 }] },
  },
  ConfigMap: { apiVersion: 'v1', metadata: { name: 'settings' }, data: { a: '1', b: '2', c: '3', d: '4' } },
  Secret: { apiVersion: 'v1', metadata: { name: 'login' }, data: { user: btoa('web') } },
  Gadget: {
    apiVersion: 'deploys.example.com/v1',
    metadata: { name: 'gadget' },
    spec: { model: 'm', options: { a: '1', b: '2', c: '3' } },
  },
};

const POD = ['spec', 'template', 'spec'];
const APP = [...POD, 'containers', { name: 'app' }];
const variable = (name) => ['one', 'two'].map((value) => ({ name, value }));
const port = (number) =>
  ['extra', 'other'].map((name) => ({ name: name + number, port: number, protocol: 'TCP' }));
const probe = (path) => ({ httpGet: { path, port: 8080 } });
const TEXTS = ['one', 'two'];

/**
 * Each setting has two values, which the server stores differently. A step of its path is a key, or a list item's keys.
 * - `guarded`: docs/guards.md says that a guard holds it. No manifest has such a setting.
 * - `inAtomicMap`: the server treats the declared map around it as one value.
 * - `hasDefault`: the server fills it in.
 */
const setting = (kind, path, values = TEXTS, facts = {}) => ({
  kind,
  path,
  values,
  name: nameOf(path),
  ...facts,
});

export const IMAGE = setting('Deployment', [...APP, 'image'], ['web:1', 'web:2']);

/** What a routine deploy adds, so that the deployer writes to every object and meets no conflict. */
export const routineStamps = (number) =>
  Object.keys(BASES).map((kind) => [setting(kind, ['metadata', 'labels', `routine-${number}`]), 'done']);

/** What only controllers write, each with its manager. */
export const CONTROLLED = [
  setting('Deployment', ['metadata', 'annotations', 'deployment.kubernetes.io/revision'], ['1', '2'], {
    manager: 'kube-controller-manager',
  }),
  setting('Deployment', [...APP, 'env', { name: 'CONFIG_HASH' }], variable('CONFIG_HASH'), {
    manager: 'Reloader',
  }),
  setting('Secret', ['data', 'certificate'], TEXTS.map(btoa), {
    manager: 'cert-manager-certificates-issuing',
  }),
];

export const SETTINGS = [
  ...['A', 'B', 'C'].map((name) => setting('Deployment', [...APP, 'env', { name }], variable(name))),
  setting('Deployment', ['metadata', 'labels', 'tier']),
  setting('Deployment', ['spec', 'template', 'metadata', 'annotations', 'example.com/scrape']),
  setting('Deployment', [...APP, 'args'], [['--one'], ['--one', '--two']]),
  setting('Deployment', [...APP, 'resources', 'limits', 'memory'], ['1Gi', '2Gi']),
  setting('Deployment', [...APP, 'resources', 'requests', 'cpu'], ['100m', '250m']),
  setting('Deployment', [...APP, 'readinessProbe'], ['/one', '/two'].map(probe)),
  setting(
    'Deployment',
    [...POD, 'tolerations'],
    TEXTS.map((key) => [{ key, operator: 'Exists' }]),
  ),
  setting('Deployment', [...POD, 'nodeSelector', 'pool'], TEXTS, { inAtomicMap: true }),
  setting('Deployment', ['spec', 'minReadySeconds'], [5, 15]),
  setting('Deployment', ['spec', 'revisionHistoryLimit'], [3, 5], { hasDefault: true }),
  setting('Deployment', ['spec', 'paused'], [true, true], { guarded: true }),
  setting('Deployment', [...APP, 'securityContext', 'runAsUser'], [1000, 2000], { guarded: true }),
  setting('Service', ['spec', 'ports', { port: 9090, protocol: 'TCP' }], port(9090)),
  setting('Service', ['metadata', 'labels', 'tier']),
  ...['x', 'y', 'z'].map((key) => setting('ConfigMap', ['data', key])),
  setting('ConfigMap', ['data', 'needed'], TEXTS, { guarded: true }),
  setting('Secret', ['data', 'password'], TEXTS.map(btoa), { guarded: true }),
  setting('Secret', ['metadata', 'labels', 'tier']),
  setting('Gadget', ['spec', 'colour']),
  setting('Gadget', ['spec', 'size'], [2, 3], { hasDefault: true }),
  setting('Gadget', ['spec', 'options', 'x']),
  setting('Gadget', ['spec', 'zones'], [['a'], ['a', 'b']]),
];

/** The path as reports write it. */
function nameOf(path) {
  const keysOf = (item) => Object.entries(item).map(([key, value]) => `${key}=${JSON.stringify(value)}`);
  return path.map((step) => (typeof step === 'string' ? `.${step}` : `[${keysOf(step).join(',')}]`)).join('');
}

const isItem = (keys) => (item) => Object.entries(keys).every(([key, value]) => item[key] === value);
const childOf = (value, step) => (typeof step === 'string' ? value?.[step] : value?.find(isItem(step)));

export const valueOf = (object, { path }) => path.reduce(childOf, object);

/** A copy with the value at the path, or without one there. A map that this leaves empty goes too. */
export function withValue(parent, [step, ...rest], value) {
  const child = rest.length > 0 ? withValue(childOf(parent, step), rest, value) : value;
  if (typeof step !== 'string') {
    const at = (parent ?? []).findIndex(isItem(step));
    return (parent ?? []).toSpliced(at < 0 ? Infinity : at, 1, ...(child === undefined ? [] : [child]));
  }
  const entries = Object.entries({ ...parent, [step]: child }).filter(([, each]) => each !== undefined);
  return entries.length > 0 ? Object.fromEntries(entries) : undefined;
}

/** `declared` maps settings to values. */
export function manifestsOf(declared) {
  return Object.entries(BASES).map(([kind, base]) =>
    [...declared]
      .filter(([each]) => each.kind === kind)
      .reduce((manifest, [{ path }, value]) => withValue(manifest, path, value), { kind, ...base }),
  );
}
