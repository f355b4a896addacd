import { describe, expect, test } from 'vitest';
import { fieldPath, keyedItem } from '../../src/model/fieldset/path.js';
import { overrideAt } from '../../src/policy/overrides.js';
import { parseUnprotected } from '../../src/policy/policy.js';
import { whyHandsOff as handsOff } from '../../src/deployers/delivery/skips.js';
import { ownerOf, touchesIgnored } from '../../src/compare/index.js';
import { roleOf as roleInRun } from '../../src/decide/index.js';
import { DEFAULT_POLICY, subjectFor } from './subject.js';

const subjectWith = (live, managedFields, policy) =>
  subjectFor({ ...live, metadata: { ...live.metadata, managedFields } }, { policy });
const deployerOf = (live, managedFields, to?) => subjectWith(live, managedFields, { to }).deployer;
function roleOf(entry, live, to, from, fix = false) {
  const subject = subjectWith(live, [entry], { to, from, fix });
  return roleInRun(ownerOf(entry, subject), subject, false);
}
const entry = (words) => {
  const [manager, operation = 'Update', subresource] = words.split(' ');
  return { manager, operation, subresource, apiVersion: 'v1' };
};
const object = (metadata = {}, content = {}) => ({
  apiVersion: 'v1',
  kind: 'ConfigMap',
  metadata: { name: 'x', ...metadata },
  ...content,
});

describe('roles, with Flux as the target', () => {
  test.each([
    ['kustomize-controller Apply', [], 'deployer'],
    ['kustomize-controller Apply', ['*'], 'deployer'],
    ['kustomize-controller', [], 'former-deployer'],
    ['helm Apply', [], 'former-deployer'],
    ['kubectl-create', [], 'former-deployer'],
    ['kubectl-replace', [], 'hand-edit'],
    ['kubectl Update scale', ['kubectl'], 'active'],
    ['kubectl-edit', [], 'hand-edit'],
    ['kubectl-edit', ['kubectl-*'], 'former-deployer'],
    ['kubectl-kots', [], 'active'],
    ['argocd-controller Apply', [], 'active'],
    ['velero-server', ['velero-?erver'], 'former-deployer'],
    ['veleroXserver', ['velero.server'], 'active'],
    ['flux-client-side-apply', ['*-client-side-apply'], 'active'],
    ['flux-client-side-apply', ['flux-client-side-apply'], 'former-deployer'],
    ['fieldmend-kept', ['*'], 'kept'],
  ])('%s with --from %j is %s', (words, from, role) => {
    expect(roleOf(entry(words), object(), 'kustomize-controller', from)).toBe(role);
  });

  test.each([
    ['velero-server', 'active', 'hand-edit'],
    ['Headlamp', 'active', 'hand-edit'],
    ['kubectl Update scale', 'active', 'hand-edit'],
    ['kapp', 'active', 'former-deployer'],
    ['kube-controller-manager', 'active', 'active'],
    ['my-operator', 'active', 'active'],
  ])('%s is %s to migrate, and %s to fix', (words, toMigrate, toFix) => {
    const roleFor = (fix) => roleOf(entry(words), object(), 'kustomize-controller', [], fix);
    expect([roleFor(false), roleFor(true)]).toEqual([toMigrate, toFix]);
  });

  test("a controller's Update entry is live on its own kinds only", () => {
    const roleOn = (kind) =>
      roleOf(
        entry('argocd-controller'),
        { apiVersion: 'argoproj.io/v1alpha1', kind },
        'argocd-controller',
        [],
      );
    expect([roleOn('Application'), roleOn('Rollout')]).toEqual(['active', 'former-deployer']);
  });
});

describe('the target', () => {
  test.each([
    [['helm Apply'], undefined, 'helm', undefined],
    [['helm Apply', 'fleetagent Apply'], undefined, 'fleetagent', undefined],
    [['kustomize-controller Apply', 'argocd-controller Apply'], undefined, undefined, 'ambiguous'],
    [
      ['kustomize-controller Apply', 'argocd-controller Apply'],
      'argocd-controller',
      'argocd-controller',
      undefined,
    ],
    [['kustomize-controller Apply status'], undefined, undefined, 'unmanaged'],
    [['kubectl'], 'kustomize-controller', 'kustomize-controller', 'unmanaged'],
    [['pulumi Apply'], 'pulumi', 'pulumi', undefined],
    [['helm'], undefined, 'helm', 'client-side'],
    [[], undefined, undefined, 'untracked'],
  ])('of %j with --to %s is %s, skipped as %s', (names, to, target, reason) => {
    const deployer = deployerOf(object(), names.map(entry), to);
    expect([deployer.manager, deployer.skip?.reason]).toEqual([target, reason]);
  });

  test('Replace=true means client-side, whatever the entries say', () => {
    const replaced = object({
      annotations: { 'argocd.argoproj.io/sync-options': 'Prune=false, Replace=true' },
    });
    const problem = deployerOf(replaced, [entry('argocd-controller Apply')]).skip;
    expect(problem).toMatchObject({ reason: 'client-side', hint: expect.stringContaining('Replace=true') });
  });
});

describe('opt-outs', () => {
  test.each([
    [{ labels: { 'fieldmend.io/ignore': 'true' } }, 'opted-out'],
    [{ annotations: { 'fieldmend.io/ignore': 'false' } }, undefined],
    [{ labels: { 'kustomize.toolkit.fluxcd.io/ssa': 'IGNORE' } }, 'opted-out'],
    [{ annotations: { 'kustomize.toolkit.fluxcd.io/ssa': 'Override' } }, undefined],
    [{ annotations: { 'kustomize.toolkit.fluxcd.io/reconcile': 'Disabled' } }, 'opted-out'],
  ])('%j, live or only in Git: %s', (metadata, reason) => {
    expect([
      handsOff(object(metadata), undefined)?.reason,
      handsOff(object(), object(metadata))?.reason,
    ]).toEqual([reason, reason]);
  });

  test('a position in an ignored path is looked up where the content is known, and else matches', () => {
    const content = { parts: [{ name: 'a' }, { name: 'b' }] };
    const item = (name) => [...fieldPath('parts'), keyedItem({ name })];
    const second = [{ name: 'parts' }, { name: '1' }];
    expect([touchesIgnored(second, item('a'), content), touchesIgnored(second, item('b'), content)]).toEqual([
      false,
      true,
    ]);
    expect(touchesIgnored(second, item('a'), undefined)).toBe(true);
  });
});

describe('--keep and --take', () => {
  const live = object({}, { data: { app: '1', 'app.conf': '2' }, selector: { disk: 'ssd' } });
  test.each([
    [['.data'], [], 'data app', 'keep'],
    [['data.app.conf'], [], 'data app', undefined],
    [['data.app'], [], 'data app.conf', undefined],
    [['configmap:.data.app.conf'], [], 'data app.conf', 'keep'],
    [['cm:.data'], [], 'data app', 'keep'],
    [['configmaps:app.conf'], [], 'data app.conf', 'keep'],
    [['configmap.example.com:.data'], [], 'data app', undefined],
    [[], ['app'], 'data app', undefined],
    [['data.host:port'], [], 'data host:port', 'keep'],
    [['Secret:.data'], [], 'data app', undefined],
    [['.data'], ['.data.app'], 'data app', 'take'],
    [['.data.app'], ['.data.app'], 'data app', 'keep'],
    [['.selector.disk'], [], 'selector', 'keep'],
    [[], ['.selector.disk'], 'selector', undefined],
  ])('--keep %j --take %j at %s: %s', (keep, take, words, expected) => {
    expect(overrideAt({ ...DEFAULT_POLICY, keep, take }, live, fieldPath(...words.split(' ')))).toBe(
      expected,
    );
  });
});

test('only real guards can be unprotected', () => {
  expect(parseUnprotected('replicas')).toBe('replicas');
  expect(() => parseUnprotected('rejected')).toThrow(/cannot be unprotected/);
  expect(() => parseUnprotected('replica')).toThrow(/not a rule/);
});
