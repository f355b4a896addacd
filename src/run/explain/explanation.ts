import type { Rule } from '../../guards/index.js';
import type { Path } from '../../model/fieldset/path.js';
import type { Policy } from '../../policy/index.js';
import type { ObjectResult } from '../result.js';
import type { Outline, Party } from './outline.js';

export interface Fix {
  policy: Policy;
  checked: 'server' | 'local';
  /** Everything in the object that the next reconcile then deletes or changes, bookkeeping aside. */
  changes: Path[];
  rollout?: boolean;
  /** Live managers that keep other values in the map or list. */
  remaining: string[];
}

export interface Answer {
  /** What was asked about, or the list or map that is owned as one value with it. */
  path: Path;
  class:
    | 'shared'
    | 'leftover'
    | 'edit'
    | 'orphan'
    | 'blocked'
    | 'foreign'
    | 'owned'
    | 'kept'
    | 'default'
    | 'server'
    | 'skipped';
  /** Whether the deployer owns it, or its manifest has it. */
  declared: boolean;
  /** Every owner but the deployer that makes it stay. */
  blockers: Party[];
  /** The guard that holds it under the flags given. */
  rule?: Rule;
  /** What holds it whatever flag is added. */
  obstacle?: Rule | 'keep';
  fix?: Fix;
  /** What a dry run has shown a deletion from Git to do. */
  deletion?: Deletion;
}

/** `reset`: the server fills in its default. */
export type Deletion = { outcome: 'removed' | 'reset' | 'stays' } | { outcome: 'refused'; message: string };

export interface Explained {
  result: ObjectResult;
  owners: Party[];
  /** The whole object, or the field that was asked about. */
  outline: Outline;
  answer?: Answer;
  warnings: string[];
}
