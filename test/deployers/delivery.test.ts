import { expect, test } from 'vitest';
import { keysOf } from '../../src/deployers/apps/membership.js';
import { applicationApp } from '../../src/deployers/argocd/application.js';
import { helmReleaseApp } from '../../src/deployers/flux/helm-release.js';
import { kustomizationApp } from '../../src/deployers/flux/kustomization.js';
import { planObject, whyNeedsSource, whySkipped } from '../../src/decide/index.js';
import { describeResult } from '../../src/report/describe.js';
import { resultOf } from '../../src/run/result.js';
import { subjectFor } from '../decide/subject.js';
import { ARGO, FLUX } from '../support/objects.js';
import { helmMarks } from '../support/releases.js';
import { application, helmRelease, kustomization } from './manifests.js';

const LAST_APPLIED = 'kubectl.kubernetes.io/last-applied-configuration';
const [SERVER_SIDE, OPTIONS, INSTANCE] = [
  'ServerSideApply=true',
  'argocd.argoproj.io/sync-options',
  'app.kubernetes.io/instance',
];
const DATA = { 'f:data': { 'f:a': {} } };
const owning = (map, key) => ({ 'f:metadata': { [`f:${map}`]: { [`f:${key}`]: {} } } });

/** `words` are a manager, and perhaps an operation and a year. */
function entry(words, fieldsV1 = DATA) {
  const [manager, operation = 'Update', year = '2020'] = words.split(' ');
  return { manager, operation, apiVersion: 'v1', time: `${year}-01-01T00:00:00Z`, fieldsV1 };
}
const web = (entries = [], metadata = {}, kind = 'ConfigMap') => ({
  apiVersion: 'v1',
  kind,
  metadata: {
    namespace: 'shop',
    name: 'web',
    managedFields: entries.map((each) => (each.manager ? each : entry(each))),
    ...metadata,
  },
});
const listedBy = (app, more = {}) => ({
  apps: { about: () => ({ app, warnings: [], ...more }), appOf: () => app },
});
const argoApp = (spec = {}, status = {}, site?) =>
  applicationApp(application('argocd', 'shop', [web()], spec, status), { rules: [] }, site);
const doubtOf = (subject) =>
  whyNeedsSource(subject, planObject(subject))
    ?.replace(/.*apply failed.*/, 'failing')
    .replace(/.*(overwritten).*/, '$1');
const reportOf = (subject) => describeResult(resultOf(subject, planObject(subject)));

const HELM = helmMarks('shop', 'shop').annotations;
const TRACKED = { 'argocd.argoproj.io/tracking-id': 'shop:/ConfigMap:shop/web' };
const COPIED = { 'argocd.argoproj.io/tracking-id': 'shop:apps/Deployment:shop/web' };

test.each([
  [['helm Update 2020', `${ARGO} Update 2021`], { ...HELM, ...TRACKED }, ARGO],
  [['helm Apply 2021', `${ARGO} Update 2020`], { ...HELM, ...TRACKED }, 'helm'],
  [['helm Apply 2020', `${ARGO} Update 2021`], { ...HELM, ...COPIED }, 'ambiguous'],
  [['helm', ARGO], HELM, 'helm'],
  [['helm', ARGO], { ...HELM, ...TRACKED }, 'ambiguous'],
  [['helm', ARGO], {}, 'ambiguous'],
  [['helm Update 2021', `${FLUX} Apply 2020`], HELM, FLUX],
])('the deployer of %j with %j is %s', (entries, annotations, expected) => {
  const { manager, skip } = subjectFor(web(entries, { annotations })).deployer;
  expect(manager ?? skip.reason).toBe(expected);
});

test.each([
  [[entry(ARGO, owning('annotations', LAST_APPLIED))], 'last-applied'],
  [[entry(`${ARGO} Update 2021`, owning('annotations', LAST_APPLIED)), `${ARGO} Apply`], 'last-applied'],
  [[entry(ARGO, owning('annotations', LAST_APPLIED)), `${ARGO} Apply 2021`], 'ownership'],
  [[entry('kubectl-client-side-apply', owning('annotations', LAST_APPLIED)), ARGO], 'ownership'],
])("last-applied is Argo CD's word only while it owns it and has not applied since: %#", (entries, basis) => {
  expect(subjectFor(web(entries, { annotations: { [LAST_APPLIED]: JSON.stringify(web()) } })).basis).toBe(
    basis,
  );
});

test("Argo CD's options on an object bind only Argo CD, and Replace counts on the live object too", () => {
  const replace = { annotations: { [OPTIONS]: 'Replace=true' } };
  const skipOf = (live, next?) => subjectFor(live, { next }).deployer.clientSide?.reason;
  expect(skipOf(web([`${FLUX} Apply`], replace))).toBeUndefined();
  expect(skipOf(web([`${ARGO} Apply`]), web([], replace))).toBe('client-side');
  expect(skipOf(web([`${ARGO} Apply`], replace), web())).toBe('client-side');
  const notServerSide = { annotations: { [OPTIONS]: 'ServerSideApply=false' } };
  expect(skipOf(web([`${ARGO} Apply`], notServerSide), web())).toBeUndefined();
  const noMigration = { annotations: { [OPTIONS]: 'ClientSideApplyMigration=false' } };
  expect(
    subjectFor(web([`${ARGO} Apply`], noMigration), listedBy(argoApp())).deployer.ignoredManagers,
  ).toEqual([]);
});

test.each([
  ['the tracking label', ARGO, argoApp(), INSTANCE, true],
  ['the tracking label, with no Application', ARGO, undefined, INSTANCE, true],
  [
    'a label of commonMetadata',
    FLUX,
    kustomizationApp(kustomization('flux', 'apps', [], { commonMetadata: { labels: { team: 'shop' } } }), ''),
    'team',
    true,
  ],
  ['any other shared label', ARGO, argoApp(), 'team', false],
])('%s stays although the source lacks it', (_, target, app, key, stays) => {
  const entries = [`${target} Apply`, 'helm'].map((words) => entry(words, owning('labels', key)));
  const { next } = subjectFor(web(entries, { labels: { [key]: 'shop' } }), { next: web(), ...listedBy(app) });
  expect(next.metadata.labels).toEqual(stays ? { [key]: 'shop' } : undefined);
});

test.each([
  [
    'a Helm hook',
    web(['helm Apply', 'kubectl-create'], { annotations: { 'helm.sh/hook': 'pre-install' } }),
    undefined,
  ],
  ['a CRD from crds/', web(['helm Apply', 'kubectl-create'], {}, 'CustomResourceDefinition'), undefined],
  ['an Argo CD hook', web([`${ARGO} Apply`, 'helm']), { hook: true }],
  ...['argocd.argoproj.io/hook', 'helm.sh/hook'].map((key) => [
    `an object marked ${key}, whose Application is elsewhere`,
    web([`${ARGO} Apply`, 'helm'], { annotations: { [key]: 'PreSync' } }),
    undefined,
  ]),
  ['an object that awaits pruning', web([`${ARGO} Apply`, 'helm']), { requiresPruning: true }],
])('no prune is promised for %s', (_, live, flags) => {
  const app =
    flags && argoApp({}, { resources: [{ kind: 'ConfigMap', namespace: 'shop', name: 'web', ...flags }] });
  const report = reportOf(subjectFor(live, listedBy(app)));
  expect([report.status, report.app?.prune]).toEqual([
    'skipped',
    flags && expect.stringContaining('nothing'),
  ]);
  const withSource = reportOf(subjectFor(live, { ...listedBy(app), next: web() }));
  expect(withSource.hint === report.hint).toBe(!flags?.requiresPruning);
});

test('self-heal is not promised after a failed sync, or under any skip-reconcile', () => {
  const spec = { syncPolicy: { automated: { selfHeal: true }, syncOptions: [SERVER_SIDE] } };
  const marked = application('argocd', 'shop', [], spec);
  marked.metadata.annotations = { 'argocd.argoproj.io/skip-reconcile': 'T' };
  const apps = [
    argoApp(spec, { operationState: { phase: 'Failed' } }),
    argoApp(spec, {}, { isPaused: true }),
    applicationApp(marked, { rules: [] }),
  ];
  expect([argoApp(spec), ...apps].map((app) => app.report(web()).prune.includes('by self-heal'))).toEqual([
    true,
    false,
    false,
    false,
  ]);
});

test("a one-off server-side sync keeps the Application's own options", () => {
  const { reconcile } = argoApp({ syncPolicy: { syncOptions: ['RespectIgnoreDifferences=true'] } }).report(
    web(),
  );
  expect(reconcile).toContain(`"syncOptions":["RespectIgnoreDifferences=true","${SERVER_SIDE}"]`);
});

test.each([
  ['Service "web" is invalid', 'Service "web" is invalid'],
  ['Secret "db" is invalid: hunter2', 'withheld'],
  ['error when applying patch: {"env":"hunter2"} to: web', 'patch omitted'],
  ['patch: Invalid value: "map[env:[map[value:hunter2]]]": cannot restore', 'patch omitted'],
  [
    'Invalid value: core.PodTemplateSpec{Env:[]core.EnvVar{Value:"hunter2"}}: field is immutable',
    'immutable',
  ],
])('a failed sync that says %s is quoted safely', (message, shown) => {
  const { failure } = argoApp({}, { operationState: { phase: 'Failed', message } });
  expect(failure).toMatchObject({
    message: expect.stringContaining(shown),
    check: 'argocd app manifests shop | fieldmend check -',
  });
  expect(failure.message).not.toContain('hunter2');
});

test.each([
  ['ReconciliationFailed', 'failing'],
  ['HealthCheckFailed', undefined],
])('a Kustomization that is not Ready for %s casts the doubt %s on ownership', (reason, doubt) => {
  const status = { conditions: [{ type: 'Ready', status: 'False', reason }] };
  const app = listedBy(kustomizationApp({ ...kustomization('flux', 'apps', []), status }, ''));
  expect(doubtOf(subjectFor(web([`${FLUX} Apply`]), app))).toBe(doubt);
  expect(doubtOf(subjectFor(web([`${FLUX} Apply`]), { ...app, next: web() }))).toBeUndefined();
});

test.each([
  ['2020', undefined, undefined],
  ['2021', undefined, 'overwritten'],
  ['2021', '2020', 'overwritten'],
  ['2021', '2022', undefined],
])(
  'under --now, a stale write in %s with the app in sync in %s casts the doubt %s',
  (year, synced, doubt) => {
    const app = argoApp(
      {},
      synced && { sync: { status: 'Synced' }, reconciledAt: `${synced}-06-01T00:00:00Z` },
    );
    const live = web([`${ARGO} Apply`, `kubectl-client-side-apply Update ${year}`]);
    expect(doubtOf(subjectFor(live, { policy: { now: true }, ...listedBy(app) }))).toBe(doubt);
  },
);

test('--now skips an object whose opt-outs could not be read', () => {
  const known = listedBy(undefined, { unreadable: true });
  expect(subjectFor(web([`${FLUX} Apply`]), known).deployer.skip).toBeUndefined();
  expect(whySkipped(subjectFor(web([`${FLUX} Apply`]), { ...known, policy: { now: true } })).reason).toBe(
    'unchecked',
  );
});

test.each([
  [{ prune: true }, true],
  [{ prune: false, deletionPolicy: 'WaitForTermination' }, true],
  [{ prune: false }, false],
])('leaving a Kustomization with %j needs deletionPolicy: Orphan: %s', (spec, needs) => {
  expect(
    kustomizationApp(kustomization('flux', 'apps', [], spec), '').threat.includes('deletionPolicy: Orphan'),
  ).toBe(needs);
});

test("a HelmRelease's record is in its storage namespace, and adopting a release brings no warning about it", () => {
  const status = { storageNamespace: 'records', history: [{ name: 'old' }] };
  expect(
    helmReleaseApp({ ...helmRelease('flux', 'web', [], { targetNamespace: 'shop' }), status }, '').release,
  ).toEqual({ namespace: 'records', name: 'old' });
  const warningsUnder = (target) => reportOf(subjectFor(web([`${target} Apply`, 'helm']))).warnings;
  expect([warningsUnder('helm-controller'), warningsUnder(FLUX)]).toEqual([
    undefined,
    [expect.stringContaining('helm uninstall')],
  ]);
});

test("argocd-server's writes are hand edits, except to Argo CD's own settings", () => {
  const staleIn = (name) =>
    planObject(subjectFor(web([`${ARGO} Apply`, 'argocd-server'], { name }, 'Secret'))).staleManagers;
  expect([staleIn('argocd-secret'), staleIn('db')]).toEqual([[], ['argocd-server']]);
});

test("an inventory id keeps a colon, except in an RBAC object's name", () => {
  expect(keysOf(web([], { name: 'a:b' }))).toEqual(['shop_a:b__ConfigMap']);
});
