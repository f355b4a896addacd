import type { JsonObject } from '../model/json/index.js';

/** One step of a path that a controller's settings name, as a JSON pointer or a jq expression. */
export type IgnoreStep =
  /** A map's field. On a list, a whole number is a position. */
  | { name: string }
  /** Every list item or map value that has these fields; every one, if there are none. */
  | { where: JsonObject };

/** What the Kustomization, HelmRelease or Application that lists an object says about it. */
export interface Exemptions {
  /** Leave the whole object alone. */
  skip?: { reason: 'ambiguous' | 'opted-out' | 'client-side'; hint: string };
  /** Managers whose entries are wanted. */
  managers: string[];
  /** Paths to leave, with all that is under them. */
  paths: IgnoreStep[][];
}
