import { existsSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { fileURLToPath } from 'node:url';
import { tempDir } from '../test/support/processes.js';
import { CLI, cliEnvironment } from '../test/support/run-cli.js';
import { lastOutput, timeProcess } from './measure.js';

/** The programs that are measured, each set up for the server. `against` is the folder of another build. */
export function programsFor(server, against) {
  const env = cliEnvironment({
    kubeconfig: server.kubeconfig,
    env: { BENCH_URL: server.url, BENCH_CA: server.ca, BENCH_TOKEN: server.token },
  });
  const node = (...args) => timeProcess(process.execPath, args, env);

  /** A figure counts only if the run did all of its work. */
  const build =
    (cli) =>
    async (expected, ...args) => {
      const result = await timeProcess(process.execPath, [cli, ...args], {
        ...env,
        XDG_DATA_HOME: tempDir('journals'),
      });
      const output = lastOutput();
      const ends = (output.slice(0, 4000) + output.slice(-4000)).replace(/(?<=\d),(?=\d)/g, '');
      if (!expected.test(ends)) throw new Error(`${cli} ${args.join(' ')} did not say ${expected}:\n${ends}`);
      return result;
    };

  return {
    node,
    fieldmend: build(CLI),
    other: against && build(join(resolve(against), 'bin', 'run.js')),
    otherHasDiff: against && existsSync(join(against, 'commands', 'diff.ts')),
    kubectl: (...args) => timeProcess(server.kubectl, args, env),
    bare: (job) => node(fileURLToPath(new URL('bare-client.js', import.meta.url)), job),
  };
}
