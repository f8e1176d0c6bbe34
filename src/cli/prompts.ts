import inquirer, { type DistinctQuestion } from 'inquirer';
import { Interrupted } from '../errors.ts';

type WithoutName<Kind> = Kind extends unknown ? Omit<Kind, 'name'> : never;

export type Question = WithoutName<DistinctQuestion>;

/** On standard error, so that `--json` stays one document. */
export async function ask<Answer>(question: Question, signal: AbortSignal): Promise<Answer> {
  const prompt = inquirer.createPromptModule({ output: process.stderr, signal });
  try {
    return (await prompt([{ ...question, name: 'answer' }] as DistinctQuestion[])).answer as Answer;
  } catch (error) {
    if (error instanceof Error && /^(Exit|Abort)PromptError$/.test(error.name)) throw new Interrupted();
    throw error;
  }
}

export function confirm(message: string, signal: AbortSignal): Promise<boolean> {
  return ask({ type: 'confirm', message, default: false }, signal);
}
