import { fixIntent, migrateIntent, planObject } from '../../src/decide/index.js';
import { subjectOf } from '../../src/run/load/subject.js';

export const DEFAULT_POLICY = {
  from: [],
  takeEdits: false,
  orphans: false,
  relabelVersions: false,
  unprotect: [],
  keep: [],
  take: [],
};

/** What `migrate` makes of these flags, or with `fix: true` among them, what `fix` does. */
export function instructionsFor({ fix, ...flags } = {}) {
  const policy = { ...DEFAULT_POLICY, ...flags };
  return { policy, intent: (fix ? fixIntent : migrateIntent)(policy) };
}

/** The subject that a scan would make of the object, with `next` as its source. */
export const subjectFor = (live, { policy, next, ...known } = {}) =>
  subjectOf(live, { ...instructionsFor(policy), source: { find: () => next } }, { whole: false, ...known });

export const planFor = (live, options?, findings?) => planObject(subjectFor(live, options), findings);
