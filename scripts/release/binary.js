// Writes release/fieldmend: the whole program in a copy of Node. `--node PATH` embeds another than the running one,
// which must run on this machine and need none of its libraries; conda-forge's and Homebrew's do.
import { execFileSync } from 'node:child_process';
import {
  chmodSync,
  copyFileSync,
  linkSync,
  mkdirSync,
  readFileSync,
  realpathSync,
  rmSync,
  writeFileSync,
} from 'node:fs';
import { join, resolve } from 'node:path';
import { fileURLToPath } from 'node:url';
import { parseArgs } from 'node:util';
import { Config } from '@oclif/core';
import { build } from 'esbuild';
import { inject } from 'postject';
import { BUNDLING } from '../build-options.js';
import { licenceNotices } from './notices.js';
import { NOTICES, programName, RELEASE } from './platforms.js';

/** oclif tries for optional files, and catches the failure. Node's own `require` would print a warning first. */
const ONLY_BUILT_IN_MODULES = `'use strict';
require = ((load) => (id) => {
  if (load('node:module').isBuiltin(id)) return load(id);
  throw Object.assign(new Error('Cannot find module ' + id), { code: 'MODULE_NOT_FOUND' });
})(require);`;

const { values } = parseArgs({ options: { node: { type: 'string', default: process.execPath } } });
const node = realpathSync(values.node);
process.chdir(fileURLToPath(new URL('../..', import.meta.url)));

const work = join(RELEASE, 'work');
const [script, blob, settings] = ['main.cjs', 'main.blob', 'sea.json'].map((name) => join(work, name));
const binary = join(RELEASE, programName(process.platform));
rmSync(RELEASE, { recursive: true, force: true });
mkdirSync(work, { recursive: true });

/** Every command that the npm package has: those in commands/, and those of oclif's plugins. */
async function entrySource() {
  const config = await Config.load(process.cwd());
  const commands = config.getPluginsList().flatMap((plugin) =>
    Object.values(plugin.manifest.commands).map((manifest) => ({
      manifest,
      file: plugin.isRoot
        ? resolve('commands', `${manifest.id}.ts`)
        : join(plugin.root, ...manifest.relativePath),
    })),
  );
  const { name, version, description, oclif } = config.pjson;
  const text = JSON.stringify;
  const loaders = commands.map(({ manifest, file }) => `${text(manifest.id)}: () => import(${text(file)})`);
  return `import { main } from './scripts/release/binary-main.js';
    main(${text({ name, version, description, oclif })}, ${text(commands.map(({ manifest }) => manifest))}, {${loaders}});`;
}

const { metafile } = await build({
  ...BUNDLING,
  stdin: { contents: await entrySource(), resolveDir: process.cwd() },
  outfile: script,
  format: 'cjs',
  // Node's code cache cannot serve `import()`.
  supported: { 'dynamic-import': false },
  banner: { js: ONLY_BUILT_IN_MODULES },
  metafile: true,
});

writeFileSync(
  settings,
  JSON.stringify({ main: script, output: blob, useCodeCache: true, disableExperimentalSEAWarning: true }),
);
execFileSync(node, ['--experimental-sea-config', settings], { stdio: 'pipe' });

const codesign = (...args) => process.platform === 'darwin' && execFileSync('codesign', [...args, binary]);
copyFileSync(node, binary);
chmodSync(binary, 0o755);
codesign('--remove-signature');
await inject(binary, 'NODE_SEA_BLOB', readFileSync(blob), {
  sentinelFuse: 'NODE_SEA_FUSE_fce680ab2cc467b6e072b8b5df1996b2',
  machoSegmentName: 'NODE_SEA',
});
codesign('--sign', '-');

linkSync(binary, join(RELEASE, `kubectl-${programName(process.platform)}`));
copyFileSync('LICENSE', join(RELEASE, 'LICENSE'));
writeFileSync(join(RELEASE, NOTICES), licenceNotices(node, Object.keys(metafile.inputs)));
rmSync(work, { recursive: true });
console.log(`${binary}: ${execFileSync(resolve(binary), ['--version']).toString().trim()}`);
