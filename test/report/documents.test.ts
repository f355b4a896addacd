import { parse as parseCsv } from 'csv-parse/sync';
import fc from 'fast-check';
import { load } from 'js-yaml';
import { describe, expect, test } from 'vitest';
import { parse as parseYaml } from 'yaml';
import { parseJson } from '../../src/model/json/text.js';
import { GUARDS } from '../../src/guards/list.js';
import { renderReport } from '../../src/report/formats/render.js';
import { change, check, forecast, object, PIPE, preview, render, report, scan } from './reports.js';
import { schema, schemaErrors } from './schema.js';

const deleting = (from) => report([object('a', { forecast: forecast([change(['f:data'], { from })]) })]);
const deletedIn = (document) => document.objects[0].forecast.changes[0].from;

describe('json', () => {
  test.each([preview, scan, check, report([])])('fits the schema', async (source) => {
    expect(schemaErrors(JSON.parse(await render(source, 'json')))).toEqual([]);
  });

  test('the schema refuses a wrong report, and knows every rule', async () => {
    const document = JSON.parse(await render(preview, 'json'));
    document.objects[0].status = 'fine';
    delete document.summary.failed;
    expect(schemaErrors(document)).toHaveLength(2);
    expect(schema.definitions.field.properties.rule.enum).toEqual(GUARDS.map(({ name }) => name));
  });

  test('is the whole report, less the elements of changes', async () => {
    const expected = JSON.stringify(preview, (key, value) => (key === 'elements' ? undefined : value));
    expect(JSON.parse(await render(preview, 'json'))).toEqual({ schemaVersion: 1, ...JSON.parse(expected) });
  });

  test('keeps long integers, and a value that has a key named elements', async () => {
    const value = { elements: 9007199254740993n };
    expect(deletedIn(parseJson(await render(deleting(value), 'json')))).toEqual(value);
  });
});

describe('yaml', () => {
  test.each([preview, scan, check, report([])])('is the same document as json', async (source) => {
    expect(parseYaml(await render(source, 'yaml'), { version: '1.1' })).toEqual(
      JSON.parse(await render(source, 'json')),
    );
  });

  test('keeps long integers', async () => {
    expect(await render(deleting(9007199254740993n), 'yaml')).toContain('from: 9007199254740993\n');
  });

  test('any value reads back unchanged, in YAML 1.1 and 1.2', async () => {
    const awkward = [
      '\n',
      ' ',
      '\t',
      '\r',
      '#',
      ': ',
      '- ',
      '---',
      '"',
      "'",
      '\\',
      'on',
      'N',
      '~',
      '0o7',
      '1e3',
      '1:30',
      '<<',
      '=',
      'a',
    ];
    const unit = fc.constantFrom(
      ...awkward,
      '\u0085',
      '\u2028',
      '\u00a0',
      '\u202e',
      '\u{e0041}',
      '\x1b',
      'é',
    );
    const text = fc.string({ unit, maxLength: 5 });
    const value = fc.oneof(text, fc.array(text), fc.dictionary(text, text, { noNullPrototype: true }));
    await fc.assert(
      fc.asyncProperty(value, async (from) => {
        const yaml = await render(deleting(from), 'yaml');
        expect(deletedIn(parseYaml(yaml, { version: '1.1' }))).toEqual(from);
        expect(deletedIn(load(yaml))).toEqual(from);
      }),
      { seed: 5, numRuns: 500 },
    );
  });
});

describe('csv', () => {
  test('has a row for each error, object, field and change', async () => {
    const rows = parseCsv(await render(preview, 'csv'), { columns: true });
    const of = (record) => rows.filter((row) => row.record === record);
    expect(rows[0]).toMatchObject({
      record: 'error',
      detail: 'widgets.example.com: the server answered 503',
    });
    expect(of('object').map(({ name }) => name)).toEqual(preview.objects.map(({ name }) => name));
    expect(of('field')).toHaveLength(preview.objects.flatMap(({ fields }) => fields).length);
    expect(of('field').at(-1)).toMatchObject({
      name: 'web',
      path: '.spec.replicas',
      action: 'keep',
      rule: 'replicas',
    });
    expect(of('change').at(-1)).toMatchObject({ action: 'change', from: '"Always"', to: '"IfNotPresent"' });
    expect(of('object').find(({ name }) => name === 'later').detail).toBe('left for later: beyond --limit');
  });
});

test('name is kind.group/name', async () => {
  const role = object('system:reader', { apiVersion: 'rbac.authorization.k8s.io/v1', kind: 'ClusterRole' });
  expect(await render(report([object('a'), role]), 'name')).toBe(
    'configmap/a\nclusterrole.rbac.authorization.k8s.io/system:reader\n',
  );
});

test.each(['json', 'yaml', 'csv', 'name', 'wide'])('%s comes an object at a time', async (format) => {
  const many = report(
    Array.from({ length: 300 }, (_, index) => object(`map-${index}`)),
    { command: 'scan' },
  );
  const chunks = [...(await renderReport(many, format, PIPE))];
  expect(chunks.length).toBeGreaterThanOrEqual(300);
  expect(Math.max(...chunks.map(({ length }) => length))).toBeLessThan(1000);
});
