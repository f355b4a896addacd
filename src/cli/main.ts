import { handle, run } from '@oclif/core';

/** Runs the command line with the copy of oclif that the commands are bundled with. `entry` is bin/run.js's URL. */
export async function main(entry: string): Promise<void> {
  await run(process.argv.slice(2), entry).catch(handle);
}
