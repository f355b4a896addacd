import type { FieldSet } from '../model/fieldset/set.js';
import type { KubeObject } from '../model/object/object.js';
import type { MergePatch } from './client-side-patch.js';

/** The server's answer to a dry run. */
export type DryRunResult =
  | { outcome: 'accepted'; object: KubeObject }
  /** `causes` are the fields that the server names. */
  | { outcome: 'refused'; message: string; causes?: string[]; isConflict?: true; isTooLarge?: true }
  | { outcome: 'unsupported' };

/** The questions that may be put to the server about one object, as it was read. None of them writes. */
export interface DryRuns {
  readonly live: KubeObject;
  /** Tries to change the object's content to `desired`. */
  content(desired: KubeObject): Promise<DryRunResult>;
  apply(manifest: KubeObject, manager: string | undefined, force: boolean): Promise<DryRunResult>;
  /** Tries a client-side deployer's patch. */
  merge(patch: MergePatch): Promise<DryRunResult>;
  /** Tries to create another object of this type. `unsupported` also where the user may not, or the request fails. */
  create(object: KubeObject): Promise<DryRunResult>;
  /** The objects of a type, `Kind.group`, in the same namespace. Rejects if they cannot be listed. */
  neighbours(type: string): Promise<KubeObject[]>;
  /** The same, as they will be once the given manifests are deployed. */
  readonly neighboursAfterDeploy?: (type: string) => Promise<KubeObject[]>;
  /** Every field of the object, as the server's schema divides it. Undefined if the server will not say. */
  allFields(): Promise<FieldSet | undefined>;
}

/** The server's words for an apply that does not fit the schema or the entries. It is a 500, which no retry will change. */
export const UNMERGEABLE =
  /failed to (create (typed|manager)|prune fields|merge config|convert)|request to convert CR/;
