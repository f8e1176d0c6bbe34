import path from 'node:path';
import { UsageError } from '../../errors.ts';
import { WORKSPACE } from '../../host/container-paths.ts';
import { MAX_FILE_BYTES } from '../../host/text.ts';
import type { Snapshot } from '../../snapshots/types.ts';
import { conditionHolds, type ExpressionScope } from '../../workflows/syntax/evaluate.ts';
import type { Step } from '../../workflows/syntax/shapes.ts';
import { type ActionContext, linesOf } from '../actions/action.ts';
import { EMPTY_WORKSPACE } from '../machine/paths.ts';
import { fillWherePossible } from './expressions.ts';

export interface Workspace {
  /** GITHUB_WORKSPACE. */
  folder: string;
  /** Where the repository's root will be. */
  checkout: string;
}

const MACHINE_COMMAND = /^(sudo apt(-get)? |git config --global )[\w .=+"'-]+$/;

/** The checkout is in the container from the start. That serves only a job that could not tell. */
export function chooseWorkspace(steps: Step[], scope: ExpressionScope): Workspace {
  const index = steps.findIndex((step) => /^actions\/checkout@/i.test(step.uses ?? '') && mayRun(step, scope));
  const subfolder = fillWherePossible(steps[index]?.with.path ?? '', scope);
  const isAtRoot = path.posix.resolve(WORKSPACE, subfolder) === WORKSPACE;
  if (index >= 0 && isAtRoot && !steps.slice(0, index).some(usesWorkspace)) {
    return { folder: WORKSPACE, checkout: WORKSPACE };
  }
  return { folder: EMPTY_WORKSPACE, checkout: path.posix.join(EMPTY_WORKSPACE, isAtRoot ? '' : subfolder) };
}

export function usesWorkspace({ run, uses = '', with: inputs }: Step): boolean {
  if (run !== undefined) return !linesOf(run.replaceAll('&&', '\n')).every((line) => MACHINE_COMMAND.test(line));
  const readsFile = Object.keys(inputs).some((name) => /file$|^activate-environment$/.test(name));
  return readsFile || !/^[\w-]+\/(checkout|cache|harden-runner|setup-[\w-]+|redis-github-action)@/i.test(uses);
}

function mayRun(step: Step, scope: ExpressionScope): boolean {
  try {
    return conditionHolds(step.if, scope);
  } catch {
    return true;
  }
}

/** Reads the workspace as the checkout will leave it. */
export function readerOf(snapshot: Snapshot, { folder, checkout }: Workspace): ActionContext['read'] {
  return async (file) => {
    const inRepository = path.posix.relative(checkout, path.posix.resolve(folder, file));
    if (inRepository === '' || inRepository.split('/')[0] === '..') return undefined;
    // The step reads it again, in the container, and reports what is wrong with it.
    const bytes = await snapshot.read(inRepository, MAX_FILE_BYTES).catch((error) => {
      if (!(error instanceof UsageError)) throw error;
    });
    return bytes?.toString() || undefined;
  };
}
