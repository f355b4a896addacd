import type { Report } from '../report/index.js';

export const EXIT = { done: 0, found: 1, usage: 2, incomplete: 3, interrupted: 130 } as const;

/** `found`: the command's own check has failed. An incomplete run outranks that. */
export function exitCodeOf({ errors, summary, objects }: Report, found = false): number {
  if (errors.length > 0 || summary.failed > 0 || objects.some(({ notRestored }) => notRestored))
    return EXIT.incomplete;
  return found ? EXIT.found : EXIT.done;
}

/**
 * Whether `check` has left out a manifest that it should have checked. An object that is ignored or opted out is left
 * out on purpose. With no manifests given, so is one that a release lists and another deployer has taken over.
 */
export function hasUnchecked({ skipped }: Report, wereGiven: boolean): boolean {
  const onPurpose = ['ignored', 'opted-out', ...(wereGiven ? [] : ['unmanaged'])];
  return Object.keys(skipped).some((reason) => !onPurpose.includes(reason));
}
