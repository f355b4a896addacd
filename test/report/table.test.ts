import { stripVTControlCharacters } from 'node:util';
import stringWidth from 'string-width';
import { describe, expect, test } from 'vitest';
import { renderObject, renderOutcome } from '../../src/report/formats/render.js';
import {
  change,
  check,
  field,
  forecast,
  object,
  PIPE,
  preview,
  render,
  report,
  scan,
  web,
} from './reports.js';

const ALL = { all: true };
const times = (text, part) => text.split(part).length - 1;

test.each([
  ['scan', scan],
  ['preview', preview],
  ['check', check],
])('the %s table', async (name, source) => {
  await expect(await render(source, 'table', { color: false, columns: 80 })).toMatchFileSnapshot(
    `golden/${name}.txt`,
  );
});

describe('scan', () => {
  test('counts as pruned neither shared, held, default nor bookkeeping fields', async () => {
    expect(await render(scan, 'wide')).toMatch(/Deployment\/web +fixable +kubectl-client-side-apply +5 +1 /);
  });

  test('says each hint and warning once', async () => {
    const text = await render(scan, 'table');
    for (const part of ['Pass --to', 'Argo CD', 'helm uninstall']) expect(times(text, part)).toBe(1);
  });

  test('names contexts only when there are several, and groups only when kinds collide', async () => {
    const objects = [
      object('a', { kind: 'Service' }),
      object('a', { kind: 'Service', apiVersion: 'knative.dev/v1', context: 'test' }),
    ];
    const text = await render(
      report(objects, { command: 'scan', contexts: ['prod', 'test'] }),
      'table',
      PIPE,
      ALL,
    );
    expect(text).toMatch(/\nCONTEXT.*\nprod +shop +Service\/a .*\ntest +shop +Service.knative.dev\/a /);
    expect(await render(scan, 'table')).not.toMatch(/CONTEXT|prod|Deployment\.apps/);
  });

  test('wide adds a row for each field', async () => {
    const text = await render(scan, 'wide');
    for (const { path } of web.fields) expect(text).toContain(`${path}  (`);
    expect(text).toMatch(/take +leftover .*OLD.*deleted or reset to its default/);
    expect(text).toMatch(/labels\.team.*held by labeller/);
  });

  test('with nothing to list, says only how much it read', async () => {
    const summary = { ...report([]).summary, scanned: 1200, clean: 1200 };
    expect(await render(report([], { command: 'scan', summary }), 'table')).toBe(
      'Read 1,200 objects: 1,200 clean.\n',
    );
  });
});

describe('terminals', () => {
  test.each([30, 50, 80])(
    'at %i columns only paths and commands overflow, and no name is cut',
    async (columns) => {
      for (const source of [scan, preview]) {
        const text = await render(source, 'table', { color: false, columns }, ALL);
        const overflowing = text.split('\n').filter((line) => line.length > columns);
        expect(overflowing.filter((line) => !/\.spec\.|flux reconcile/.test(line))).toEqual([]);
        for (const { name } of source.objects) expect(text).toContain(`/${name}`);
      }
    },
  );

  test('objects go under their managers before they take two lines', async () => {
    const at = (columns) => render(scan, 'table', { color: false, columns }, ALL);
    expect(await at(60)).toMatch(/^Stale: kubectl-edit\n.*\n +shop +ConfigMap\/tuned +review\n/m);
    expect(await at(40)).toContain('  Deployment shop/web (fixable)\n    take 5, prune 1\n');
  });

  test('aligns wide characters', async () => {
    const text = await render(
      report([object('日本語'), object('abc')], { command: 'scan' }),
      'table',
      PIPE,
      ALL,
    );
    expect(
      new Set(
        text
          .split('\n')
          .slice(-4, -1)
          .map((line) => stringWidth(line)),
      ).size,
    ).toBe(1);
  });

  test('colour changes nothing else', async () => {
    const coloured = await render(preview, 'wide', { color: true });
    expect(coloured).toContain('\x1b[31m- .data.legacy: "on"');
    expect(stripVTControlCharacters(coloured)).toBe(await render(preview, 'wide'));
  });

  test('a long value is cut, and a long list that goes is shown whole', async () => {
    const [text, list] = ['x'.repeat(5000), Array.from({ length: 40 }, (_, at) => `item-${at}`)];
    const changes = [change(['f:data'], { from: text }), change(['f:args'], { from: list })];
    const source = report([object('a', { forecast: forecast(changes) })]);
    expect(await render(source, 'table')).toMatch(/x\.\.\. \(4,?\d{3} more characters[^]*item-39/);
    expect(await render(source, 'wide')).toContain(text);
  });
});

test('undo shows the values that are put back', async () => {
  const restorable = object('a', {
    status: 'restorable',
    forecast: forecast([change(['f:data', 'f:k'], { to: 'v' })]),
  });
  const text = await render(
    report([restorable, object('b', { status: 'skipped', reason: 'recreated' })], { command: 'undo' }),
    'table',
  );
  for (const part of ['+ .data.k: "v"', '1 value to put back', 'Skipped (1)\n  recreated', '1 restorable'])
    expect(text).toContain(part);
  expect(text).not.toContain('prunes');
});

test('verify explains what differs', async () => {
  const objects = [
    object('a', { status: 'verified' }),
    { ...web, status: 'pending' },
    object('c', { status: 'different', reason: '.data.k is now "w".' }),
  ];
  const text = await render(report(objects, { command: 'verify', preview: false }), 'table');
  for (const part of ['1 verified, 1 pending, 1 different', '.data.k is now "w".', 'flux reconcile'])
    expect(text).toContain(part);
});

test('an outcome has failures, what is not in Git and new warnings, and no diff', () => {
  const objects = preview.objects.map((listed) =>
    listed.status === 'fixable' && !listed.deferred ? { ...listed, status: 'migrated' } : listed,
  );
  const done = report(objects, {
    preview: false,
    warnings: [...preview.warnings, 'Fresh.'],
    journals: ['run.jsonl'],
    next: preview.next,
  });
  const text = [...renderOutcome(done, PIPE, preview)].join('');
  for (const part of [
    '4 migrated',
    'policy.example.com is down',
    'Fresh.',
    'Stays, though not in your manifests: 1 hand edit, 1 kept field',
    'Journal: run.jsonl',
    'migrate -A',
  ]) {
    expect(text).toContain(part);
  }
  expect(text).not.toMatch(/\.data\.legacy|helm uninstall|Argo CD/);
});

test('an app is said to prune only the objects that will lose a value', async () => {
  const onlyOwner = object('owner-only', { app: web.app, forecast: forecast([]) });
  expect(await render(report([web, onlyOwner]), 'table')).toContain('within 10m (fields of 1 object)');
  expect(await render(report([onlyOwner]), 'table')).not.toContain('When the prune comes');
});

test('an outcome names an object that was skipped after the preview', () => {
  const objects = [{ ...web, status: 'skipped', reason: 'terminating' }, ...preview.objects.slice(4, 6)];
  const text = [...renderOutcome(report(objects, { preview: false }), PIPE, preview)].join('');
  expect(text.match(/^Skipped.*/gm)).toEqual(['Skipped (1)']);
  expect(text).toContain('terminating\n    Deployment shop/web\n');
});

test('one object has its diff and what is kept or left', () => {
  const edit = field('.spec.paused', { class: 'edit', action: 'leave', manager: 'k9s' });
  const text = renderObject({ ...web, fields: [...web.fields, edit] }, PIPE);
  for (const part of [
    '{name: "OLD", value: "1"}',
    'pods restart',
    'kept by the guard "replicas"',
    '.spec.paused',
  ])
    expect(text).toContain(part);
  expect(text).not.toContain('last-applied');
});
