import { stripVTControlCharacters } from 'node:util';
import { spawn } from '@lydell/node-pty';
import { onExit, waitFor } from './processes.js';
import { CLI, cliEnvironment } from './run-cli.js';

export const KEYS = { enter: '\r', down: '\u001b[B', space: ' ', ctrlC: '\u0003' };

/** Runs the built CLI on a real pseudo-terminal. Its modes are printed afterwards, to show the state it was left in. */
export function openTerminal(args, { piped, ...options }) {
  const script = `trap : INT; ${piped ? `cat '${piped}' | ` : ''}"$@"; code=$?; stty -a; exit $code`;
  const env = { ...cliEnvironment(options), TERM: 'xterm-256color' };
  const terminal = spawn('sh', ['-c', script, 'sh', process.execPath, CLI, ...args], {
    cols: 400,
    rows: 50,
    env,
  });
  const release = onExit(() => terminal.kill());
  let raw = '';
  let position = 0;
  terminal.onData((text) => (raw += text));
  const exited = new Promise((resolve) => terminal.onExit(({ exitCode }) => resolve(exitCode))).finally(
    release,
  );
  const screen = () => stripVTControlCharacters(raw).replaceAll('\r', '');

  return {
    type: (...keys) => terminal.write(keys.join('')),
    /** Waits for `text`, and returns all that was printed since the last wait, up to its end. */
    async until(text) {
      await waitFor(`"${text}"`, () => screen().includes(text, position)).catch((error) => {
        throw new Error(`${error.message} in:\n${screen()}`);
      });
      const start = position;
      position = screen().indexOf(text, position) + text.length;
      return screen().slice(start, position);
    },
    async ended() {
      const code = await exited;
      await waitFor("the terminal's modes", () => /icanon[^]*echo/.test(screen()));
      const cursorShown = raw.lastIndexOf('\u001b[?25h') >= raw.lastIndexOf('\u001b[?25l');
      return { code, raw, text: screen(), sane: cursorShown && !/-icanon|-echo\s/.test(screen()) };
    },
  };
}
