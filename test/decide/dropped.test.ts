import { expect, test } from 'vitest';
import { printFieldsV1 } from '../../src/model/fieldset/fields-v1.js';
import { printEntries } from '../../src/model/ownership/entry.js';
import { rewriteEntries } from '../../src/repair/index.js';
import { set } from '../model/fieldset/notation.js';
import { planFor } from './subject.js';

test('a shared key that Git has dropped and that must stay is kept with its schemaless map', () => {
  const type = { apiVersion: 'example.com/v1', kind: 'Widget' };
  const shared = { apiVersion: type.apiVersion, fields: set('spec values image', 'spec values image tag') };
  const before = [
    { ...shared, manager: 'kustomize-controller', operation: 'Apply' },
    { ...shared, manager: 'helm', operation: 'Update' },
  ];
  const live = { ...type, metadata: { name: 'w', managedFields: printEntries(before) } };
  const manifest = { ...type, metadata: { name: 'w' }, spec: { values: {} } };
  const holds = new Map([['rejected', set('spec values image tag')]]);

  const after = rewriteEntries(before, planFor(live, { next: manifest }, { holds }), '');
  const kept = after.find(({ manager }) => manager === 'fieldmend-held');
  expect(printFieldsV1(kept.fields)).toEqual(printFieldsV1(shared.fields));
});
