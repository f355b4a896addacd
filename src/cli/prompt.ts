import type { DistinctQuestion } from 'inquirer';

type Unnamed<Each> = Each extends unknown ? Omit<Each, 'name'> : never;

export function hasTerminal(): boolean {
  return process.stdin.isTTY && process.stderr.isTTY;
}

/** Asks on stderr. Ctrl-C interrupts the command as it does anywhere else, and the answer is then undefined. */
export async function ask<Answer>(question: Unnamed<DistinctQuestion>): Promise<Answer | undefined> {
  const { default: inquirer } = await import('inquirer');
  const prompt = inquirer.createPromptModule({ output: process.stderr });
  try {
    const { answer } = await prompt([{ ...question, name: 'answer' }]);
    return answer as Answer;
  } catch (error) {
    if (!(error instanceof Error) || !['ExitPromptError', 'AbortPromptError'].includes(error.name))
      throw error;
    process.emit('SIGINT', 'SIGINT');
    return undefined;
  }
}
