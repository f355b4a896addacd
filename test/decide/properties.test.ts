import fc from 'fast-check';
import { expect, test } from 'vitest';
import { formatPath, isItem, startsWith } from '../../src/model/fieldset/path.js';
import { difference, has, pathsOf, setOf } from '../../src/model/fieldset/set.js';
import { normalize, ownedFields, printEntries, sameOwnership } from '../../src/model/ownership/entry.js';
import { removes } from '../../src/decide/index.js';
import { rewriteEntries } from '../../src/repair/index.js';
import { undoEntries } from '../../src/model/ownership/undo.js';
import { path, SEEDED, set } from '../model/fieldset/notation.js';
import { planFor } from './subject.js';

const TARGET = 'kustomize-controller';
const LIVE = ['operator', 'scaler'];
const [THEN, NOW] = ['2020-01-01T00:00:00Z', '2021-01-01T00:00:00Z'];

const inItem = (name, ...steps) => path('spec containers', { name }, ...steps);
const PATHS = [
  ...['metadata labels', 'metadata labels a', 'metadata annotations meta.helm.sh/release-name'],
  ...['spec replicas', 'spec paused', 'spec size', 'spec containers'],
  ...['spec values', 'spec values a', 'spec values deep', 'spec values deep b', 'spec values deep c'],
]
  .map((words) => path(words))
  .concat([path('metadata finalizers', ['hold'])])
  .concat(
    ['web', 'proxy'].flatMap((name) => [
      inItem(name),
      inItem(name, 'image'),
      inItem(name, 'env'),
      inItem(name, 'env', { name: 'A' }),
      inItem(name, 'env', { name: 'A' }, 'value'),
    ]),
  );

const anyFields = fc.subarray(PATHS, { minLength: 1 });
const entry = (manager, operation, fields, more) => ({ manager, operation, time: THEN, fields, ...more });
const maybe = (manager, operation, more) =>
  fc.option(anyFields.map((all) => entry(manager, operation, setOf(all), more)));
/** An applier owns every item that it declares a part of. */
const withItems = (all) =>
  setOf([
    ...all,
    ...PATHS.filter((item) => isItem(item.at(-1)) && all.some((part) => startsWith(part, item))),
  ]);

const anyCase = fc
  .record({
    apiVersion: fc.constantFrom('apps/v1', 'example.com/v1'),
    entries: fc.tuple(
      anyFields.map((all) => entry(TARGET, 'Apply', withItems(all))),
      ...['kubectl-create', 'helm', 'kubectl-edit', 'fieldmend-kept', 'operator'].map((name) =>
        maybe(name, 'Update'),
      ),
      maybe('argocd', 'Apply'),
      maybe('scaler', 'Update', { subresource: 'scale' }),
    ),
    policy: fc.record({
      takeEdits: fc.boolean(),
      unprotect: fc.subarray(['replicas', 'collateral']),
      keep: fc.subarray(['spec.size', 'spec.containers[proxy].env']),
      take: fc.subarray(['spec.paused', 'spec.values.deep']),
    }),
  })
  .map(({ apiVersion, entries, policy }) => {
    const before = entries.filter(Boolean).map((each) => ({ ...each, apiVersion }));
    const planOf = (owners) => {
      const metadata = { name: 'web', managedFields: printEntries(owners) };
      return planFor({ apiVersion, kind: 'Deployment', metadata }, { policy });
    };
    const plan = planOf(before);
    return { before, policy, plan, planOf, after: rewriteEntries(before, plan, NOW) };
  });

const always = (title, check) => test(title, () => fc.assert(fc.property(anyCase, check), SEEDED));
const named = (fields) => pathsOf(fields).map(formatPath).sort();
const of = (entries, ...managers) => entries.filter(({ manager }) => managers.includes(manager));

always('a plan loses no owned path, and makes none up', ({ before, after }) => {
  expect(named(ownedFields(after))).toEqual(named(ownedFields(before)));
});

always("a plan leaves live managers' entries alone", ({ before, after }) => {
  expect(printEntries(of(after, ...LIVE))).toEqual(printEntries(of(before, ...LIVE)));
});

always('the target loses nothing, and old deployers keep nothing', ({ before, after }) => {
  expect(named(difference(ownedFields(of(before, TARGET)), ownedFields(of(after, TARGET))))).toEqual([]);
  expect(of(after, 'kubectl-create', 'helm', 'argocd')).toEqual([]);
});

always('a plan is a no-op the second time', ({ after, planOf }) => {
  const again = planOf(after);
  expect(printEntries(rewriteEntries(after, again, NOW))).toEqual(printEntries(after));
  expect(again.status).not.toBe('fixable');
});

test("items are pruned, but none with a live manager's field in it", () => {
  const seen = { pruned: 0, held: 0 };
  const property = fc.property(anyCase, ({ before, policy, plan }) => {
    if (policy.unprotect.includes('collateral')) return;
    const live = pathsOf(ownedFields(of(before, ...LIVE)));
    const items = plan.decisions.filter(({ path }) => isItem(path.at(-1)));
    const pruned = items.filter(removes);
    expect(pruned.filter((item) => live.some((part) => startsWith(part, item.path)))).toEqual([]);
    seen.pruned += pruned.length;
    seen.held += items.filter(({ rule }) => rule === 'collateral').length;
  });
  fc.assert(property, { ...SEEDED, numRuns: 1000 });
  expect(Math.min(seen.pruned, seen.held)).toBeGreaterThan(10);
});

always('undo gives back the very entries', ({ before, after }) => {
  expect(undoEntries(after, { before, after }, () => true)).toEqual(before);
});

always('undo after a newcomer has written keeps the newcomer', ({ before, after }) => {
  const newcomer = { ...before[0], manager: 'newcomer', fields: set('spec new') };
  const undone = undoEntries([...after, newcomer], { before, after }, () => true);
  const flat = (entries) => Object.fromEntries(entries.map((each) => [each.manager, named(each.fields)]));
  expect(flat(undone)).toEqual(flat([...before, newcomer]));
});

always('undo after a reconcile gives back only what still exists', ({ before, after }) => {
  const reconciled = normalize([
    { ...before[0], time: NOW },
    ...after.filter(({ manager }) => manager !== TARGET),
  ]);
  const existing = ownedFields(reconciled);
  const undone = undoEntries(reconciled, { before, after }, (at) => has(existing, at));
  expect(named(ownedFields(undone))).toEqual(named(existing));
  expect(sameOwnership(of(undone, TARGET, ...LIVE), of(before, TARGET, ...LIVE))).toBe(true);
});

always('a map stays with an edit that still holds a value in it', ({ before, after }) => {
  const [was, is] = [before, after].map((entries) => ownedFields(of(entries, 'kubectl-edit')));
  if (has(is, path('metadata labels a')))
    expect(has(is, path('metadata labels'))).toBe(has(was, path('metadata labels')));
});
