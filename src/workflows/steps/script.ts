import { type If, parse, type Statement } from 'unbash';
import { LIMITS } from '../syntax/limits.ts';
import { quoteForUser } from '../syntax/markers.ts';
import { reasonOf, Unreadable } from '../unread.ts';
import { readCommand } from './commands.ts';
import { noteUnread } from './hidden.ts';
import { openScript, testFile } from './repository.ts';
import { expandCommand, onlyLooks, type Shell, type ShellNode } from './shell.ts';
import { evaluateCommand } from './simple-command.ts';
import type { Reading } from './state.ts';

export interface Script {
  text: string;
  shell: Shell;
  /** The line of the file on which the text starts. */
  line: number;
  /** Whether YAML has folded its lines, so that only the first is known. */
  isFolded?: boolean;
}

/** Follows a script command by command. What it cannot follow is recorded, and the rest is still read. */
export async function readScript(reading: Reading, script: Script): Promise<void> {
  const { commands, errors } = parse(script.text);
  if (errors?.[0]) throw new Unreadable(`the script is not valid bash: ${errors[0].message}`);
  await readStatements(reading, commands, script);
}

async function readStatements(reading: Reading, statements: readonly Statement[], script: Script): Promise<void> {
  const { shell } = script;
  let [line, counted] = [script.line, 0];
  for (const { command, background, pos } of statements) {
    if (!script.isFolded) line += script.text.slice(counted, pos).split('\n').length - 1;
    counted = pos;
    shell.origin = { ...shell.origin, line };
    for (const node of stepsOf(command)) {
      // The job is refused once its steps have been walked.
      if (++reading.commands > LIMITS.commands) return;
      const text = script.text.slice(node.pos, node.end);
      try {
        if (background) throw new Unreadable(`${quoteForUser(text)} runs in the background`);
        await readNode(reading, node, text, script);
      } catch (error) {
        noteUnread(reading, { words: [], env: shell.env, cwd: shell.cwd, origin: shell.origin }, text, reasonOf(error));
      }
    }
  }
}

/** In a passing job `a && b` runs both, unless `a` is there to decide whether `b` runs. */
function stepsOf(node: ShellNode): ShellNode[] {
  if (node.type !== 'AndOr' || node.operators.includes('||')) return [node];
  const decides = (part: ShellNode) =>
    part.type !== 'Command' || /^(\[|test|grep|which|ls|git|id|pg_isready)$|^$/.test(part.name?.value ?? '');
  return node.commands.slice(0, -1).some(decides) ? [node] : [...node.commands];
}

async function readNode(reading: Reading, node: ShellNode, text: string, script: Script): Promise<void> {
  if (node.type === 'Command') {
    const call = evaluateCommand(reading.machine, node, script.shell);
    const other = call && readCommand(reading, call);
    if (other) await readScript(reading, await openScript(reading, other, script.shell.depth + 1));
    return;
  }
  const branch = node.type === 'If' ? await branchOf(reading, node, script.shell) : undefined;
  if (branch) await readStatements(reading, branch, script);
  else if (!onlyLooks(node, script.shell)) throw new Unreadable(`${quoteForUser(text)} is more than a plain command`);
}

/** The one condition that the repository answers: whether a file exists. */
async function branchOf(reading: Reading, node: If, shell: Shell): Promise<readonly Statement[] | undefined> {
  const [test, ...others] = node.clause.commands.map(({ command }) => command);
  if (test?.type !== 'Command' || others.length > 0 || node.elif.length > 0) return undefined;
  const exists = await testFile(reading, expandCommand(test, shell), shell.cwd);
  if (exists === undefined) return undefined;
  return exists ? node.then.commands : (node.else?.commands ?? []);
}
