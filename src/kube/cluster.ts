import type { Json } from '../model/json/value.js';

export interface Request {
  method: 'GET' | 'PATCH' | 'POST';
  /** From the API's root, already URL-encoded. */
  path: string;
  query?: Record<string, string | undefined>;
  accept?: string;
  contentType?: string;
  body?: unknown;
  /** Gives up on the request. Leave it off a real write, whose outcome must be learnt. */
  signal?: AbortSignal;
}

/** A connection to the cluster of one kubeconfig context. */
export interface Cluster {
  readonly context: string;
  readonly server: string;
  /** The context's namespace, else that of the pod that this runs in, else `default`. */
  readonly namespace: string;
  /**
   * Resolves to the parsed answer, or rejects with an `ApiError` or a `ConnectionError`.
   * Reads and dry runs are retried. A real write is repeated only where it surely did not happen.
   */
  request(request: Request): Promise<Json>;
  close(): void;
}
