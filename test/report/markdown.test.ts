import { expect, test } from 'vitest';
import { change, forecast, object, preview, render, report, scan } from './reports.js';

test('has the totals and the deletions, and leaves out what is deferred', async () => {
  const text = await render(preview, 'markdown');
  expect(text).toContain('| config | ConfigMap shop/flags-eu | `.data.legacy` | `"on" -> (deleted)` |');
  expect(text).toContain('- 4 objects to migrate: 3 will change, 1 only in ownership\n- 3 values deleted');
  expect(text).not.toMatch(/postponed|last-applied|Left out/);
});

test('the title names the context, and a comma stays outside the value before it', async () => {
  const text = await render(report([], { warnings: ['It is "nginx:1", owned by k9s.'] }), 'markdown');
  expect(text).toContain('## fieldmend: Migration preview of context prod\n');
  expect(text).toContain('It is `"nginx:1"`, owned by k9s.');
});

test('a scan says that it has no forecast', async () => {
  expect(await render(scan, 'markdown')).toMatch(/Would be deleted \(3 fields\)\n\n.*fix `--dry-run/);
});

test('a large report fits a comment, and says what it left out', async () => {
  const objects = Array.from({ length: 2000 }, (_, index) =>
    object(`map-${index}`, {
      namespace: `team-${index}`,
      forecast: forecast([change(['f:data', `f:key-${index}`], { from: '<語>'.repeat(index) })]),
    }),
  );
  const errors = objects.map(({ name }) => ({ resource: name, message: 'forbidden '.repeat(100) }));
  const text = await render(report([...objects, ...preview.objects], { errors }), 'markdown');
  expect(Buffer.byteLength(text)).toBeLessThan(65_536);
  expect(text).toContain('Incomplete: 2,000 resources');
  expect(text).toContain('`.spec.replicas`');
  const shown = text.match(/^\| map-\d+: forbidden/gm).length;
  expect(text).toContain(`${(2000 - shown).toLocaleString('en-US')} of 2,000 under "Incomplete`);
  expect(text.match(/<details>/g)).toHaveLength(text.match(/<\/details>/g).length);
});
