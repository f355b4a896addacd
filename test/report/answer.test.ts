import { describe, expect, test } from 'vitest';
import { fieldPath } from '../../src/model/fieldset/path.js';
import { renderOutcome } from '../../src/report/formats/render.js';
import { app, change, check, failing, field, forecast, object, PIPE, render, report } from './reports.js';

const FOR_PEOPLE = ['table', 'markdown', 'html'];
const linesIn = (text) => text.split('\n').length - 1;
const data = (key, values) => change(fieldPath('data', key), { from: 'x', ...values });
const next = ['a', 'b', 'c', 'd'].map((purpose) => ({ purpose, command: 'fieldmend migrate -A' }));

/** The parts appear, each after the one before. */
function expectInOrder(text, parts) {
  parts.reduce((start, part) => {
    expect(text.slice(start)).toContain(part);
    return text.indexOf(part, start);
  }, 0);
}

/** Objects that have as little in common as can be, so that grouping saves no line. */
function assorted(size, rest = () => ({})) {
  return Array.from({ length: size }, (_, index) => {
    const own = (name) => `${name}-${index}`;
    const skip = { status: 'skipped', reason: index % 2 ? 'client-side' : 'ambiguous', hint: own('Hint') };
    return object(own('map'), {
      namespace: own('team'),
      basis: 'ownership',
      app: { ...app, name: own('app') },
      warnings: [own('Warning')],
      relabels: [{ manager: own('operator'), from: 'v1beta1', to: 'v1', removed: true }],
      fields: [
        field(`.data.${own('old')}`, { risk: index === size - 1 ? 'security' : 'config' }),
        field(`.data.${own('edit')}`, { class: 'edit', action: 'leave', manager: own('editor') }),
        field(`.data.${own('kept')}`, { action: 'keep', reason: own('Reason') }),
        field(`.data.${own('shared')}`, { class: 'blocked', action: 'leave', manager: own('ci') }),
      ],
      ...(index % 5 === 1 && skip),
      ...(index % 5 === 2 && { status: 'review', hint: own('Look') }),
      ...(index % 5 !== 1 && index % 5 !== 2 && rest(index)),
    });
  });
}

describe.each([PIPE, { color: false, columns: 120 }])('room on %o', (terminal) => {
  test('a scan of 400 objects fits in 60 lines, the riskiest deletion among them', async () => {
    const source = report(assorted(400), { command: 'scan', next, failing: Array(20).fill(failing) });
    const text = await render(source, 'table', terminal);
    expect(linesIn(text)).toBeLessThanOrEqual(60);
    expect(text).toMatch(/security +ConfigMap team-399\/map-399: .data.old-399/);
    expect(text).toContain('80 of 400 objects not checked: 40 client-side, 40 ambiguous');
  });

  test("a canary's preview fits in 40 lines", async () => {
    const canary = (index) => ({
      forecast: forecast([data(`old-${index}`)]),
      deferred: index > 0 ? 'limit' : undefined,
    });
    const text = await render(report(assorted(2000, canary), { next: next.slice(0, 1) }), 'table', terminal);
    expect(linesIn(text)).toBeLessThanOrEqual(40);
    expect(text).toContain('- .data.old-0: "x"');
    expect(text).toContain('1,199 objects left for later (beyond --limit)');
  });
});

test.each(['wide', 'name', 'json', 'yaml', 'csv'])(
  '%s still lists every object, in the order of their names',
  async (format) => {
    const objects = assorted(400, (index) => ({ deferred: index % 2 ? 'limit' : undefined }));
    const text = await render(report(objects), format);
    expectInOrder(
      format === 'wide' ? text.slice(text.indexOf('NAMESPACE')) : text,
      objects.map(({ name }) => name),
    );
  },
);

test('a long preview loses its least risky end, and counts it', async () => {
  const objects = assorted(400, (index) => ({
    forecast: forecast([data(`old-${index}`, { risk: index === 399 ? 'data' : 'config' })]),
  }));
  const text = await render(report(objects), 'table');
  const shown = text.match(/^ +- \.data\.old-\d+/gm);
  expect(shown[0]).toContain('old-399');
  expect(text).toContain(`And ${240 - shown.length} more values in ${240 - shown.length} objects`);
  expect((await render(report(objects), 'wide')).match(/^ +- \.data\.old-\d+/gm)).toHaveLength(240);
});

describe.each(FOR_PEOPLE)('%s', (format) => {
  // Without Markdown's code spans and HTML's references.
  const shown = async (source) =>
    (await render(source, format))
      .replaceAll('`', '')
      .replace(/&#(\d+);/g, (_, code) => String.fromCharCode(code));

  test('has the totals, the coverage, what is failing, and then the deletions by risk', async () => {
    const losing = (name, risk) =>
      object(name, { basis: 'ownership', app, forecast: forecast([data(`${name}-key`, { risk })]) });
    const objects = [
      losing('a', 'metadata'),
      losing('b', 'security'),
      losing('c', 'traffic'),
      object('d', { status: 'skipped', reason: 'client-side' }),
    ];
    const text = await shown(report(objects, { failing: [failing] }));
    expectInOrder(text, [
      'Read 4 objects',
      '(1 security, 1 traffic, 1 metadata)',
      '3 forecasts assume that the manifests have not changed',
      '1 of 4 objects not checked: client-side',
      failing.message,
      failing.check,
      'b-key',
      'c-key',
      'a-key',
    ]);
    expect(text.match(/have not changed/g)).toHaveLength(1);
  });

  test("keeps the leftovers apart from the controller's takeover and the manifest's own changes", async () => {
    const changes = [data('new', { to: 'y', byManifest: true }), data('left')];
    const byController = [data('edited', { keepWith: '--keep .data.edited' })];
    const source = report([object('a', { forecast: forecast(changes, { byController }) })]);
    expect(await render(source, 'table')).not.toContain('.data.new');
    const text = format === 'table' ? await render(source, 'wide') : await shown(source);
    expectInOrder(text, [
      '1 value deleted at',
      '1 more value',
      '1 more change',
      'Will change',
      '.data.left',
      'The deployer will also delete',
      '--keep .data.edited',
      'The deploy itself also changes',
      '.data.new',
    ]);
    expect(text.indexOf('.data.new')).toBeGreaterThan(text.indexOf('The deploy itself also changes'));
  });

  test('says that --now does not wait for a reconcile', async () => {
    const text = await shown(
      report([object('a', { app, forecast: forecast([data('left')], { now: true }) })]),
    );
    expect(text).toContain('Will be deleted now');
    // Under a client-side deployer, all that goes from an object may be kubectl's old last-applied.
    expect(text).not.toContain('only in ownership');
    expect(text).not.toMatch(/deleted at the next reconcile|changes only ownership|prunes within/);
  });

  test('gives the blockers of an apply, and its remedy or hint', async () => {
    expectInOrder(await shown(check), [
      '1 in conflict, 1 refused, 1 stuck',
      'Invalid value: -1',
      'Correct the manifest.',
      '.spec.paused',
      'the guard "replicas"',
      'is 5, owned by kubectl scale (last write 2026-03-02); the manifest wants 2',
      '--take overrides',
    ]);
  });

  test('ends with what is still not in Git', async () => {
    const fields = [
      field('.data.debug', {
        class: 'edit',
        action: 'leave',
        manager: 'k9s',
        since: '2026-01-02T03:04:05Z',
        value: 'debug',
      }),
      field('.data.legacy', { action: 'keep', reason: 'the old worker reads it' }),
      field('.data.lost', { class: 'orphan', action: 'leave', manager: undefined }),
    ];
    const objects = [
      object('a', { fields }),
      object('b', { status: 'clean', scaledByHand: { replicas: 7 } }),
      object('c', { status: 'skipped', reason: 'unmanaged', leftBehind: true }),
    ];
    const [, end] = (await shown(report(objects))).split(
      'Stays, though not in your manifests: 1 hand edit, 1 kept field, 1 orphan, 1 workload scaled by hand, 1 object left behind',
    );
    for (const part of [
      '"debug"',
      '2026-01-02',
      'the old worker reads it',
      '.data.lost',
      'kubectl scale',
      'shop/c',
    ])
      expect(end).toContain(part);
  });

  test('lists the leftovers of a client-side object, and does not count them', async () => {
    const objects = [object('a', { status: 'skipped', reason: 'client-side', fields: [field('.data.old')] })];
    const text = await shown(report(objects, { command: 'scan' }));
    expectInOrder(text, ['Leftovers in skipped objects', 'fieldmend fix', '.data.old']);
    expect(text).not.toContain('would be deleted');
  });
});

test('undo lists apart what went without being forecast', async () => {
  const back = (key, rest) => change(fieldPath('data', key), { to: 'x', ...rest });
  const objects = [
    object('a', {
      status: 'restorable',
      forecast: forecast([back('known'), back('odd', { unforecast: true })]),
    }),
  ];
  expectInOrder(await render(report(objects, { command: 'undo' }), 'table'), [
    '2 values to put back, of which 1',
    'that went without being forecast\n',
    '.data.odd',
    'Values to put back\n',
    '.data.known',
  ]);
});

test('a halted run says what was deleted, what failed and what never started', () => {
  const planned = ['a', 'b', 'c'].map((name) =>
    object(name, { forecast: forecast([data(name)], { now: true }) }),
  );
  const results = [
    { status: 'migrated' },
    { status: 'failed', reason: 'it did not become healthy' },
    { deferred: 'halted' },
  ];
  const done = report(
    planned.map((each, index) => ({ ...each, ...results[index] })),
    { preview: false },
  );
  const text = [...renderOutcome(done, PIPE, report(planned))].join('');
  expectInOrder(text, [
    '1 object migrated: 1 changed',
    '1 value deleted (',
    '1 object left for later (the run halted',
    'shop/b: it did not become healthy',
  ]);
  expect(text).not.toContain('reconcile');
});

test('only a report that leaves out quiet differences points to -o wide', async () => {
  const difference = { path: '.data.a', elements: fieldPath('data', 'a'), kind: 'extra', risk: 'config' };
  const differences = [{ ...difference, by: 'controller', manager: 'operator', live: 'x', attention: false }];
  const source = report([object('map', { status: 'clean', differences })], { command: 'diff' });
  expect(await render(source, 'table')).toContain('-o wide lists it');
  const wide = await render(source, 'wide');
  expect(wide).toContain('- .data.a: "x"');
  expect(wide).not.toContain('-o wide');
});
