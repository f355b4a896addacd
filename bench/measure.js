import { closeSync, openSync, readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { start, tempDir } from '../test/support/processes.js';

const dir = tempDir('bench');
const [OUTPUT, USAGE] = [join(dir, 'output'), join(dir, 'usage')];
const PRELOAD = fileURLToPath(new URL('usage.cjs', import.meta.url));

/** Times one whole process, with its output going to a file. For a Node script it also gives CPU and peak memory. */
export async function timeProcess(program, args, env) {
  rmSync(USAGE, { force: true });
  const isNode = program === process.execPath;
  const output = openSync(OUTPUT, 'w');
  const began = performance.now();
  const { code, stderr } = await start(program, isNode ? ['--require', PRELOAD, ...args] : args, {
    env: { ...env, BENCH_USAGE_FILE: USAGE },
    stdio: ['ignore', output, 'pipe'],
  }).result;
  const seconds = (performance.now() - began) / 1000;
  closeSync(output);
  const hasFoundDifferences = code === 1 && args.includes('diff');
  if (code !== 0 && !hasFoundDifferences)
    throw new Error(`${program} ${args.join(' ')} exited with ${code}\n${stderr}`);
  if (!isNode) return { seconds };
  const { maxRSS, userCPUTime, systemCPUTime } = JSON.parse(readFileSync(USAGE, 'utf8'));
  return { seconds, cpu: (userCPUTime + systemCPUTime) / 1e6, megabytes: (maxRSS * 1024) / 1e6 };
}

export const lastOutput = () => readFileSync(OUTPUT, 'utf8');

/** Runs the contenders in turn, `runs` times over, so that drift hits all alike. */
export async function compare(runs, contenders) {
  const samples = Object.fromEntries(Object.keys(contenders).map((name) => [name, []]));
  for (let run = 0; run < runs; run++) {
    for (const [name, contender] of Object.entries(contenders)) samples[name].push(await contender());
  }
  return Object.fromEntries(Object.entries(samples).map(([name, results]) => [name, summarize(results)]));
}

/** Median times, and the highest memory. */
function summarize(results) {
  const sorted = (figure) => results.map((result) => result[figure] ?? 0).sort((a, b) => a - b);
  const median = (values) => (values[(values.length - 1) >> 1] + values[values.length >> 1]) / 2;
  return {
    seconds: median(sorted('seconds')),
    cpu: median(sorted('cpu')),
    megabytes: sorted('megabytes').at(-1),
  };
}

export const row = (what, result) => console.log(`  ${what.padEnd(52)}${result}`);
export const times = (ratio) => `${ratio.toFixed(2)} times`;
export const figures = ({ seconds, cpu, megabytes }) =>
  `${seconds.toFixed(2)} s${megabytes ? `, ${cpu.toFixed(2)} s of CPU, ${Math.round(megabytes)} MB` : ''}`;
