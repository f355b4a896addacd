import { expect, test } from 'vitest';
import { kustomizationApp } from '../../src/deployers/flux/kustomization.js';
import { needsConsent } from '../../src/decide/index.js';
import { subjectOf } from '../../src/run/load/subject.js';
import { instructionsFor, subjectFor } from '../decide/subject.js';
import { helmMarks } from '../support/releases.js';
import { kustomization } from './manifests.js';

const LAST_APPLIED = 'kubectl.kubernetes.io/last-applied-configuration';
const KUBECTL = 'kubectl-client-side-apply';
const CREATED = '2020-01-01T00:00:00Z';

const keys = (names) => ({ 'f:data': Object.fromEntries([...names].map((name) => [`f:${name}`, {}])) });
const annotating = (key, fields) => ({ ...fields, 'f:metadata': { 'f:annotations': { [`f:${key}`]: {} } } });
const manifestOf = (names) => ({
  apiVersion: 'v1',
  kind: 'ConfigMap',
  metadata: { namespace: 'shop', name: 'web' },
  data: Object.fromEntries([...names].map((name) => [name, '1'])),
});

/** `words` are a manager, an operation and a year. A year of `-` is an entry with no time. */
function entry(words, fieldsV1) {
  const [manager, operation = 'Update', year = '2020'] = words.split(' ');
  const time = year === '-' ? undefined : `${year}-01-01T00:00:00Z`;
  return { manager, operation, apiVersion: 'v1', time, fieldsV1 };
}
const applying = (words, names) => entry(words, annotating(LAST_APPLIED, keys(names)));
const releasing = (words) => entry(words, annotating('meta.helm.sh/release-name', keys('ab')));

function configMap(managedFields, metadata = {}) {
  const annotations = { [LAST_APPLIED]: JSON.stringify(manifestOf('ab')), ...metadata.annotations };
  const all = { namespace: 'shop', name: 'web', creationTimestamp: CREATED, managedFields, ...metadata };
  return { apiVersion: 'v1', kind: 'ConfigMap', metadata: { ...all, annotations } };
}

function found(live, options?) {
  const { manager, skip, clientSide } = subjectFor(live, options).deployer;
  return manager === undefined ? skip.reason : `${manager}${clientSide ? ' client-side' : ''}`;
}

const appsWhere = ({ app, isInRelease = false }) => ({
  about: () => ({ app, warnings: [] }),
  appOf: () => app,
  appsListing: () => (app ? [app] : []),
  deployersListing: () => (app ? ['kustomize-controller'] : []),
  releases: { lists: () => isInRelease, get: () => undefined },
});
const FLUX_APP = kustomizationApp(kustomization('flux', 'apps', []), '');
const HELM = { annotations: helmMarks('shop', 'web').annotations };

test.each([
  ['the only applier', [entry('Terraform Apply', keys('ab'))], 'Terraform'],
  ['the owner of last-applied', [applying(KUBECTL, 'ab')], `${KUBECTL} client-side`],
  ['kubectl, after create --save-config', [applying('kubectl-create', 'ab')], `${KUBECTL} client-side`],
  ['a program that embeds kubectl', [applying('spinnaker', 'ab')], 'spinnaker client-side'],
  ['the later applier', [entry('old Apply', keys('ab')), entry('new Apply 2021', keys('ab'))], 'new'],
  ['not a later patch', [entry('ci Apply', keys('abc')), entry('script Apply 2021', keys('d'))], 'ci'],
  [
    'one that came after the creator',
    [entry('old Apply', keys('ab')), entry('new Apply -', keys('ab'))],
    'new',
  ],
  ['unclear in one second', [entry('one Apply', keys('ab')), entry('two Apply', keys('ab'))], 'ambiguous'],
  ['the server-side one of a tie', [applying(KUBECTL, 'ab'), entry('ci Apply', keys('ab'))], 'ci'],
  [
    'a later client-side apply',
    [entry('ci Apply', keys('ab')), applying(`${KUBECTL} Update 2021`, 'a')],
    `${KUBECTL} client-side`,
  ],
  ['not a patch', [entry('HashiCorp', keys('abc')), entry('Terraform Apply', keys('d'))], 'unmanaged'],
  ['not a person', [applying('kubectl-edit', 'ab')], 'unmanaged'],
  ['not a restore', [applying('velero-server', 'ab')], 'unmanaged'],
  ['not a controller', [entry('cert-manager-certificates-issuing Apply', keys('ab'))], 'unmanaged'],
  ["not the server's stand-in", [applying('before-first-apply', 'ab')], 'unmanaged'],
])('the deployer is %s', (_, entries, expected) => {
  expect(found(configMap(entries))).toBe(expected);
});

test('an object with no deployer has its managers named', () => {
  const live = configMap([entry('HashiCorp', keys('ab')), entry('k9s', keys('c'))]);
  expect(subjectFor(live).deployer.skip.hint).toContain('(HashiCorp, k9s)');
});

test('annotations count for nothing on an object that a controller owns, and an Apply entry still does', () => {
  const controlled = { ...HELM, ownerReferences: [{ kind: 'Cluster', name: 'db', controller: true }] };
  expect(found(configMap([applying('operator', 'ab')], controlled))).toBe('unmanaged');
  expect(found(configMap([releasing('operator')], controlled))).toBe('unmanaged');
  expect(found(configMap([entry('operator Apply', keys('ab'))], controlled))).toBe('operator');
});

test('a manifest points to the applier that owns most of it', () => {
  const live = configMap([entry('old Apply', keys('abc')), entry('new Apply 2021', keys('cde'))]);
  expect([found(live), found(live, { next: manifestOf('abc') })]).toEqual(['new', 'old']);
});

test('given its manifest, an applier stays the deployer although hand edits have overwritten most of it', () => {
  const live = configMap([entry('ci Apply', keys('a')), entry('kubectl-edit', keys('bc'))]);
  expect([found(live), found(live, { next: manifestOf('abc') })]).toEqual(['unmanaged', 'ci']);
});

test("a workload's entry needs a selector and an image, which a hand edit may have overwritten", () => {
  const spec = (selector, container) => ({
    'f:spec': {
      ...(selector && { 'f:selector': {} }),
      'f:template': { 'f:spec': { 'f:containers': { 'k:{"name":"web"}': container } } },
    },
  });
  const [image, name] = [{ 'f:image': {} }, { 'f:name': {} }];
  const foundIn = (...entries) => found({ ...configMap(entries), apiVersion: 'apps/v1', kind: 'Deployment' });
  const created = entry('kubectl-create', spec(true, image));
  expect(foundIn(created, entry('ci Apply', spec(true, image)))).toBe('ci');
  expect(foundIn(created, entry('ci Apply', spec(false, image)))).toBe('unmanaged');
  expect(foundIn(created, entry('ci Apply', spec(true, name)))).toBe('unmanaged');
  expect(foundIn(entry('ci Apply', spec(true, name)), entry('kubectl-set', spec(false, image)))).toBe('ci');
});

test('Helm counts under any name, and its release outranks a later applier', () => {
  const provider = 'terraform-provider-helm_v2.17.0_x5';
  const entries = [releasing(provider), entry('terraform-provider-helm_v2.9.0_x5', keys('c'))];
  expect(subjectFor(configMap(entries, HELM)).deployer).toMatchObject({
    manager: provider,
    names: expect.arrayContaining(['terraform-provider-helm_v2.9.0_x5']),
    inferred: true,
  });
  const applied = configMap([releasing('operator'), entry('ci Apply 2021', keys('ab'))], HELM);
  expect(found(applied)).toBe('ci');
  const apps = appsWhere({ isInRelease: true });
  expect(found(applied, { apps })).toBe('operator client-side');
  expect(found(configMap([releasing('kubectl-annotate')], HELM), { apps })).toBe('helm client-side');
});

test('an app that lists an object deploys it. That is enough for fix, and not for migrate', () => {
  const live = configMap([applying(KUBECTL, 'ab')]);
  const under = (policy) => subjectFor(live, { apps: appsWhere({ app: FLUX_APP }), policy });
  expect(under({}).deployer.manager).toBe('kustomize-controller');
  expect([needsConsent(under({})), needsConsent(under({ fix: true }))]).toEqual([true, false]);
});

test.each([
  [KUBECTL, { unblock: true }, `${KUBECTL} client-side`],
  ['kubectl', { now: true }, 'kubectl'],
  ['ci', { now: true }, 'ci client-side'],
  ['ci', {}, 'ci'],
  ['ci', { unblock: true }, 'ci'],
])('--to %s with %j means %s', (to, policy, expected) => {
  const live = configMap([applying('ci', 'ab')]);
  expect(found(live, { policy: { to, ...policy }, next: manifestOf('ab') })).toBe(expected);
});

test.each([
  ['Terraform', {}, true],
  ['fleetagent', {}, true],
  ['ci', {}, true],
  ['ci', { forceConflicts: true }, false],
  ['ci', { config: { managers: { forced: ['c*'] } } }, false],
  ['kro.run/applyset', {}, false],
  ['argocd-controller', {}, false],
])('the apply of %s with %j is unforced: %s', (manager, policy, unforced) => {
  const live = configMap([entry(`${manager} Apply`, keys('ab'))]);
  expect(subjectFor(live, { policy }).deployer.unforced).toBe(unforced);
});

test.each([
  ['an app lists the object', 'abc', { app: FLUX_APP }, 'Kustomization flux/apps lists it'],
  ['a release lists it', 'abc', { isInRelease: true }, 'The Helm release'],
  ['the manifest is a patch', 'a', {}, 'only a patch'],
  ['nobody else lists it', 'abc', {}, undefined],
])('where %s, a deploy command applies beside the deployer', (_, names, listing, hint) => {
  const { deployer } = subjectOf(
    configMap([entry('helm', keys('abc'))], HELM),
    {
      ...instructionsFor(),
      source: { find: () => manifestOf(names) },
      stated: { manager: 'ci', serverSide: true, byCommand: true },
    },
    { whole: false, apps: appsWhere(listing) },
  );
  expect([deployer.manager, deployer.appliesBeside?.hint]).toEqual([
    'ci',
    hint && expect.stringContaining(hint),
  ]);
});
