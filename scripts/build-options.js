import { join } from 'node:path';

const GENERATED_API = join('@kubernetes', 'client-node', 'dist', 'gen');

/** KubeConfig imports the whole generated API for two classes, and the package does not say that the rest can go. */
const dropUnusedApi = {
  name: 'drop-unused-api',
  setup(build) {
    build.onResolve({ filter: /^\..*\.js$/ }, ({ path, resolveDir }) =>
      resolveDir.includes(GENERATED_API) ? { path: join(resolveDir, path), sideEffects: false } : undefined,
    );
  },
};

/** What the npm package and the binary ask of esbuild alike. */
export const BUNDLING = {
  bundle: true,
  platform: 'node',
  target: 'node20.19',
  // node-fetch's fallback for Node's own URL loads `punycode`, which Node 22 and later warn of on every run.
  alias: { 'whatwg-url': 'node:url' },
  // oclif loads these only to run a project from its sources, or under Yarn.
  external: ['typescript', 'ts-node', 'pnpapi'],
  plugins: [dropUnusedApi],
  logLevel: 'warning',
};
