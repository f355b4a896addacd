import { readFileSync, writeFileSync } from 'node:fs';
import { fileURLToPath } from 'node:url';
import { format, resolveConfig } from 'prettier';

const cell = (text) => text.replaceAll('|', '\\|');

export const table = (head, rows) =>
  rows.length === 0
    ? ''
    : [head, head.map(() => '---'), ...rows].map((row) => `| ${row.map(cell).join(' | ')} |`).join('\n');

/** Rewrites a page of docs/. With --check, fails instead if that would change it. */
export async function writePage(name, rewrite) {
  const page = fileURLToPath(new URL(`../../docs/${name}`, import.meta.url));
  const old = readFileSync(page, 'utf8');
  const text = await format(rewrite(old), { ...(await resolveConfig(page)), filepath: page });
  if (!process.argv.includes('--check')) {
    writeFileSync(page, text);
  } else if (old !== text) {
    console.error(`docs/${name} is out of date. Run \`npm run docs\`.`);
    process.exitCode = 1;
  }
}
