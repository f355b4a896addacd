import { availableParallelism } from 'node:os';
import { defineConfig } from 'vitest/config';

const MINUTE = 60_000;
const build = 'test/support/setup-build.js';
const sharedServer = 'test/support/setup-server.js';
const suites = ['e2e', 'packaging', 'installs', 'browser', 'compat', 'old-servers'];

const project = (name, timeout, settings) => ({
  test: {
    name,
    include: [`test/${name}/**/*.test.{ts,js}`],
    setupFiles: ['test/support/setup-cleanup.js'],
    testTimeout: timeout,
    hookTimeout: Math.max(timeout, 5 * MINUTE),
    ...settings,
  },
});

export default defineConfig({
  test: {
    // Tests often wait, for a server or a timeout, so two cores have work for three.
    maxWorkers: availableParallelism() + 1,
    projects: [
      project('unit', MINUTE, {
        include: ['test/**/*.test.{ts,js}'],
        exclude: suites.map((name) => `test/${name}/**`),
      }),
      // Files that share a worker share its loaded source, which is what makes a command in process quick.
      project('e2e', 3 * MINUTE, { globalSetup: [build, sharedServer], isolate: false }),
      project('packaging', 15 * MINUTE, { globalSetup: [build, sharedServer] }),
      project('installs', 15 * MINUTE, { globalSetup: [build, sharedServer] }),
      project('browser', 3 * MINUTE, { globalSetup: [build] }),
      // Real deploys wait for the next second between steps, so more of them run at a time.
      project('compat', 15 * MINUTE, { globalSetup: [build], maxConcurrency: 10 }),
      project('old-servers', 15 * MINUTE, { globalSetup: [build] }),
    ],
  },
});
