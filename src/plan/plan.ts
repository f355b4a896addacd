import type { Rule } from '../guards/index.js';
import type { Path } from '../model/fieldset/path.js';
import type { FieldSet } from '../model/fieldset/set.js';
import type { KubeObject } from '../model/object/object.js';
import { DELETER } from '../model/ownership/entry.js';
import type { Owner, Skip } from '../policy/index.js';

/** What becomes of one owner's claim on one path. */
export interface Decision {
  path: Path;
  owner: Owner;
  /**
   * A `value` is a leaf or a list item. A `part` lies inside an item and shares its fate.
   * A `container` is a map or list, which holds values but is not one.
   */
  kind: 'value' | 'part' | 'container';
  class: 'shared' | 'leftover' | 'edit' | 'orphan' | 'blocked';
  action: 'take' | 'keep' | 'leave';
  rule?: Rule;
  /** With `take`: the claim is only dropped, since this owner stays and the target is not one. */
  heldBy?: string;
  bookkeeping?: true;
  /** For a container: nothing in it stays, so it goes as well. */
  emptied?: true;
  /** Taken if the server would bring it back at the same value, and only then. */
  ifDefault?: true;
  /** Decided by `--keep` or `--take`. */
  explicit?: true;
  /** With `keep`: under fieldmend-held rather than fieldmend-kept. */
  held?: true;
  /** The release declares it, and only other managers own it. */
  contested?: true;
}

export interface Relabel {
  manager: string;
  /** The entry's id before the move. */
  id: string;
  from: string;
  to: string;
  removed: boolean;
}

/** What to do with one object's managedFields. Plain data. */
export interface Plan {
  status: 'clean' | 'fixable' | 'review' | 'skipped';
  /** Why no fields are taken. Versions may still be repaired, and the status is then `fixable`. */
  skip?: Skip;
  target?: string;
  /** The version at which the object is read, and in which the paths are meant. */
  apiVersion: string;
  staleManagers: string[];
  relabels: Relabel[];
  decisions: Decision[];
  /** Paths that the last-applied annotation names and nobody owns. They may be gone. */
  suspects: Path[];
  /** The suspects were found in the live object, and are not defaults. */
  suspectsConfirmed?: true;
  /** Shared claims are dropped rather than handed over: the target has no Apply entry to add them to. */
  dropsClaims?: true;
  /** Declared fields that the target's new entry gets besides. Their other owners stay. */
  alsoClaims?: FieldSet;
}

/** Whether the decision changes managedFields. */
export function moves({ action, owner, held }: Decision): boolean {
  return (
    action === 'take' || (action === 'keep' && owner.role !== 'kept' && !(held && owner.role === 'held'))
  );
}

/** Whether the next reconcile will remove the path. It may come back as a default. */
export function prunes(decision: Decision): boolean {
  return decision.action === 'take' && decision.class !== 'shared' && decision.heldBy === undefined;
}

/** The values with a decision that passes the test. Each comes once, though several owners may claim it. */
export function valuePaths({ decisions }: Plan, test: (decision: Decision) => boolean): Path[] {
  return [
    ...new Set(decisions.filter((each) => each.kind === 'value' && test(each)).map(({ path }) => path)),
  ];
}

export function needsReview({ action, kind, rule, owner, contested }: Decision): boolean {
  if (action !== 'leave' || kind !== 'value' || rule === 'opted-out') return false;
  return owner.role !== 'live' || owner.takeable === true || contested === true;
}

/** A run that was cut short between its two writes leaves one. */
export function hasDeleterEntry({ metadata }: KubeObject): boolean {
  return metadata.managedFields?.some(({ manager }) => manager === DELETER) ?? false;
}
