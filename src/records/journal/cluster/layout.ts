import { hash } from 'node:crypto';
import type { Cluster } from '../../../kube/index.js';
import type { Header } from '../format.js';

// The cluster's copy of a journal is the same JSON Lines as the file, packed as a series of gzip members.
// Its newest bytes are in one Secret, the head. Older ones move into immutable Secrets, the parts, which the head
// lists. A write to the head is the only step that adds to the copy, so the copy is whole at every moment.

export const SECRET_TYPE = 'fieldmend.io/journal';
export const DEFAULT_NAMESPACE = 'kube-system';
export const LAYOUT_VERSION = 1;

/** Its value is `head` or `part`. */
export const ROLE_LABEL = 'fieldmend.io/journal';
/** For removing old journals. */
export const MONTH_LABEL = 'fieldmend.io/month';

/** The annotations of a head. They can be listed without its data. */
export const ANNOTATIONS = {
  version: 'fieldmend.io/version',
  summary: 'fieldmend.io/summary',
  /** A token of the one process that may add to the copy. */
  writer: 'fieldmend.io/writer',
  /** When that process last showed that it is alive. Empty once it has ended. */
  alive: 'fieldmend.io/alive',
};

export const MOST_UNPACKED_BYTES = 2 ** 30;
export const MOST_PACKED_BYTES = 2 ** 28;

/** The namespace in which a cluster keeps its journals. */
export interface JournalStore {
  cluster: Cluster;
  namespace: string;
}

/** Enough about a run to tell whether its journal is worth reading. */
export interface Summary extends Pick<Header, 'command' | 'user' | 'scope' | 'invokedAs'> {
  /** When it began, or when the latest run that continued its journal did. */
  started: string;
  /** Where it wrote, with `""` for cluster-scoped objects. Absent if there are too many to list. */
  namespaces?: string[];
  /** The `shortUid` of each object that it wrote. Absent if there are too many to list. */
  objects?: string[];
  /** Later forecasts need it: it left deletions for a deployer to carry out, or protected someone's values. */
  handsOver: boolean;
  /** A health check may be open. */
  watching: boolean;
}

/** A head's table of contents. */
export interface Index {
  /** The digest of each part, in order. */
  parts: string[];
  /** The digest of the bytes in the head. */
  tail: string;
  /** The length of the whole journal, unpacked. */
  bytes: number;
}

export const shortUid = (uid: string): string => uid.slice(0, 8);

export const digestOf = (bytes: Buffer): string => hash('sha256', bytes).slice(0, 16);

export const headName = (id: string): string => `fieldmend-run-${id}`;
export const partName = (id: string, digest: string): string => `${headName(id)}-${digest}`;

export function secretPath({ namespace }: JournalStore, name?: string): string {
  return `/api/v1/namespaces/${encodeURIComponent(namespace)}/secrets${name === undefined ? '' : `/${name}`}`;
}
