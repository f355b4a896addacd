import { planObject } from '../../src/decide/index.js';
import { DEFAULT_POLICY } from '../../src/policy/policy.js';
import { subjectOf } from '../../src/run/load/subject.js';

/** The subject that a scan would make of the object, with `next` as its source. */
export const subjectFor = (live, { policy, next, ...known } = {}) =>
  subjectOf(
    live,
    { policy: { ...DEFAULT_POLICY, ...policy }, source: { find: () => next } },
    { whole: false, ...known },
  );

export const planFor = (live, options?, findings?) => planObject(subjectFor(live, options), findings);
