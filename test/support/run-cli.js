import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { start, tempDir } from './processes.js';

export const PROJECT_ROOT = fileURLToPath(new URL('../..', import.meta.url));
export const CLI = join(PROJECT_ROOT, 'bin', 'run.js');

/**
 * An environment that inherits only PATH and TMPDIR, so that no test can reach the developer's own clusters,
 * proxies or journals. An undefined value in `env` unsets that variable.
 */
export function cliEnvironment({ kubeconfig, home = tempDir('home'), env } = {}) {
  const variables = {
    PATH: process.env.PATH,
    TMPDIR: process.env.TMPDIR,
    HOME: home,
    XDG_CACHE_HOME: join(home, '.cache'),
    XDG_CONFIG_HOME: join(home, '.config'),
    XDG_DATA_HOME: join(home, '.local', 'share'),
    XDG_STATE_HOME: join(home, '.local', 'state'),
    KUBECONFIG: kubeconfig ?? join(home, 'no-kubeconfig'),
    ...env,
  };
  return Object.fromEntries(Object.entries(variables).filter(([, value]) => value !== undefined));
}

/**
 * Starts the built CLI in `home`, by default a fresh folder; runs that share journals need the same one.
 * Returns `{ child, output, result }`: `output` grows as it prints, and `result` is what `runCli` resolves to.
 */
export function spawnCli(args, { home = tempDir('home'), cwd = home, ...options } = {}) {
  const env = cliEnvironment({ home, ...options });
  const { child, output, result } = start(process.execPath, [CLI, ...args], { cwd, env });
  return { child, output, result: result.then((ended) => withJson({ ...ended, home })) };
}

/** Resolves to `{ code, signal, stdout, stderr, home, json }`, whatever the exit code. */
export function runCli(args, { stdin, ...options } = {}) {
  const { child, result } = spawnCli(args, options);
  child.stdin.end(stdin);
  return result;
}

export function withJson(result) {
  return Object.defineProperty(result, 'json', {
    get() {
      try {
        return JSON.parse(result.stdout);
      } catch {
        throw new Error(
          `fieldmend exited with ${result.code} and no JSON:\n${result.stdout}${result.stderr}`,
        );
      }
    },
  });
}
