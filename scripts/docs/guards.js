// Writes the table in docs/guards.md from the list of guards.
import { fileURLToPath } from 'node:url';
import { build } from 'esbuild';
import { table, writePage } from './page.js';

const entry = fileURLToPath(new URL('../../src/guards/list.ts', import.meta.url));
const { outputFiles } = await build({ entryPoints: [entry], bundle: true, format: 'esm', write: false });
const { GUARDS } = await import(`data:text/javascript,${encodeURIComponent(outputFiles[0].text)}`);

const rows = GUARDS.map(({ name, holds, reason }) => [`\`${name}\``, holds, reason]);
await writePage('guards.md', (text) =>
  text.replace(
    /(?<=<!-- guards[^>]*-->)[^]*(?=<!-- end -->)/,
    () => `\n\n${table(['Rule', 'Holds', 'Because'], rows)}\n\n`,
  ),
);
