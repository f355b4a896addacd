// Compiles into dist/, removes what no longer has a source, and indexes the commands. Arguments go to tsc.
import { spawnSync } from 'node:child_process';
import { existsSync, readdirSync, rmSync, writeFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { Plugin } from '@oclif/core';
import { build } from 'esbuild';

const MANIFEST = 'oclif.manifest.json';

process.chdir(fileURLToPath(new URL('..', import.meta.url)));

// Without the manifest oclif is only slower; with one left from before a failed build it would be wrong.
rmSync(MANIFEST, { force: true });

const tsc = createRequire(import.meta.url).resolve('typescript/bin/tsc');
const { status } = spawnSync(process.execPath, [tsc, ...process.argv.slice(2)], { stdio: 'inherit' });
if (status !== 0) process.exit(status ?? 1);

for (const output of readdirSync('dist', { recursive: true })) {
  const hasSource = existsSync(output) || existsSync(output.replace(/\.js$/, '.ts'));
  if (!hasSource) rmSync(join('dist', output), { recursive: true, force: true });
}

const CLIENT_NODE = 'src/kube/auth/client-node';
await build({
  entryPoints: [`${CLIENT_NODE}.ts`],
  outfile: `dist/${CLIENT_NODE}.js`,
  bundle: true,
  platform: 'node',
  format: 'esm',
  // node-fetch's fallback for Node's own URL loads `punycode`, which Node 22 and later warn of on every run.
  alias: { 'whatwg-url': 'node:url' },
  // Its CommonJS dependencies require Node's own modules.
  banner: {
    js: "import { createRequire } from 'node:module'; const require = createRequire(import.meta.url);",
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
