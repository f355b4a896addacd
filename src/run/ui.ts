import type { AppFailure } from '../deployers/index.js';
import type { ExpiredRule } from '../policy/index.js';
import type { RunName } from './past/run-name.js';
import type { DeployerLine, ObjectResult } from './result.js';

export type Progress = (text: string) => void;

const BAR_WIDTH = 20;

/** `[########............] 400 of 1000` */
export function progressBar(done: number, total: number): string {
  return `[${'#'.repeat(Math.floor((BAR_WIDTH * done) / total)).padEnd(BAR_WIDTH, '.')}] ${done} of ${total}`;
}

/** Takes what a run finds in one cluster, or in files. */
export interface Results {
  /**
   * Counts the object. It is listed if it has something to say, or the user has asked for it.
   * Returns the function that takes it out again.
   */
  add(result: ObjectResult, isAskedFor?: boolean): () => void;
  /** Adds the object in place of what was listed of it. With `wasRead`, one that is not listed was counted as clean. */
  replace(result: ObjectResult, wasRead: boolean): void;

  /** About the run as a whole. */
  warn(...warnings: string[]): void;
  /** Something that could not be read or written, which makes the run incomplete. */
  addGap(resource: string, message: string): void;
  addFailingApp(failure: AppFailure): void;
  addDeployer(line: DeployerLine): void;
  addRun(run: RunName): void;
  expired: ExpiredRule[];
  /** Whether there is a gap, or an object has failed. */
  readonly isIncomplete: boolean;
}

/** What a workflow that only reads needs of the person running it. */
export interface Output {
  progress: Progress;
  /** From now on, nothing that is printed may hold these values. */
  hide: (values: string[]) => void;
  /** The same for each call with one context. Files have none. */
  resultsFor: (context?: string) => Results;
}

/** What a workflow that writes needs besides. */
export interface Ui extends Output {
  /** Says one line that stays on the screen, and shows in a log too. */
  tell(line: string): void;
  /** Shows the context's results so far with what `addPlanned` adds, and asks if that is `writes` objects and more than none. */
  confirm: (context: string, addPlanned: (preview: Results) => void, writes: number) => Promise<boolean>;
  /** From now on an interrupt must let writes in flight finish, and raise `interrupted`. */
  beginWrites(): void;
  interrupted: AbortSignal;
}
