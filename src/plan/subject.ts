import type { Rule } from '../guards/index.js';
import type { Path } from '../model/fieldset/path.js';
import type { FieldSet } from '../model/fieldset/set.js';
import type { KubeObject } from '../model/object/object.js';
import type { Entry } from '../model/ownership/entry.js';
import type { Versions } from '../model/ownership/versions.js';
import type { Cast, Exemptions, Policy, Skip } from '../policy/index.js';

/** An object, and all that is known about it before the server is asked anything. */
export interface Subject {
  live: KubeObject;
  /** The object has its content, not just its metadata. */
  whole: boolean;
  versions?: Versions;
  policy: Policy;
  delivery: Delivery;
  basis: Basis;
  /** What the deployer last applied, where a record tells. Otherwise its Apply entry stands for that. */
  last?: KubeObject;
  /** What it will apply, where that or `last` is known. */
  next?: KubeObject;
  /** What the target owns only because an earlier migration gave it that to delete. */
  pending?: FieldSet;
}

/** Where the desired state comes from. `ownership` is a guess, with no values. */
export type Basis = 'source' | 'release' | 'last-applied' | 'ownership';

/** How one object is deployed. */
export interface Delivery extends Cast, Exemptions {
  /** Why nothing at all may be written. With just a `skip`, API versions are still repaired. */
  handsOff?: Skip;
  /** Set where it applies client-side and `last` is known: why its leftovers stay without `--now`. */
  clientSide?: Skip;
  /** Its applies do not force, and so can conflict. */
  unforced?: boolean;
  /** It makes its own Update entry part of its Apply entry before it applies. */
  absorbs?: boolean;
  /** A rendered manifest may lack Secret data that a real apply would have. */
  omitsSecrets?: boolean;
  /** Whether it takes this entry over by itself, unguarded. */
  takesOver?(entry: Entry): boolean;
  /** Why ownership may be a poor guide to Git: the last apply failed, or a stale manager wrote after it. */
  doubt?: 'failing' | 'overwritten';
}

/** What dry runs have shown. */
export interface Findings {
  /** Unowned paths that were seen in the live object. */
  orphans?: FieldSet;
  /** Paths that come back at the same value when removed. */
  defaults?: FieldSet;
  /** What must stay, by rule. */
  holds?: ReadonlyMap<Rule, FieldSet>;
  /** Kept paths that are to be judged again as leftovers. */
  released?: FieldSet;
  /** Leftovers that `--now` only hands over, because they can go only together with the deployer's next apply. */
  premature?: FieldSet;
  /** The server can be asked, so what fieldmend-held has is judged again. */
  rejudge?: boolean;
  /** With these, nothing else is decided. */
  blockers?: Blockers;
}

export type ApplyVerdict = 'passes' | 'new' | 'conflict' | 'refused' | 'stuck';

export interface Blockers {
  /** Declared values whose other owners make an unforced apply fail. */
  conflicts: Path[];
  /** What the manifest lacks and must go, with all that is in it. */
  removals: Path[];
  /** Every field of the object, as far as is known. */
  shape: FieldSet;
}
