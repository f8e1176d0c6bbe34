import path from 'node:path';
import { Writable } from 'node:stream';
import { stripVTControlCharacters } from 'node:util';
import { NotCovered } from '../../errors.ts';
import { replaceEach } from '../../host/secrets.ts';
import { Tail } from '../../host/tail.ts';
import type { StepOutcome } from '../../steps/step.ts';
import { runnerContext } from '../../workflows/select/github.ts';
import { oneLine } from '../../workflows/unread.ts';
import { StepFailure } from '../actions/action.ts';
import { NOT_COVERED_FILE, STEP_FILES } from '../machine/paths.ts';
import { parseAssignments } from './command-files.ts';
import { findMissing, findRefusedLogin } from './missing.ts';
import { commandFor } from './shells.ts';
import { addPaths, type JobRun } from './state.ts';
import { variablesOf } from './variables.ts';
import { commandFilter, type Requests, replacementsOf } from './workflow-commands.ts';

const SHOWN_LINES = 20;
const COMMAND_FILES = ['GITHUB_ENV', 'GITHUB_OUTPUT', 'GITHUB_PATH', 'GITHUB_STEP_SUMMARY', 'GITHUB_STATE'] as const;
type CommandFile = (typeof COMMAND_FILES)[number];

export interface Script {
  name: string;
  text: string;
  shell: string | undefined;
  /** From the workspace. */
  folder: string;
  env: Record<string, string>;
  deadline: number;
  /** Gets what it sets, even if it fails. */
  outputs: Record<string, string>;
}

export class ScriptFailure extends StepFailure {
  readonly exitCode: number;

  constructor(message: string, exitCode: number) {
    super(message);
    this.exitCode = exitCode;
  }
}

/** Runs it as GitHub's runner does, and applies what it leaves for later steps. */
export async function runScript(run: JobRun, script: Script): Promise<void> {
  const { state, plan, supervisor } = run;
  const number = ++state.scripts;
  const { file, command } = commandFor(script.shell, `${runnerContext(run.session.platform).temp}/step-${number}`);
  const fileOf = (name: CommandFile) => `${STEP_FILES}/${number}-${name.toLowerCase()}`;
  const readBack = COMMAND_FILES.map(fileOf);
  const step = {
    name: script.name,
    command,
    cwd: path.posix.resolve(plan.contexts.github.workspace, script.folder),
    env: {
      ...run.downloads,
      ...variablesOf(run, script.env),
      ...Object.fromEntries(COMMAND_FILES.map((name) => [name, fileOf(name)])),
    },
    seconds: (script.deadline - Date.now()) / 1000,
    files: { ...run.files, ...Object.fromEntries(readBack.map((each) => [each, ''])), [file]: script.text },
    readBack: [...readBack, NOT_COVERED_FILE],
  };
  const requests: Requests = { masks: state.masks, outputs: script.outputs };
  const filter = commandFilter(requests);
  const tail = new Tail();
  const show = (bytes: Buffer, done?: (error?: Error | null) => void) => {
    tail.write(bytes);
    run.output.write(bytes, done);
  };
  const output = new Writable({ write: (chunk: Buffer, _encoding, done) => show(filter.pass(chunk), done) });
  const outcome = await supervisor
    .run(
      step,
      output.on('error', () => {}),
    )
    .finally(() => {
      show(filter.end());
      run.onRecords?.(supervisor.records());
    });

  const lastLines = stripVTControlCharacters(tail.text());
  const missing = outcome.files[NOT_COVERED_FILE] || (outcome.exitCode !== 0 && (await lackOf(run, lastLines)));
  if (missing) throw new NotCovered(oneLine(missing, 200));
  try {
    applyFiles(run, script, (name) => outcome.files[fileOf(name)]);
  } catch (error) {
    if (outcome.exitCode === 0) throw error;
  }
  if (outcome.exitCode !== 0 || outcome.timedOut) {
    const message = [describeEnd(outcome), ...lastLines.split('\n').slice(-SHOWN_LINES)].join('\n').trim();
    throw new ScriptFailure(message, outcome.exitCode);
  }
  if (requests.refused && step.env.ACTIONS_ALLOW_UNSECURE_COMMANDS === 'true') {
    throw new NotCovered(`it uses the old command ::${requests.refused}`);
  }
  if (requests.refused) throw new StepFailure(`GitHub has turned off the command ::${requests.refused}`);
}

async function lackOf({ session, downloads }: JobRun, lastLines: string): Promise<string | undefined> {
  return findMissing(lastLines) ?? (downloads ? undefined : findRefusedLogin(lastLines, (await session.network()).env));
}

function applyFiles({ state }: JobRun, script: Script, textOf: (name: CommandFile) => string | null | undefined) {
  const read = (name: CommandFile) => {
    const text = textOf(name);
    if (typeof text !== 'string') throw new NotCovered(`a step writes more than the limit of 1 MiB to ${name}`);
    return text;
  };
  state.summary += replaceEach(textOf('GITHUB_STEP_SUMMARY') ?? '', replacementsOf(state.masks));
  addPaths(state, read('GITHUB_PATH').split(/\r?\n/).filter(Boolean));
  // GitHub does not let a step set this one.
  const { NODE_OPTIONS: _ignored, ...env } = parseAssignments(read('GITHUB_ENV'), 'GITHUB_ENV');
  Object.assign(state.env, env);
  Object.assign(script.outputs, parseAssignments(read('GITHUB_OUTPUT'), 'GITHUB_OUTPUT'));
}

function describeEnd({ exitCode, timedOut, outOfMemory }: StepOutcome): string {
  if (timedOut) return 'it ran past its time limit';
  return `exit status ${exitCode}${outOfMemory ? ', after a process ran out of memory' : ''}`;
}
