import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { ALLOCATED, maskAllocations } from '../../src/forecast/allocated.js';
import { changesBetween } from '../../src/forecast/changes.js';
import { findCulprits } from '../../src/forecast/culprits.js';
import { omittedKeys, withKeys } from '../../src/forecast/list-keys.js';
import { mergeOver } from '../../src/forecast/merge.js';
import { projectApply } from '../../src/forecast/prune.js';
import { progressOf, restoreValues } from '../../src/forecast/restore.js';
import { releasedTooEarly } from '../../src/guards/rejected.js';
import { formatPath } from '../../src/model/fieldset/path.js';
import { EMPTY, union } from '../../src/model/fieldset/set.js';
import { path, SEEDED, set } from '../model/fieldset/notation.js';

const widget = (spec, metadata) => ({
  apiVersion: 'example.com/v1',
  kind: 'Widget',
  metadata: { name: 'w', ...metadata },
  spec,
});
const service = (spec) => ({ ...widget(spec), apiVersion: 'v1', kind: 'Service' });
const items = (names) => [...names].map((name) => ({ name }));
const item = (name, ...steps) => path('spec list', { name }, ...steps);

describe('merging a manifest', () => {
  test.each([
    ['maps merge', { a: 1, b: 1 }, { b: 2 }, set('a'), { a: 1, b: 2 }],
    ['an atomic map is replaced', { m: { a: 1 } }, { m: { b: 2 } }, set('m'), { m: { b: 2 } }],
    ['an atomic map is emptied', { m: { a: 1 } }, { m: {} }, set('m'), { m: {} }],
    ['an atomic list is replaced', { l: [1, 2] }, { l: [2] }, set('l'), { l: [2] }],
    ['a set merges', { l: [1] }, { l: [2] }, set(path('l', [1])), { l: [1, 2] }],
  ])('%s', (_, live, manifest, allFields, merged) =>
    expect(mergeOver(live, manifest, allFields)).toEqual(merged),
  );

  test.each([
    ['axb', 'ab', 'axb'],
    ['ax', 'an', 'axn'],
    ['axb', 'anb', 'axnb'],
    ['axb', 'ba', 'xba'],
  ])('the items %s under %s become %s', (live, manifest, merged) => {
    expect(mergeOver(items(live), items(manifest), set(path({ name: 'a' })))).toEqual(items(merged));
  });

  test("an omitted list key is filled in from the server's defaults", () => {
    const manifest = widget({ slots: [{ id: 1, side: 'right' }, { id: 1 }] });
    const defaulted = widget({
      slots: [
        { id: 1, side: 'right' },
        { id: 1, side: 'left', more: 1 },
      ],
    });
    const omitted = omittedKeys(manifest, set(path('spec slots', { id: 1, side: 'right' })));
    expect(withKeys(manifest, omitted, defaulted).spec.slots[1]).toEqual({ id: 1, side: 'left' });
  });
});

describe('playing the next apply', () => {
  function project({ spec, taken, declared = EMPTY, others = EMPTY, manifest, allFields }) {
    const target = (fields) => ({
      manager: 'flux',
      operation: 'Apply',
      apiVersion: 'example.com/v1',
      fields,
    });
    const operator = { ...target(others), manager: 'operator' };
    const applied = union(declared, set('spec size'));
    return projectApply({
      live: widget({ size: 1, ...spec }),
      target: 'flux',
      before: [target(applied), operator, { ...target(taken), manager: 'helm' }],
      after: [target(union(applied, taken)), operator],
      manifest: manifest && widget({ size: 1, ...manifest }),
      allFields,
    }).object.spec;
  }
  const map = { spec: { m: { a: 1, b: 2 } }, taken: set('spec m a') };
  const wholeMap = { ...map, taken: set('spec m a', 'spec m b') };
  const list = { spec: { list: [{ name: 'a', v: 1 }] }, taken: set(item('a')) };
  const emptyList = { spec: { list: [] }, taken: set('spec list') };

  test.each([
    ['a map takes its unowned keys along', map, {}],
    ["a map stays for another's key", { ...map, others: set('spec m b') }, { m: { b: 2 } }],
    [
      "a schemaless map takes another's key",
      { ...map, taken: set('spec m'), others: set('spec m b'), allFields: set('spec m') },
      {},
    ],
    ["an item takes another's field", { ...list, others: set(item('a', 'v')) }, { list: null }],
    ['a map that Git has as {} becomes null', { ...wholeMap, declared: set('spec m') }, { m: null }],
    ['so it does with a manifest', { ...wholeMap, manifest: { m: {} } }, { m: null }],
    ['a list that another owns becomes null', { ...list, others: set('spec list') }, { list: null }],
    ['a list that Git has as [] goes', { ...list, manifest: { list: [] } }, {}],
    ['a new key in Git saves the unowned ones', { ...map, manifest: { m: { c: 3 } } }, { m: { b: 2, c: 3 } }],
    ['an empty atomic list goes', { ...emptyList, allFields: set('spec list') }, {}],
    ['any other empty list stays', { ...emptyList, allFields: set('spec size') }, { list: [] }],
  ])('%s', (_, story, expected) => expect(project(story)).toEqual({ size: 1, ...expected }));
});

test.each([
  ['migrated and not applied since', set('spec m', 'spec m a'), EMPTY, true],
  ['applied', set('spec m a'), EMPTY, false],
  ['schemaless, where an apply owns the map too', set('spec m', 'spec m a'), set('spec m'), false],
])('a kept key stays while its map may be emptied: %s', (_, applied, allFields, stays) => {
  const released = [path('spec m kept')];
  expect(releasedTooEarly(released, union(applied, set('spec')), allFields)).toEqual(stays ? released : []);
});

describe('changes', () => {
  const allFields = set(item('a'));
  test.each([
    [
      'a deletion is told at its top',
      { m: { a: { b: 1 } } },
      {},
      [{ path: path('spec m'), from: { a: { b: 1 } } }],
    ],
    ['a reset', { n: 5 }, { n: 1 }, [{ path: path('spec n'), from: 5, to: 1 }]],
    [
      'an item is told with its place',
      { list: items('ab') },
      { list: items('a') },
      [{ path: item('b'), from: { name: 'b' }, index: 1 }],
    ],
    [
      'an atomic list is one value',
      { l: [1, 2] },
      { l: [1] },
      [{ path: path('spec l'), from: [1, 2], to: [1] }],
    ],
  ])('%s', (_, from, to, changes) =>
    expect(changesBetween(widget(from), widget(to), allFields)).toEqual(changes),
  );

  test('bookkeeping is told apart even when its whole map goes', () => {
    const before = widget({}, { labels: { team: 'a', 'helm.sh/chart': 'b' } });
    const told = changesBetween(before, widget({}), EMPTY).map((each) => [
      formatPath(each.path),
      each.bookkeeping,
    ]);
    expect(told).toEqual([
      ['.metadata.labels.team', undefined],
      ['.metadata.labels.helm.sh/chart', true],
    ]);
  });

  test('a node port that the server draws is not promised', () => {
    const live = service({ ports: [{ port: 1, nodePort: 30001 }] });
    const sent = service({ ports: [{ port: 1 }, { port: 2 }] });
    const answer = (nodePort) => service({ ports: [...live.spec.ports, { port: 2, nodePort }] });
    const masked = maskAllocations(answer(31000), sent, live);
    expect(masked).toEqual(answer(ALLOCATED));
    const [change] = changesBetween(live, masked, set(path('spec ports', { port: 1 })));
    expect([progressOf(change, live), progressOf(change, answer(32000))]).toEqual(['pending', 'done']);
  });

  test.each([
    ['items return to their places', { list: items('abcd') }, { list: items('bd') }, EMPTY],
    [
      'defaults that came with a reset go',
      { s: { type: 'Recreate' } },
      { s: { type: 'Rolling', rolling: {} } },
      EMPTY,
    ],
    [
      'so do defaults that came alone',
      { s: { type: 'Rolling' } },
      { s: { type: 'Rolling', rolling: {} } },
      EMPTY,
    ],
    ['a nulled map is filled again', { m: { a: 1 } }, { m: null }, set('spec m')],
  ])('restoring: %s', (_, from, to, claimed) => {
    const changes = changesBetween(widget(from), widget(to), allFields);
    expect(restoreValues(widget(to), changes, claimed, allFields).object).toEqual(widget(from));
  });

  test("restoring leaves what Git has added, also under a Secret's other name", () => {
    const secret = { ...service({}), kind: 'Secret', data: { key: 'dg==' } };
    const added = (words, to) => [{ path: path(words), to }];
    expect(
      restoreValues(secret, added('data key', '(redacted)'), set('stringData key'), allFields).object,
    ).toBe(secret);
    expect(restoreValues(widget({ n: 1 }), added('spec n', 1), set('spec n'), allFields).object.spec).toEqual(
      {
        n: 1,
      },
    );
  });

  test('restoring leaves a value that Git has set to one which the server omits', () => {
    const changes = [{ path: path('spec on'), from: true }];
    expect(restoreValues(service({}), changes, set('spec on'), allFields)).toEqual({
      object: service({}),
      restored: [],
      lost: [{ ...changes[0], why: 'set-since' }],
    });
  });

  test('restoring leaves a value that someone has claimed since', () => {
    const changes = [{ path: path('spec n'), from: 5, to: 1 }];
    expect(restoreValues(widget({ n: 1 }), changes, set('spec n'), allFields).object).toEqual(
      widget({ n: 1 }),
    );
  });
});

describe('culprits', () => {
  const paths = Array.from({ length: 32 }, (_, index) => path(`spec g${index >> 2} f${index}`));
  async function search(isAcceptable, budget = 48) {
    let dryRuns = 0;
    const culprits = await findCulprits(paths, async (removed) => (++dryRuns, isAcceptable(removed)), budget);
    return { culprits, dryRuns };
  }

  test('the search keeps to its budget, and what it lets go is acceptable', async () => {
    const property = fc.asyncProperty(
      fc.subarray(paths, { minLength: 1 }),
      fc.integer({ min: 1, max: 48 }),
      async (fixed, budget) => {
        const { culprits, dryRuns } = await search(
          (removed) => !removed.some((each) => fixed.includes(each)),
          budget,
        );
        expect(dryRuns).toBeLessThanOrEqual(budget);
        expect(culprits).toEqual(expect.arrayContaining(fixed));
      },
    );
    await fc.assert(property, SEEDED);
  });

  test('any two among 32 are found exactly', async () => {
    const property = fc.asyncProperty(fc.subarray(paths, { minLength: 1, maxLength: 2 }), async (fixed) => {
      expect((await search((removed) => !removed.some((each) => fixed.includes(each)))).culprits).toEqual(
        fixed,
      );
    });
    await fc.assert(property, SEEDED);
  });

  test('a path that can go only after another goes in a second pass', async () => {
    const [volume, mount, fixed] = [paths[0], paths[31], paths[30]];
    const { culprits } = await search(
      (gone) => !gone.includes(fixed) && (!gone.includes(volume) || gone.includes(mount)),
    );
    expect(culprits).toEqual([fixed]);
  });

  test('there are none if nothing is acceptable', async () => {
    expect(await search(() => false, 10)).toEqual({ culprits: undefined, dryRuns: 10 });
  });
});
