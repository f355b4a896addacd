import { UsageError } from '../errors.js';
import { UNPROTECTABLE_RULES, type Rule } from '../guards/index.js';

/** The user's choices, as the flags give them. Saved plans store this. */
export interface Policy {
  to?: string;
  /** Names or globs. */
  from: string[];
  takeEdits: boolean;
  orphans: boolean;
  relabelVersions: boolean;
  unprotect: Rule[];
  /** Each is `[KIND:]PATH`. */
  keep: string[];
  take: string[];
}

export const DEFAULT_POLICY: Policy = {
  from: [],
  takeEdits: false,
  orphans: false,
  relabelVersions: false,
  unprotect: [],
  keep: [],
  take: [],
};

export function parseUnprotected(name: string): Rule {
  const rule = UNPROTECTABLE_RULES.find((candidate) => candidate === name);
  if (rule) return rule;
  const problem =
    name === 'rejected'
      ? 'The rule "rejected" cannot be unprotected: the apply would fail, and Flux with force would then delete and recreate the object.'
      : `"${name}" is not a rule that can be unprotected.`;
  throw new UsageError(problem, `--unprotect takes one of: ${UNPROTECTABLE_RULES.join(', ')}.`);
}
