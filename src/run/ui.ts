import type { Report } from '../report/index.js';

export type Progress = (text: string) => void;

const BAR_WIDTH = 20;

/** `[########............] 400 of 1000` */
export function progressBar(done: number, total: number): string {
  return `[${'#'.repeat(Math.floor((BAR_WIDTH * done) / total)).padEnd(BAR_WIDTH, '.')}] ${done} of ${total}`;
}

/** What a workflow that writes needs of the person running it. */
export interface Ui {
  progress: Progress;
  /** Says one line that stays on the screen, and shows in a log too. */
  tell(line: string): void;
  /** Shows what is about to be done, and asks if that is `writes` objects and more than none. */
  confirm(preview: Report, writes: number): Promise<boolean>;
  /** From now on an interrupt must let writes in flight finish, and raise `interrupted`. */
  beginWrites(): void;
  interrupted: AbortSignal;
}
