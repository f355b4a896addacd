import { join } from 'node:path';
import { expect, test } from 'vitest';
import { loadSource } from '../../src/input/source.js';
import { folderWith, refusal } from './helpers.js';

const manifest = (metadata, rest = {}) => ({
  apiVersion: 'a.io/v1',
  kind: 'Widget',
  metadata: { name: 'web', ...metadata },
  ...rest,
});
const ref = ({ apiVersion = 'a.io/v1', kind = 'Widget', ...metadata } = {}) =>
  manifest(metadata, { apiVersion, kind });
const load = (...manifests) =>
  loadSource([folderWith({ 'all.jsonl': manifests.map((one) => JSON.stringify(one)).join('\n') })]);

test('matches group, kind and name at any version', async () => {
  const source = await load(manifest({}));
  expect(source.find(ref({ apiVersion: 'a.io/v2' }))).toEqual(manifest({}));
  for (const other of [{ apiVersion: 'b.io/v1' }, { kind: 'Gadget' }, { name: 'api' }]) {
    expect(source.find(ref(other))).toBeUndefined();
  }
});

test('prefers the exact namespace, then a manifest without one, and never another', async () => {
  const shop = manifest({ namespace: 'shop' }, { spec: 1 });
  const source = await load(manifest({}), shop);
  expect(source.find(ref({ namespace: 'shop' }))).toEqual(shop);
  expect(source.find(ref({ namespace: 'blog' }))).toEqual(manifest({}));
  expect((await load(shop)).find(ref({ namespace: 'blog' }))).toBeUndefined();
});

test('a cluster-scoped object matches a manifest that was given a namespace', async () => {
  const source = await load(manifest({ namespace: 'shop' }), manifest({ namespace: 'blog' }));
  expect(source.find(ref())).toEqual(manifest({}));
  const differing = await load(manifest({ namespace: 'shop' }), manifest({ namespace: 'blog' }, { spec: 1 }));
  expect(() => differing.find(ref())).toThrow('two different manifests');
});

test('a manifest may be repeated, but not contradicted', async () => {
  expect((await load(manifest({}), manifest({}))).find(ref())).toEqual(manifest({}));
  const message = await refusal(load(manifest({}), manifest({}, { apiVersion: 'a.io/v2' })));
  expect(message).toMatch(/two different manifests for Widget\/web, at .*all.jsonl:1 and .*all.jsonl:2/);
});

test('a source with no objects is refused', async () => {
  expect(await refusal(load())).toContain('holds no objects');
});

test.each([
  ['base/kustomization.yaml', 'kustomize build'],
  ['Kustomization', 'kustomize build'],
  ['charts/web/Chart.yaml', 'helm template'],
])('a folder with %s must be rendered', async (name, command) => {
  const folder = folderWith({ 'a.yaml': '{{ broken', [name]: '' });
  const message = await refusal(loadSource([folder]));
  expect(message).toContain(join(folder, name));
  expect(message).toContain(command);
});

test('a Helm hook matches nothing, and does not contradict the object of its name', async () => {
  const hook = manifest({ annotations: { 'helm.sh/hook': 'pre-install' } });
  const source = await load(hook);
  expect(source.find(ref())).toBeUndefined();
  expect(source.warnings).toEqual([expect.stringMatching(/hooks.*Widget\/web/)]);
  expect((await load(hook, manifest({}))).find(ref())).toEqual(manifest({}));
});

test.each([
  [{ data: { key: btoa('**SOPS**') } }, false],
  [{ data: { '.dockerconfigjson': btoa('{"auths":{"r":{"auth":"**SOPS**"}}}') } }, false],
  [{ stringData: { key: '**SOPS**' } }, false],
  [{ stringData: { key: 'ENC[AES256_GCM,data:x]' }, sops: { mac: 'ENC[AES256_GCM,data:x]' } }, false],
  [{ data: { key: btoa('plain') } }, true],
])('a Secret with %j is used: %s', async (content, used) => {
  const type = { apiVersion: 'v1', kind: 'Secret' };
  const source = await load(manifest({}, { ...type, ...content }));
  expect(source.find(ref(type)) !== undefined).toBe(used);
  expect(source.warnings).toHaveLength(used ? 0 : 1);
});

test("Argo CD's hooks, and Secrets that it has masked, are left out", async () => {
  const secret = (name, password) =>
    manifest({ name }, { apiVersion: 'v1', kind: 'Secret', data: { password } });
  const hook = manifest({ annotations: { 'argocd.argoproj.io/hook': 'PreSync' } });
  const source = await load(secret('masked', '++++++++'), secret('real', 'YQ++'), hook);
  expect(source.manifests).toEqual([secret('real', 'YQ++')]);
  expect(source.warnings).toEqual([
    expect.stringContaining('Widget/web'),
    expect.stringContaining('Secret/masked'),
  ]);
});
