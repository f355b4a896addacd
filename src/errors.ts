/** Something the user can put right before anything is done. Printed without a stack trace; exits 2. */
export class UsageError extends Error {
  override readonly name = 'UsageError';
  /** What the suggestion asks the user to choose from, a line each. */
  choices: string[] = [];

  constructor(
    message: string,
    /** What to try next. */
    readonly suggestion: string,
    /** Among several clusters, this ends the whole run and not just one cluster's part. */
    readonly concernsEveryCluster = false,
  ) {
    super(message);
  }
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}
