import { expect, test } from 'vitest';
import { valueAt, withoutPaths } from './cases/paths.js';
import { changesBetween } from './changes.js';

const object = (spec, metadata = {}, fields = {}) => ({
  metadata: { ...metadata, managedFields: [{ fieldsV1: { 'f:spec': fields } }] },
  spec,
});

test('a deletion is reported once, at its top', () => {
  expect(changesBetween(object({ a: { b: 1, c: 2 }, d: 1 }), object({ d: 2, e: null }))).toEqual([
    { path: '.spec.a', from: { b: 1, c: 2 } },
    { path: '.spec.d', from: 1, to: 2 },
    { path: '.spec.e', to: null },
  ]);
});

test('list items are named as the entries name them, and other lists are compared whole', () => {
  const fields = { 'f:ports': { 'k:{"protocol":"TCP","port":80}': {} }, 'f:tags': { 'v:"a"': {} } };
  const [http, dns] = [80, 53].map((port) => ({ port, protocol: 'TCP' }));
  const before = object({ ports: [dns, http], tags: ['a', 'b'], args: ['x', 'y'] }, {}, fields);
  expect(changesBetween(before, object({ ports: [http], tags: ['a'], args: ['x'] }))).toEqual([
    { path: '.spec.args', from: ['x', 'y'], to: ['x'] },
    { path: '.spec.ports[port=53,protocol="TCP"]', from: dns },
    { path: '.spec.tags[="b"]', from: 'b' },
  ]);
});

test('a vanished map is split only where it held bookkeeping', () => {
  const metadata = { labels: { a: '1' }, annotations: { a: '1', 'meta.helm.sh/release-name': 'web' } };
  expect(changesBetween(object({}, metadata), object({}))).toEqual([
    { path: '.metadata.annotations.a', from: '1' },
    { path: '.metadata.annotations.meta.helm.sh/release-name', from: 'web', bookkeeping: true },
    { path: '.metadata.labels', from: { a: '1' } },
  ]);
});

test('case paths reach dotted names and named items', () => {
  const value = { a: { b: 1 }, 'a.c/d': 2, list: [{ name: 'x.y', z: 3 }, { name: 'x' }], empty: {} };
  const paths = ['.a.b', '.a.c/d', '.list[x.y].z', '.list[x].z'];
  expect(paths.map((path) => valueAt(value, path))).toEqual([1, 2, 3, undefined]);
  expect(withoutPaths(value, ['.a.b', '.a.c/d', '.list[x.y]'])).toEqual({ list: [{ name: 'x' }], empty: {} });
});
