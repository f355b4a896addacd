import { readdirSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { expect, test } from 'vitest';

const SOURCE = fileURLToPath(new URL('../src', import.meta.url));
const RELATIVE_IMPORT = /\b(?:from|import)\s*\(?\s*'(\.[^']*)\.js'/g;

/** Counts imports of types, re-exports and lazy imports too. */
function circlesIn(sources) {
  const circles = [];
  const done = new Set();
  const visit = (file, trail) => {
    if (trail.includes(file)) circles.push([...trail.slice(trail.indexOf(file)), file].join(' -> '));
    if (trail.includes(file) || done.has(file)) return;
    for (const [, path] of sources[file].matchAll(RELATIVE_IMPORT))
      visit(join(dirname(file), `${path}.ts`), [...trail, file]);
    done.add(file);
  };
  for (const file of Object.keys(sources)) visit(file, []);
  return circles;
}

test('a circle is found through every form of import', () => {
  const sources = {
    'a.ts': "import type { B } from './b.js';",
    'b.ts': "export { c } from './c.js';",
    'c.ts': "await import('./a.js');",
  };
  expect(circlesIn(sources)).toEqual(['a.ts -> b.ts -> c.ts -> a.ts']);
});

test('the source has no import circle', () => {
  const files = readdirSync(SOURCE, { recursive: true }).filter((file) => file.endsWith('.ts'));
  const sources = Object.fromEntries(files.map((file) => [file, readFileSync(join(SOURCE, file), 'utf8')]));
  expect(files).toContain('errors.ts');
  expect(circlesIn(sources)).toEqual([]);
});
