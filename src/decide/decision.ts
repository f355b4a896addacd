import type { Blockers, Owner, Skip, Subject, Unrecorded } from '../compare/index.js';
import type { Rule } from '../guards/index.js';
import type { Path } from '../model/fieldset/path.js';
import type { FieldSet } from '../model/fieldset/set.js';
import type { KubeObject } from '../model/object/object.js';
import { DELETER, type Identity } from '../model/ownership/entry.js';
import type { Policy } from '../policy/index.js';
import type { Intent, Role } from './presets.js';

/** The facts about an object, and the user's choices for it. */
export type SubjectWithPolicy = Subject & { policy: Policy; intent: Intent };

/** What the rules say of one claim. rules.ts defines the actions, and explains each reason where it gives it. */
export interface Outcome {
  action: 'remove' | 'transfer' | 'protect' | 'leave';
  reason: Reason;
  /** The guard behind it. */
  rule?: Rule;
  /** The flag that would free the field: `--take` with its path, `--from` with its manager, or `--orphans`. */
  override?: 'take' | 'from' | 'orphans';
  /** With `protect`: under fieldmend-held, where every run judges it again, rather than under fieldmend-kept. */
  held?: true;
  /** With `other-owner`: the manager that stays. */
  heldBy?: string;
  /** It is removed if the server would bring it back at the same value, and only then. */
  ifDefault?: true;
  /** The Helm release declares it, and only other managers own it. */
  contested?: true;
}

export type Reason =
  | 'declared'
  | 'leftover'
  | 'bookkeeping'
  | 'default'
  | 'take-flag'
  | 'keep-flag'
  | 'guard'
  | 'kept-earlier'
  | 'other-owner'
  | 'active-manager'
  | 'foreign'
  | 'hand-edit'
  | 'in-atomic-map'
  | 'unowned'
  | 'maybe-default'
  | 'never-pruned'
  | 'contents';

/** What becomes of one owner's claim on one path. */
export interface Decision extends Outcome {
  path: Path;
  owner: Owner;
  role: Role;
  /**
   * A `value` is a leaf or a list item. A `part` lies inside an item and shares its outcome.
   * A `container` is a map or list, which holds values but is not one.
   */
  kind: 'value' | 'part' | 'container';
  /** The deployer declares it, or has dropped it and will delete it by itself once it is the only owner. */
  isDeployers: boolean;
  bookkeeping?: true;
  /** The deployer's next apply would delete it even without fieldmend. */
  goesAnyway?: true;
  /** For a container: nothing in it stays, so it goes as well. */
  emptied?: true;
}

/** What dry runs have shown. */
export interface Findings extends Unrecorded {
  /** Paths that come back at the same value when removed. */
  defaults?: FieldSet;
  /** What must stay, by guard. */
  holds?: ReadonlyMap<Rule, FieldSet>;
  /** Kept paths that are to be judged again as leftovers. */
  released?: FieldSet;
  /** The server can be asked, so what fieldmend-held has is judged again. */
  rejudge?: boolean;
  /** What is in the way of the deployer's next apply. */
  blockers?: Blockers;
  /** The repair restarts the pods, whatever becomes of a restart stamp. */
  restartsAnyway?: boolean;
}

export interface Relabel {
  manager: string;
  /** The entry's id before the move. */
  id: string;
  from: string;
  to: string;
  removed: boolean;
}

/** What to do with one object. Plain data. */
export interface Plan {
  status: 'clean' | 'fixable' | 'review' | 'skipped';
  /** Why no field is decided on. Versions may still be repaired, and the status is then `fixable`. */
  skip?: Skip;
  /** There is work to do, but the deployer is only inferred, and the user has not confirmed it. */
  needsConsent?: true;
  /** The deployer's manager name. */
  deployer?: string;
  /** The version at which the object is read, and in which the paths are meant. */
  apiVersion: string;
  staleManagers: string[];
  relabels: Relabel[];
  decisions: Decision[];
  /** The entry that receives what is transferred or removed. Without one, every claim stays where it is. */
  newOwner?: Identity;
  /** Declared fields that the new owner gets besides. Their other owners stay. */
  alsoClaims?: FieldSet;
  /** With blockers: the decisions that leave one of them in the way. */
  stillBlocking?: Decision[];
  /** Paths that the last-applied annotation names and nobody owns. They may be gone. */
  suspects: Path[];
  /** The suspects were found in the live object, and are not defaults. */
  suspectsConfirmed?: true;
}

export const removes = ({ action }: Decision): boolean => action === 'remove';

/** Whether the owner gives the claim up, to the deployer or to another owner. */
export const frees = ({ action }: Outcome): boolean => action === 'remove' || action === 'transfer';

/** Whether the decision changes managedFields. */
export function moves(decision: Decision): boolean {
  const { action, role, held } = decision;
  if (action !== 'protect') return frees(decision);
  const isThereAlready = role === 'kept' || (role === 'held' && held === true);
  return !isThereAlready;
}

/** The values with a decision that passes the test. Each comes once, though several owners may claim it. */
export function valuePaths({ decisions }: Plan, test: (decision: Decision) => boolean): Path[] {
  // A comparison has one array for each path, so a Set can tell them apart.
  return [
    ...new Set(decisions.filter((each) => each.kind === 'value' && test(each)).map(({ path }) => path)),
  ];
}

/** A run that was cut short between its two writes leaves one. */
export function hasDeleterEntry({ metadata }: KubeObject): boolean {
  return metadata.managedFields?.some(({ manager }) => manager === DELETER) ?? false;
}
