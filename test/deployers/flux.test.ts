import { expect, test } from 'vitest';
import { keysOf } from '../../src/deployers/apps/membership.js';
import { helmReleaseApp } from '../../src/deployers/flux/helm-release.js';
import { kustomizationApp } from '../../src/deployers/flux/kustomization.js';
import { fluxSelector } from '../../src/deployers/flux/selector.js';
import { helmRelease, kustomization } from './manifests.js';

const web = (metadata = {}) => ({
  apiVersion: 'apps/v1',
  kind: 'Deployment',
  metadata: { namespace: 'shop', name: 'web', ...metadata },
});
const ksApp = (spec, context = '') => kustomizationApp(kustomization('flux', 'apps', [], spec), context);
const hrApp = (spec) => helmReleaseApp(helmRelease('flux', 'web', [], spec), '');
const lists = (app, object) => keysOf(object).some((key) => app.members.includes(key));

test('an inventory id has empty segments for cluster scope and the core group, and __ for a colon', () => {
  const role = {
    apiVersion: 'rbac.authorization.k8s.io/v1',
    kind: 'ClusterRole',
    metadata: { name: 'a:b_c' },
  };
  expect(keysOf(role)).toEqual(['_a__b_c_rbac.authorization.k8s.io_ClusterRole']);
  expect(keysOf({ ...web(), apiVersion: 'v1', kind: 'Service' })).toEqual(['shop_web__Service']);
});

test.each([
  [{ interval: '1h0m0s' }, 'within 1h', 'reconcile'],
  [{ interval: '1h30m0s' }, 'within 1h30m', 'reconcile'],
  [{ interval: '1m30s' }, 'within 1m30s', 'reconcile'],
  [{ interval: 5 }, 'at its next interval', 'reconcile'],
  [{ suspend: true }, 'once it is resumed (it is suspended)', 'resume'],
])('a Kustomization with %j prunes %s', (spec, prune, verb) => {
  const reconcile = `flux ${verb} kustomization apps -n flux --context 'my prod'`;
  expect(ksApp(spec, 'my prod').report(web())).toMatchObject({ prune, reconcile });
});

test('a failing Kustomization promises no time', () => {
  const status = { conditions: [{ type: 'Ready', status: 'False' }] };
  const app = kustomizationApp({ ...kustomization('flux', 'apps', []), status }, '');
  expect(app.report(web()).prune).toContain('not Ready');
});

test.each([
  [undefined, true],
  [{ group: 'apps', kind: 'Deployment|StatefulSet', name: 'w.*', namespace: 'shop' }, true],
  [{ kind: 'Deploy' }, false],
  [{ group: 'batch' }, false],
  [{ namespace: 'other' }, false],
  [{ labelSelector: 'tier in (back, front), team==a,!gone,team' }, true],
  [{ labelSelector: 'team=a,tier notin (front)' }, false],
  [{ labelSelector: 'team!=a' }, false],
  [{ labelSelector: 'absent!=a' }, true],
  [{ annotationSelector: 'team' }, false],
  // Not understood, so selected.
  [{ name: '(?i)WEB' }, true],
  [{ name: '[[:alpha:]]+' }, true],
  [{ name: '(a+)+b' }, true],
  [{ labelSelector: 'not a selector' }, true],
])('the target %j selects the Deployment: %s', (target, selected) => {
  expect(fluxSelector(target)(web({ labels: { tier: 'front', team: 'a' } }))).toBe(selected);
});

test('an ignore rule on the root opts the object out', () => {
  expect(ksApp({ ignore: [{ paths: [''] }] }).exemptions(web()).skip).toEqual({
    reason: 'opted-out',
    hint: expect.stringContaining('spec.ignore of Kustomization flux/apps'),
  });
});

test.each([
  ['enabled', [[{ name: 'spec' }]], 'within 10m; labels and annotations at its next upgrade'],
  ['warn', [[{ name: 'spec' }]], 'at its next upgrade'],
  ['disabled', [], 'at its next upgrade'],
  [undefined, [], 'at its next upgrade'],
])('drift detection %s', (mode, paths, prune) => {
  const app = hrApp({ driftDetection: { mode, ignore: [{ paths: ['/spec'] }] } });
  const excused = web({ annotations: { 'helm.toolkit.fluxcd.io/driftDetection': 'disabled' } });
  expect(app.exemptions(web()).paths).toEqual(paths);
  expect(app.report(web()).prune).toBe(prune);
  expect(app.report(excused).prune).toBe('at its next upgrade');
});

test('a suspended HelmRelease is resumed, then forced', () => {
  expect(hrApp({ suspend: true }).report(web()).reconcile).toBe(
    'flux resume helmrelease web -n flux && flux reconcile helmrelease web -n flux --force',
  );
});

test('a HelmRelease that upgrades client-side is told what to turn on', () => {
  expect(hrApp({ upgrade: { serverSideApply: 'disabled' } }).exemptions(web()).skip).toEqual({
    reason: 'client-side',
    hint: expect.stringContaining('spec.upgrade.serverSideApply: enabled'),
  });
});

test("without an inventory, an object needs both the HelmRelease's labels and its release's annotation", () => {
  const labels = { 'helm.toolkit.fluxcd.io/name': 'web', 'helm.toolkit.fluxcd.io/namespace': 'flux' };
  const of = (release) => web({ labels, annotations: { 'meta.helm.sh/release-name': release } });
  expect(lists(hrApp({}), of('web'))).toBe(true);
  expect(lists(hrApp({ targetNamespace: 'shop' }), of('shop-web'))).toBe(true);
  expect(lists(hrApp({ targetNamespace: 'shop', releaseName: 'own' }), of('own'))).toBe(true);
  expect(lists(hrApp({}), of('other'))).toBe(false);
  expect(lists(hrApp({}), web({ labels }))).toBe(false);
  expect(lists(helmReleaseApp(helmRelease('flux', 'web', [web({ name: 'db' })]), ''), of('web'))).toBe(false);
});
