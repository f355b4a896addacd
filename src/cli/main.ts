import { setFlagsFromString } from 'node:v8';
import { handle, run } from '@oclif/core';

/** Runs the command line with the copy of oclif that the commands are bundled with. `entry` is bin/run.js's URL. */
export async function main(entry: string): Promise<void> {
  // Left to itself, V8 lets garbage grow to three times the data in use, which a run of 10,000 objects cannot afford.
  setFlagsFromString('--heap-growing-percent=100');
  await run(process.argv.slice(2), entry).catch(handle);
}
