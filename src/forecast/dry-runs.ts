import type { FieldSet } from '../model/fieldset/set.js';
import type { KubeObject } from '../model/object/object.js';
import type { MergePatch } from './client-side-patch.js';

/** The server's answer to a dry run. */
export type DryRunResult = { outcome: 'accepted'; object: KubeObject } | Refused | { outcome: 'unsupported' };

export interface Refused {
  outcome: 'refused';
  message: string;
  /** The HTTP status. Absent where fieldmend itself has found the fault. */
  code?: number;
  /** The fields that the server names. */
  causes?: string[];
  isConflict?: true;
  isTooLarge?: true;
  /** The user lacks a right, whatever the object holds. */
  isForbidden?: true;
}

/** Marks a request as the deployer's own, so that every answer which would fail the deploy is a refusal. */
export interface Sending {
  /** The server is to refuse a field that the type does not have. */
  isStrict?: boolean;
  /** The deployer has the user's rights, so their lack is a refusal too. */
  hasUsersRights?: boolean;
}

/** The questions that may be put to the server about one object, as it was read. None of them writes. */
export interface DryRuns {
  readonly live: KubeObject;
  /** Tries to change the object's content to `desired`. */
  content(desired: KubeObject): Promise<DryRunResult>;
  apply(
    manifest: KubeObject,
    manager: string | undefined,
    force: boolean,
    sending?: Sending,
  ): Promise<DryRunResult>;
  /** Tries a client-side deployer's patch. */
  merge(patch: MergePatch, sending?: Sending): Promise<DryRunResult>;
  /** Tries to create an object of this type. Without `sending`, a request that fails is `unsupported`. */
  create(object: KubeObject, sending?: Sending): Promise<DryRunResult>;
  /** The objects of a type, `Kind.group`, in the same namespace. Rejects if they cannot be listed. */
  neighbours(type: string): Promise<KubeObject[]>;
  /** The same, as they will be once the given manifests are deployed. */
  readonly neighboursAfterDeploy?: (type: string) => Promise<KubeObject[]>;
  /** Every field of the object, as the server's schema divides it. Undefined if the server will not say. */
  allFields(): Promise<FieldSet | undefined>;
}

/** The server's words for an apply that does not fit the schema or the entries. It is a 500, which no retry will change. */
export const UNMERGEABLE =
  /failed to (create (typed|manager)|prune fields|merge config|convert)|request to convert CR|^(errors:\s+)?\.(?=\w)/;

/** Whether the server could not convert the object to the API version of one of its entries. */
export function failsOnAnEntry(answer: DryRunResult): boolean {
  return (
    answer.outcome === 'refused' &&
    UNMERGEABLE.test(answer.message) &&
    !answer.message.includes('failed to create typed')
  );
}
