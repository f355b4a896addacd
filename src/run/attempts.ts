import { setTimeout as sleep } from 'node:timers/promises';
import { ApiError, ConflictError } from '../kube/index.js';

const ATTEMPTS = 12;
const FIRST_PAUSE_MS = 25;
const LONGEST_PAUSE_MS = 800;

/** Runs `work` again, a bounded number of times, while the object changes under it. `work` must read afresh. */
export async function untilSettled<T>(work: (isRetry: boolean) => Promise<T>): Promise<T> {
  for (let attempt = 1; ; attempt++) {
    try {
      return await work(attempt > 1);
    } catch (error) {
      if (!isOutOfDate(error)) throw error;
      if (attempt === ATTEMPTS)
        throw new Error(`another writer changed it during each of ${ATTEMPTS} attempts`, { cause: error });
      // Attempts that are spread out do not queue behind each other, and so fit between another's writes.
      await sleep(Math.random() * Math.min(FIRST_PAUSE_MS * 2 ** (attempt - 1), LONGEST_PAUSE_MS));
    }
  }
}

/** A 404 counts, since reading again is what tells a deleted object from a missing endpoint. */
export function isOutOfDate(error: unknown): boolean {
  if (error instanceof ApiError) return !error.admission && (error.code === 409 || error.code === 404);
  return error instanceof ConflictError;
}

/** An error that knows the next step. */
export class Obstacle extends Error {
  override readonly name = 'Obstacle';

  constructor(
    message: string,
    readonly hint: string,
  ) {
    super(message);
  }
}

export class ObjectGone extends Obstacle {
  constructor() {
    super('it has been deleted', 'Nothing was written to it.');
  }
}
