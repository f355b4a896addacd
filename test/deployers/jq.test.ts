import { expect, test } from 'vitest';
import { pointerPath } from '../../src/deployers/apps/ignore-rules.js';
import { jqPaths } from '../../src/deployers/argocd/jq.js';

/** A path as a list: a string is a name, and an object is a `where`. */
const plain = (path) => path.map((step) => step.name ?? step.where);

test.each([
  ['.spec.replicas', [['spec', 'replicas']]],
  ['.metadata.labels."a.b/c"', [['metadata', 'labels', 'a.b/c']]],
  ['.data["a|b,c"].["d"]', [['data', 'a|b,c', 'd']]],
  ['.webhooks[]?.clientConfig.caBundle', [['webhooks', {}, 'clientConfig', 'caBundle']]],
  ['.ports[0] | .nodePort', [['ports', '0', 'nodePort']]],
  ['.a[] | select(.name == "x") | .image', [['a', { name: 'x' }, 'image']]],
  ['.a[] | select("x" == .name and .port==80).image', [['a', { name: 'x', port: 80 }, 'image']]],
  [
    '.a[] | select(.n == "x" or .n == "y")',
    [
      ['a', { n: 'x' }],
      ['a', { n: 'y' }],
    ],
  ],
  [
    '.a, .b | .c',
    [
      ['a', 'c'],
      ['b', 'c'],
    ],
  ],
  [
    '.spec | (.a, .b).c',
    [
      ['spec', 'a', 'c'],
      ['spec', 'b', 'c'],
    ],
  ],
])('%s is read exactly', (expression, paths) => {
  expect(jqPaths(expression).map(plain)).toEqual(paths);
});

test.each([
  ['.a[] | select(.name != "x") | .b', [['a', {}, 'b']]],
  ['.a[] | select(.name | startswith("x"))', [['a', {}]]],
  ['.a[] | select(.name == "x" | not)', [['a', {}]]],
  ['.a[] | select(.name == "x" and .b == 1 // true)', [['a', {}]]],
  ['.a[] | select(.name == "x" and (.b | test("y")))', [['a', { name: 'x' }]]],
  ['.a[] | select(.name == null)', [['a', {}]]],
  ['. | select(.kind == "Job") | .spec', [['spec']]],
  ['.a[-1].b', [['a']]],
  ['.a[1:3] | .b', [['a']]],
  ['.metadata.labels | with_entries(select(.key | test("x"))) | .b', [['metadata', 'labels']]],
  ['.spec | .a as $x | .b', [['spec']]],
  ['.spec | .a // .b', [['spec']]],
  ['.spec | if .a | .b then .c else .d end', [['spec']]],
  ['.spec | .. | .a?', [['spec']]],
])('%s is widened', (expression, paths) => {
  expect(jqPaths(expression).map(plain)).toEqual(paths);
});

test.each(['', '.', '..|.a?', '.a // .b', '.a[', '.a."b', '."\\(.x)"', '.a # | .b\n, .c', 'getpath(["a"])'])(
  '%j covers the whole object',
  (expression) => {
    expect(jqPaths(expression)).toContainEqual([]);
  },
);

test('an expression whose paths multiply is cut short', () => {
  expect(jqPaths(Array(60).fill('(.a, .b)').join(' | ')).length).toBeLessThan(1000);
});

test.each([
  ['/metadata/annotations/a.io~1b~01', ['metadata', 'annotations', 'a.io/b~1']],
  ['spec/ports/0/', ['spec', 'ports', '0']],
  ['', []],
])('the JSON pointer %j', (pointer, path) => {
  expect(plain(pointerPath(pointer))).toEqual(path);
});
