import type { Rule } from '../guards/index.js';
import type { FieldSet } from '../model/fieldset/set.js';
import type { KubeObject } from '../model/object/object.js';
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
  /** What the deployer will apply, where that is known. */
  next?: KubeObject;
  /** What the target owns only because an earlier migration gave it that to delete. */
  pending?: FieldSet;
}

/** How one object is deployed. */
export interface Delivery extends Cast, Exemptions {
  /** Why nothing at all may be written. With just a `skip`, API versions are still repaired. */
  handsOff?: Skip;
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
}
