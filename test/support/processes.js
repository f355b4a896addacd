import { spawn } from 'node:child_process';
import { closeSync, mkdtempSync, openSync, readFileSync, realpathSync, rmSync } from 'node:fs';
import { createServer } from 'node:net';
import { tmpdir } from 'node:os';
import { basename, join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';

const cleanups = new Set();

/** Ends every process and removes every temporary folder that is still there. */
export function cleanUp() {
  // Newest first, so that a process ends before its folder goes.
  for (const cleanup of [...cleanups].reverse()) cleanup();
  cleanups.clear();
}

process.on('exit', cleanUp);
for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP']) {
  process.once(signal, () => {
    cleanUp();
    if (process.listenerCount(signal) === 0) process.kill(process.pid, signal);
  });
}

/** Runs a synchronous `cleanup` when this process exits or is signalled. Returns a function that cancels it. */
export function onExit(cleanup) {
  cleanups.add(cleanup);
  return () => cleanups.delete(cleanup);
}

export function removeDir(dir) {
  rmSync(dir, { recursive: true, force: true, maxRetries: 5 });
}

/** A fresh folder, removed when this process ends. */
export function tempDir(label = 'test') {
  const dir = realpathSync(mkdtempSync(join(tmpdir(), `fieldmend-${label}-`)));
  onExit(() => removeDir(dir));
  return dir;
}

/** Starts a program. `result` resolves to its exit and output, whatever the exit code. */
export function start(program, args, options = {}) {
  const child = spawn(program, args, options);
  const release = onExit(() => child.kill('SIGKILL'));
  const output = { stdout: '', stderr: '' };
  child.stdout?.setEncoding('utf8').on('data', (text) => (output.stdout += text));
  child.stderr?.setEncoding('utf8').on('data', (text) => (output.stderr += text));
  // A program may exit without reading its input.
  child.stdin?.on('error', () => {});
  const result = new Promise((resolve, reject) => {
    child.on('error', reject);
    child.on('close', (code, signal) => resolve({ code, signal, ...output }));
  }).finally(release);
  return { child, output, result };
}

export function run(program, args, { stdin, ...options } = {}) {
  const { child, result } = start(program, args, options);
  child.stdin?.end(stdin);
  return result;
}

/** Like `run`, but a failure throws, with the program's output. */
export async function mustRun(program, args, options) {
  const result = await run(program, args, options);
  if (result.code === 0) return result;
  const command = [basename(program), ...args].join(' ');
  throw new Error(`${command} exited with ${result.code ?? result.signal}\n${result.stdout}${result.stderr}`);
}

/** Starts a server that logs to `logFile` and ends, at the latest, with this process. */
export function startDaemon(program, args, { logFile, ...options }) {
  const log = openSync(logFile, 'a');
  const { child, result } = start(program, args, { ...options, stdio: ['ignore', log, log] });
  closeSync(log);
  let ending;
  const ended = result.then(
    ({ code, signal }) => (ending = `exited with ${code ?? signal}`),
    (error) => (ending = `did not start: ${error.message}`),
  );
  return {
    pid: child.pid,
    assertRunning() {
      if (ending === undefined) return;
      const lastLines = readFileSync(logFile, 'utf8').slice(-3000);
      throw new Error(`${basename(program)} ${ending}\n${lastLines}`);
    },
    // The state is disposable, and kube-apiserver's graceful shutdown can take a minute.
    async stop() {
      child.kill('SIGKILL');
      await ended;
    },
  };
}

/** Polls until `check` returns something truthy, and returns that. An error from `check` ends the wait. */
export async function waitFor(what, check, { timeout = 60_000, interval = 100 } = {}) {
  const deadline = Date.now() + timeout;
  for (;;) {
    const value = await check();
    if (value) return value;
    if (Date.now() > deadline) throw new Error(`Gave up after ${timeout / 1000} s waiting for ${what}`);
    await sleep(interval);
  }
}

/** Entries are dated to the second, so a write is only "later" once the next one has begun. */
export function nextSecond() {
  return sleep(1010 - (Date.now() % 1000));
}

/** Binds a server to a free port of 127.0.0.1, and returns the port. */
export function listen(server) {
  return new Promise((resolve, reject) => {
    server.once('error', reject).listen(0, '127.0.0.1', () => resolve(server.address().port));
  });
}

export async function freePorts(count) {
  const servers = Array.from({ length: count }, () => createServer());
  const ports = await Promise.all(servers.map(listen));
  await Promise.all(servers.map((server) => new Promise((resolve) => server.close(resolve))));
  return ports;
}
