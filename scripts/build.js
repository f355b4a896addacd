// Bundles the commands into dist/, and indexes them. Types are left to `npm run typecheck`.
import { rmSync, writeFileSync } from 'node:fs';
import { fileURLToPath } from 'node:url';
import { Plugin } from '@oclif/core';
import { build } from 'esbuild';
import { BUNDLING } from './build-options.js';

const MANIFEST = 'oclif.manifest.json';

process.chdir(fileURLToPath(new URL('..', import.meta.url)));

for (const output of [MANIFEST, 'dist']) rmSync(output, { recursive: true, force: true });

await build({
  ...BUNDLING,
  entryPoints: ['commands/*.ts', 'src/cli/main.ts', 'src/cli/not-found.ts'],
  outdir: 'dist',
  chunkNames: 'chunks/[name]-[hash]',
  format: 'esm',
  // What is imported lazily stays in a file of its own, which most runs never read.
  splitting: true,
  // Only a prompt needs inquirer.
  external: [...BUNDLING.external, 'inquirer'],
  // CommonJS libraries ask where they are, and require Node's own modules.
  define: { __filename: 'import.meta.filename', __dirname: 'import.meta.dirname' },
  banner: {
    js: "import { createRequire as requireFrom } from 'node:module'; const require = requireFrom(import.meta.url);",
  },
});

// Under NODE_ENV=test or development, oclif would index the TypeScript sources instead.
process.env.NODE_ENV = 'production';
const plugin = new Plugin({
  root: process.cwd(),
  type: 'core',
  ignoreManifest: true,
  errorOnManifestCreate: true,
  respectNoCacheDefault: true,
});
await plugin.load();
writeFileSync(MANIFEST, JSON.stringify(plugin.manifest));
