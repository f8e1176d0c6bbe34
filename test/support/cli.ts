import path from 'node:path';
import { execa, type Options } from 'execa';
import { toolkitRoot } from '../../src/host/folders.ts';
import type { Receipt, SuiteResult } from '../../src/report/receipt.ts';

export const CONTRACT_BIN = path.join(toolkitRoot, 'bin', 'contract.cjs');

export type CliOptions = Pick<Options, 'cwd' | 'env' | 'input'>;

/** Starts the real `contract` program. Its failure is a result, not an exception. */
export function contract(args: string[], options: CliOptions = {}) {
  // Where our own tests run in GitHub Actions, the red suites in them must not annotate that run.
  const env = { GITHUB_ACTIONS: undefined, ...options.env };
  // Under Wine a hidden console has no title, on which Node aborts.
  return execa(process.execPath, [CONTRACT_BIN, ...args], {
    input: '',
    windowsHide: false,
    ...options,
    env,
    all: true,
    reject: false,
  });
}

export interface RunOutcome {
  exitCode: number | undefined;
  receipt: Receipt;
  /** The first suite. */
  suite: SuiteResult;
  /** All that was printed for people. */
  log: string;
}

/** Runs `contract --json ARGS` in a project. */
export async function runIn(project: string, args: string[], env?: CliOptions['env']): Promise<RunOutcome> {
  const { exitCode, stdout, stderr } = await contract(['--json', ...args], { cwd: project, env });
  const receipt: Receipt = JSON.parse(stdout);
  return { exitCode, receipt, suite: receipt.suites[0] as SuiteResult, log: stderr };
}

/** Resolves, with what came since the call, once the process prints the text. */
export function printed({ all: output }: { all: NodeJS.ReadableStream }, text: string | RegExp): Promise<string> {
  let seen = '';
  return new Promise((resolve, reject) => {
    const look = (chunk: Buffer) => {
      seen += chunk;
      if (typeof text === 'string' ? !seen.includes(text) : !text.test(seen)) return;
      output.off('data', look);
      resolve(seen);
    };
    output.on('data', look).once('end', () => reject(new Error(`it ended without printing ${text}:\n${seen}`)));
  });
}
