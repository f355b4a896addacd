import type { Path } from '../model/fieldset/path.js';
import type { FieldSet } from '../model/fieldset/set.js';
import type { OwnerTree } from '../model/ownership/tree.js';
import type { By } from './managers.js';
import type { Owner } from './owners.js';
import type { Wanted } from './wanted.js';

/** One way in which an object is not as its deployer would install it. It is about a leaf or a list item. */
export interface Difference {
  path: Path;
  /**
   * - `extra`: the field is live, and the deployer does not declare it.
   * - `changed`: the deployer declares another value.
   * - `missing`: the deployer declares it, and it is not live.
   * - `co-owned`: the deployer declares it, and another manager owns it.
   */
  kind: 'extra' | 'changed' | 'missing' | 'co-owned';
  /** Who owns the field. For a list item that has no owner itself, who owns its parts. */
  owners: readonly Owner[];
  /** For `extra`: the deployer's last apply had it. What differs inside it is listed too. */
  dropped?: true;
  /** For `extra`: it may be declared after all, and only a manifest could tell. */
  unclear?: true;
}

/** How one object differs from what its deployer wants. */
export interface Comparison {
  /** Parents come before their parts. */
  differences: Difference[];
  /** Who owns each path. */
  tree: OwnedNode;
  wanted: Wanted;
}

export type OwnedNode = OwnerTree<Owner>;

/** What the next deploy would do with an object. The last two are for one that leaves the deploy. */
export type ApplyVerdict = 'passes' | 'new' | 'conflict' | 'refused' | 'stuck' | 'deletes' | 'abandons';

/** What is in the way of the deployer's next apply. */
export interface Blockers {
  /** Declared values whose other owners make an unforced apply fail. */
  conflicts: Path[];
  /** What the manifest lacks and must go, with all that is in it. */
  removals: Path[];
  /** Every field of the object, as far as is known. */
  allFields: FieldSet;
}

/** A field stays as long as any of its owners wants it, so the one with the strongest claim comes first. */
const STRONGEST_FIRST: By[] = [
  'kept',
  'controller',
  'unknown',
  'restore',
  'person',
  'former-deployer',
  'deployer',
  'nobody',
];

/** Whom a difference is put down to. */
export function authorOf({ kind, owners, dropped }: Difference): { by: By; owner?: Owner } {
  const rank = ({ by }: Owner) => STRONGEST_FIRST.indexOf(by);
  const [owner] = owners.toSorted((a, b) => rank(a) - rank(b));
  if (!owner || owner.by === 'nobody') return { by: dropped ? 'deployer' : 'nobody' };
  // A client-side deployer deletes only what its last manifest had, so it has lost track of any other extra field.
  const isLost = owner.by === 'deployer' && kind === 'extra' && !dropped;
  return { by: isLost ? 'former-deployer' : owner.by, owner: owner.operation ? owner : undefined };
}
