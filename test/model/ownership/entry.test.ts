import fc from 'fast-check';
import { expect, test } from 'vitest';
import { aliasOf } from '../../../src/model/ownership/aliases.js';
import { normalize, parseEntries, printEntries, sameOwnership } from '../../../src/model/ownership/entry.js';
import { unownedParts } from '../../../src/model/ownership/unowned.js';
import { isOlder } from '../../../src/model/ownership/versions.js';
import { anySet, path, SEEDED, set } from '../fieldset/notation.js';

const helm = { manager: 'helm', operation: 'Update', apiVersion: 'v1', fields: set('a') };

test.each([
  ['time', {}, { time: '2020-01-01T00:00:00Z' }, 1],
  ['operation', {}, { operation: 'Apply' }, 2],
  ['subresource', {}, { subresource: 'status' }, 2],
  ["an updater's version", {}, { apiVersion: 'v2' }, 2],
  ["an applier's version", { operation: 'Apply' }, { apiVersion: 'v2' }, 1],
])('entries that differ in %s', (_, common, change, owners) => {
  expect(
    normalize([
      { ...helm, ...common },
      { ...helm, ...common, ...change },
    ]),
  ).toHaveLength(owners);
});

test('ownership survives printing and reordering, but not the loss of an entry', () => {
  const anyEntry = fc.record({
    manager: fc.constantFrom('helm', 'kubectl', ''),
    operation: fc.constantFrom('Apply', 'Update'),
    apiVersion: fc.constant('v1'),
    subresource: fc.constantFrom(undefined, 'status'),
    fields: anySet,
  });
  const property = fc.property(fc.array(anyEntry, { maxLength: 5 }).map(normalize), (entries) => {
    expect(sameOwnership(parseEntries(printEntries(entries)).reverse(), entries)).toBe(true);
    expect(sameOwnership(entries.slice(1), entries)).toBe(entries.length === 0);
  });
  fc.assert(property, SEEDED);
});

test('unowned parts are the topmost ones, and never lie inside a leaf', () => {
  const value = {
    owned: 1,
    atomic: { x: 1 },
    loose: { x: 1 },
    empty: {},
    list: [{ name: 'a' }, { name: 'b' }],
  };
  const owned = set('owned', 'atomic', path('list', { name: 'a' }));
  expect(unownedParts(value, owned)).toEqual([path('loose'), path('list', { name: 'b' })]);
});

test.each([
  ['Secret', 'stringData key', path('data key')],
  ['ConfigMap', 'data key', undefined],
  ['Pod', 'spec serviceAccount', path('spec serviceAccountName')],
])('the alias of a %s at %s', (kind, words, alias) => {
  expect(aliasOf({ apiVersion: 'v1', kind }, path(words))).toEqual(alias);
});

test('versions are in the order of Kubernetes', () => {
  const versions = ['v1alpha1', 'v1beta1', 'v1beta2', 'v2beta1', 'v1', 'v2', 'v10'].map(
    (v) => `example.com/${v}`,
  );
  for (const [i, a] of versions.entries())
    for (const [j, b] of versions.entries()) expect(isOlder(a, b)).toBe(i < j);
});
