import { closeSync, openSync } from 'node:fs';
import { ReadStream } from 'node:tty';
import type { DistinctQuestion } from 'inquirer';

type Unnamed<Each> = Each extends unknown ? Omit<Each, 'name'> : never;

const KEYBOARD = process.platform === 'win32' ? 'CONIN$' : '/dev/tty';
let readsKeyboard = false;

export function hasTerminal(): boolean {
  return (readsKeyboard || process.stdin.isTTY) && process.stderr.isTTY;
}

/** Takes answers from the terminal itself, if there is one, for a command whose standard input holds manifests. */
export function useKeyboard(): void {
  try {
    closeSync(openSync(KEYBOARD, 'r+'));
    readsKeyboard = true;
  } catch {
    readsKeyboard = false;
  }
}

/** Asks on stderr. Ctrl-C interrupts the command as it does anywhere else, and the answer is then undefined. */
export async function ask<Answer>(question: Unnamed<DistinctQuestion>): Promise<Answer | undefined> {
  const { default: inquirer } = await import('inquirer');
  const keyboard = readsKeyboard ? new ReadStream(openSync(KEYBOARD, 'r+')) : undefined;
  const prompt = inquirer.createPromptModule({ input: keyboard, output: process.stderr });
  try {
    const { answer } = await prompt([{ ...question, name: 'answer' }]);
    return answer as Answer;
  } catch (error) {
    if (!(error instanceof Error) || !['ExitPromptError', 'AbortPromptError'].includes(error.name))
      throw error;
    process.emit('SIGINT', 'SIGINT');
    return undefined;
  } finally {
    keyboard?.destroy();
  }
}
