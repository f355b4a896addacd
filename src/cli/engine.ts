import { setFlagsFromString } from 'node:v8';

const LONG_RUN_MS = 2500;

/** Sets V8 up for a short run, and for a long one once it proves to be that. */
export function tuneEngine(): void {
  // Only a long run earns back the time that the optimiser's inlining takes.
  setFlagsFromString('--no-turbo-inlining');
  setTimeout(() => {
    setFlagsFromString('--turbo-inlining');
    // V8 lets the heap grow fourfold between collections, and in a long run spent pages fill it.
    setFlagsFromString('--heap-growing-percent=60');
  }, LONG_RUN_MS).unref();
}
