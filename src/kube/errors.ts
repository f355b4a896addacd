export type Admission = 'denied' | 'unreachable' | 'no-dry-run';

type ApiFailure = Pick<ApiError, 'code' | 'reason' | 'message'> & Partial<ApiError>;

/** The server answered, and not with success. */
export class ApiError extends Error {
  override readonly name = 'ApiError';
  declare readonly code: number;
  declare readonly reason: string;
  /** A real write that the server may have stored all the same. Only reading back can tell. */
  readonly mayHaveApplied: boolean = false;
  /** Set where a webhook or an admission policy is the cause. */
  declare readonly admission?: Admission;
  declare readonly retryAfterMs?: number;
  /** Where a list whose `continue` has expired can go on. */
  declare readonly continueToken?: string;
  /** The fields that a conflict or a refusal names. */
  readonly causes: string[] = [];

  constructor({ message, ...failure }: ApiFailure) {
    super(message);
    Object.assign(this, failure);
  }
}

/**
 * `unreachable`: nothing was sent. `lost`: the connection broke, or the answer was cut short.
 * `garbled`: something other than an API server answered.
 */
export type ConnectionFault = 'unreachable' | 'lost' | 'timeout' | 'garbled' | 'tls' | 'credentials';

/** No usable answer came. */
export class ConnectionError extends Error {
  override readonly name = 'ConnectionError';

  constructor(
    message: string,
    /** A real write that the server may have stored all the same. Only reading back can tell. */
    readonly mayHaveApplied = false,
    readonly fault: ConnectionFault = 'lost',
  ) {
    super(message);
  }
}

/** Whether `Cluster.request` failed for a reason outside the program. */
export function isRequestError(error: unknown): error is ApiError | ConnectionError {
  return error instanceof ApiError || error instanceof ConnectionError;
}

export function hasCode(error: unknown, ...codes: number[]): error is ApiError {
  return error instanceof ApiError && codes.includes(error.code);
}

/** Turns a failed request into undefined. */
export async function orUndefined<T>(request: Promise<T>): Promise<T | undefined> {
  try {
    return await request;
  } catch (error) {
    if (!isRequestError(error)) throw error;
    return undefined;
  }
}
