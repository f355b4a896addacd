import { describe, expect, test } from 'vitest';
import { exemptionsFrom } from '../../src/deployers/apps/ignore-rules.js';
import { applicationApp } from '../../src/deployers/argocd/application.js';
import { deployingTo } from '../../src/deployers/argocd/destination.js';
import { settingsRules } from '../../src/deployers/argocd/ignore.js';
import { withLiveValues } from '../../src/deployers/apps/live-values.js';
import { application, IN_CLUSTER } from './manifests.js';

const SERVER_SIDE = 'ServerSideApply=true';
const web = (metadata = {}) => ({
  apiVersion: 'apps/v1',
  kind: 'Deployment',
  metadata: { namespace: 'shop', name: 'web', ...metadata },
});
const appWith = (spec, status = {}) =>
  applicationApp(application('argocd', 'shop', [], spec, status), { rules: [] });

test.each([
  [undefined, 'at its next manual sync'],
  [{ enabled: false, selfHeal: true }, 'at its next manual sync'],
  [{}, 'at its next commit or manual sync (self-heal is off)'],
  [{ selfHeal: true }, 'in about 3m, by self-heal'],
])('automated %j prunes %s', (automated, prune) => {
  const app = appWith({ syncPolicy: { automated, syncOptions: [SERVER_SIDE] } });
  expect(app.report(web())).toMatchObject({ prune, reconcile: 'argocd app sync shop' });
});

test("an Application outside Argo CD's namespace is synced by its full name", () => {
  const app = appWith({}, { controllerNamespace: 'gitops' });
  expect(app.report(web()).reconcile).toBe('argocd app sync argocd/shop');
});

const applied = { managedFields: [{ manager: 'argocd-controller', operation: 'Apply' }] };
const annotated = { annotations: { 'argocd.argoproj.io/sync-options': `Prune=false, ${SERVER_SIDE}` } };

test.each([
  ['the policy', [SERVER_SIDE], [], {}, undefined],
  ['the object', [], [], annotated, undefined],
  ['the last sync', [], [SERVER_SIDE], {}, undefined],
  ['an entry, with no sync on record', [], undefined, applied, undefined],
  ['an entry older than the last sync', [], [], applied, `Add ${SERVER_SIDE}`],
  ['nothing', [], undefined, {}, `Add ${SERVER_SIDE}`],
  ['a policy that replaces', [SERVER_SIDE, 'Replace=true'], undefined, applied, 'Remove Replace=true'],
])('server-side apply according to %s', (_, syncOptions, lastSync, metadata, advice) => {
  const status = lastSync && { operationState: { operation: { sync: { syncOptions: lastSync } } } };
  const { skip } = appWith({ syncPolicy: { syncOptions } }, status).exemptions(web(metadata));
  expect(skip).toEqual(advice && { reason: 'client-side', hint: expect.stringContaining(advice) });
});

test.each([
  [{ group: 'apps', kind: 'Deployment', name: 'web', namespace: 'shop' }, true],
  [{ group: '*', kind: '*' }, true],
  [{ group: 'app?', kind: '{Deployment,Job}' }, true],
  [{ kind: 'Deployment' }, false],
  [{ group: 'apps', kind: 'Deployment', name: 'w*' }, false],
  [{ group: 'apps', kind: 'Deployment', namespace: 'other' }, false],
])('ignoreDifferences for %j selects the Deployment: %s', (scope, selected) => {
  const ignoreDifferences = [{ ...scope, managedFieldsManagers: ['helm'] }];
  expect(appWith({ ignoreDifferences }).exemptions(web()).managers).toEqual(selected ? ['helm'] : []);
});

describe('argocd-cm', () => {
  const key = (suffix) => `resource.customizations.ignoreDifferences.${suffix}`;
  const managers = (name) => `managedFieldsManagers: [${name}]`;

  test('is read in both notations', async () => {
    const rules = await settingsRules({
      [key('all')]: managers('all'),
      [key('apps_Deployment')]: managers('split'),
      [key('Service')]: managers('core'),
      [key('batch_Job')]: '',
      'resource.customizations.ignoreResourceUpdates.all': managers('unrelated'),
      'resource.customizations': JSON.stringify({
        'apps/*': { ignoreDifferences: managers('legacy') },
        Service: { 'health.lua': 'return {}' },
      }),
    });
    expect(exemptionsFrom(rules, web())).toEqual({ managers: ['all', 'split', 'legacy'], paths: [] });
    const service = { ...web(), apiVersion: 'v1', kind: 'Service' };
    expect(exemptionsFrom(rules, service)).toEqual({ managers: ['all', 'core'], paths: [] });
  });

  test('opts out the kinds whose settings cannot be parsed', async () => {
    const rules = await settingsRules({ [key('apps_Deployment')]: 'jsonPointers: [' });
    expect(exemptionsFrom(rules, web()).skip.hint).toContain('apps_Deployment of argocd-cm');
    expect(exemptionsFrom(rules, { ...web(), kind: 'DaemonSet' }).skip).toBeUndefined();
  });
});

describe('destinations', () => {
  const url = 'https://prod.example.com';
  const registry = new Map([
    ['prod', url],
    ['staging', 'https://staging.example.com'],
    ['self', IN_CLUSTER],
  ]);
  const applications = Object.entries({
    url: { server: 'https://PROD.example.com:443/' },
    subpath: { server: `${url}/k8s/clusters/other` },
    prod: { name: 'prod' },
    staging: { name: 'staging' },
    self: { name: 'self' },
    inCluster: { name: 'in-cluster' },
    service: { server: IN_CLUSTER },
  }).map(([name, destination]) => application('argocd', name, [], { destination }));
  const tunnel = 'https://127.0.0.1:6443';

  test.each([
    ['Argo CD itself', tunnel, 'staging', true, registry, ['self', 'inCluster', 'service']],
    ['a URL, whatever its context is called', url, 'staging', false, registry, ['url', 'prod']],
    ['another URL, by its context', tunnel, 'prod', false, registry, ['url', 'prod']],
    ['its context, with no registry', tunnel, 'prod', false, new Map(), ['prod']],
    ['its URL and its context, with no registry', url, 'prod', false, new Map(), ['url', 'prod']],
    ['nothing in common', tunnel, 'other', false, registry, []],
    ["the hub's name for itself", tunnel, 'self', false, registry, []],
  ])('of a cluster known as %s', (_, server, context, isLocal, clusters, names) => {
    const found = deployingTo({ server, context }, isLocal, clusters, applications);
    expect(found.map(({ metadata }) => metadata.name)).toEqual(names);
  });
});

test('the tracking label has the key that argocd-cm names', () => {
  const app = applicationApp(application('argocd', 'shop', []), {
    rules: [],
    trackingLabel: 'example.com/app',
  });
  const labels = { 'example.com/app': 'shop', 'app.kubernetes.io/instance': 'shop' };
  expect(app.adds(web({ labels }))).toEqual({ labels: { 'example.com/app': 'shop' } });
});

describe('RespectIgnoreDifferences', () => {
  const withSpec = (replicas, image, metadata?) => ({
    ...web(metadata),
    spec: { replicas, containers: [{ name: 'web', image }] },
  });
  const scaler = { manager: 'scaler', operation: 'Update', fieldsV1: { 'f:spec': { 'f:replicas': {} } } };
  const [manifest, live] = [withSpec(1, 'git'), withSpec(5, 'live', { managedFields: [scaler] })];
  const ignoring = (rule, syncOptions = ['RespectIgnoreDifferences=true']) =>
    appWith({
      syncPolicy: { syncOptions },
      ignoreDifferences: [{ group: 'apps', kind: 'Deployment', ...rule }],
    });

  test.each([
    [{ jsonPointers: ['/spec/replicas'] }, withSpec(5, 'git')],
    [{ managedFieldsManagers: ['scaler'] }, withSpec(5, 'git')],
    [{ jqPathExpressions: ['.spec.containers[] | select(.name == "web") | .image'] }, withSpec(1, 'live')],
    [{ jqPathExpressions: ['.spec.containers[] | select(.name | startswith("x")) | .image'] }, manifest],
    [{ name: 'other', jsonPointers: ['/spec/replicas'] }, manifest],
  ])('sends the live values of %j', (rule, sent) => {
    expect(withLiveValues(manifest, live, ignoring(rule).keepsLive(live))).toEqual(sent);
  });

  test('is off by default', () => {
    expect(ignoring({ jsonPointers: ['/spec/replicas'] }, []).keepsLive(live)).toBeUndefined();
  });
});
