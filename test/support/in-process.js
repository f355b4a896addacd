// Runs a command's class in the test's own process, which saves starting the CLI. Whatever is about the process
// itself (signals, terminals, pipes, help, what Node reads at startup) needs `runCli`.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { Readable, Writable } from 'node:stream';
import { Config } from '@oclif/core';
// It notes the home folder when first loaded, which must not be during a run: the tools' cache is found through it.
import 'env-paths';
import pLimit from 'p-limit';
import { tempDir } from './processes.js';
import { cliEnvironment, PROJECT_ROOT, withJson } from './run-cli.js';

const SIGNALS = ['SIGINT', 'SIGTERM', 'SIGHUP'];
const READ_AT_STARTUP = /^(NODE_|DEBUG$)/;

// A run borrows the process's environment, folder and streams.
const oneAtATime = pLimit(1);

// Without its plugins and commands, which would need a build.
const { name, version } = JSON.parse(readFileSync(join(PROJECT_ROOT, 'package.json'), 'utf8'));
const pjson = { name, version, oclif: { bin: name } };
let config;

/** Takes and gives what `runCli` does. Runs queue, so one must not wait for another. */
export function runCommand([id, ...args], { home = tempDir('home'), cwd = home, stdin, ...options } = {}) {
  return oneAtATime(async () => {
    const unheard = Object.keys(options.env ?? {}).find((variable) => READ_AT_STARTUP.test(variable));
    if (unheard) throw new Error(`${unheard} is read when a process starts. Use runCli.`);
    const { default: Command } = await import(join(PROJECT_ROOT, 'commands', `${id}.ts`));
    config ??= await Config.load({ root: PROJECT_ROOT, pjson, userPlugins: false });

    const output = { stdout: '', stderr: '' };
    const restorers = [
      useEnvironment(cliEnvironment({ home, ...options })),
      useFolder(cwd),
      useStream(
        'stdin',
        Readable.from(stdin === undefined ? [] : [Buffer.from(stdin)], { objectMode: false }),
      ),
      useStream('stdout', collector(output, 'stdout')),
      useStream('stderr', collector(output, 'stderr')),
      ...SIGNALS.map(useSignal),
    ];
    try {
      await Command.run(args, config);
      return withJson({ code: process.exitCode ?? 0, signal: null, ...output, home });
    } finally {
      process.exitCode = undefined;
      for (const restore of restorers) restore();
    }
  });
}

// Each `use…` returns the function that puts things back.

/** In place, since libraries hold on to the object. */
function useEnvironment(variables) {
  const replace = (all) => {
    for (const name of Object.keys(process.env)) delete process.env[name];
    Object.assign(process.env, all);
  };
  const earlier = { ...process.env };
  replace(variables);
  return () => replace(earlier);
}

function useFolder(folder) {
  const earlier = process.cwd();
  process.chdir(folder);
  return () => process.chdir(earlier);
}

function useStream(name, value) {
  const earlier = Object.getOwnPropertyDescriptor(process, name);
  Object.defineProperty(process, name, { configurable: true, value });
  return () => Object.defineProperty(process, name, earlier);
}

function useSignal(signal) {
  const earlier = process.listeners(signal);
  return () => {
    for (const listener of process.listeners(signal))
      if (!earlier.includes(listener)) process.off(signal, listener);
  };
}

function collector(output, name) {
  return new Writable({
    write(chunk, _, done) {
      output[name] += chunk;
      done();
    },
  });
}
