import type { KubeObject } from '../model/object/object.js';
import type { Skip } from '../policy/index.js';
import type { Deployer } from './deployer.js';
import { DEPLOYERS } from './list.js';

const OPT_OUTS: NonNullable<Deployer['optOuts']> = [
  ['fieldmend.io/ignore', ['true']],
  ...DEPLOYERS.flatMap(({ optOuts = [] }) => optOuts),
];

/** Why nothing at all may be written to the object, if that is so. An opt-out may be only in Git. */
export function whyHandsOff(object: KubeObject, manifest: KubeObject | undefined): Skip | undefined {
  if (object.metadata.deletionTimestamp) {
    return { reason: 'terminating', hint: 'It is being deleted. If that hangs, look at its finalizers.' };
  }
  for (const { metadata } of manifest ? [object, manifest] : [object]) {
    for (const [key, values] of OPT_OUTS) {
      const marks = [metadata.labels?.[key], metadata.annotations?.[key]];
      const value = marks.find((mark) => mark !== undefined && values.includes(mark.toLowerCase()));
      if (value)
        return { reason: 'opted-out', hint: `It is marked ${key}: ${value}. Remove that to include it.` };
    }
  }
  return undefined;
}
