import { dirname } from 'node:path';
import { Config, handle, run } from '@oclif/core';
import notFound from '../../src/cli/not-found.ts';

/**
 * What bin/run.js is to the npm package. oclif looks for commands and hooks in files, and a binary has none,
 * so it is handed one plugin that is already loaded. `loaders` imports each command of the manifest by its id.
 */
export async function main(pjson, manifests, loaders) {
  const { name, version } = pjson;
  const root = dirname(process.execPath);
  const plugin = {
    name,
    version,
    root,
    pjson,
    type: 'core',
    isRoot: true,
    valid: true,
    hooks: {},
    topics: [],
  };
  plugin.commands = manifests.map((manifest) => ({
    ...manifest,
    load: async () => Object.assign((await loaders[manifest.id]()).default, { id: manifest.id, plugin }),
  }));
  const config = await Config.load({ root, plugins: new Map([[name, plugin]]) });
  await run(process.argv.slice(2), config).catch((error) => {
    const id = /^command (.*) not found$/s.exec(error.message)?.[1];
    return id === undefined ? handle(error) : notFound({ id, config });
  });
}
