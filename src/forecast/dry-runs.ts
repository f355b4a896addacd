import type { FieldSet } from '../model/fieldset/set.js';
import type { KubeObject } from '../model/object/object.js';

/** The server's answer to a dry run. */
export type Trial =
  | { outcome: 'accepted'; object: KubeObject }
  | { outcome: 'refused'; message: string }
  | { outcome: 'unsupported' };

/** The questions that may be put to the server about one object, as it was read. None of them writes. */
export interface DryRuns {
  readonly live: KubeObject;
  /** Tries to change the object's content to `desired`. */
  content(desired: KubeObject): Promise<Trial>;
  /** Every field of the object, as the server's schema divides it. Undefined if the server will not say. */
  shape(): Promise<FieldSet | undefined>;
}
