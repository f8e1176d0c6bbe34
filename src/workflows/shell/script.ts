import { type If, parse, type Statement } from 'unbash';
import { lookOf } from '../commands/checks.ts';
import { readProgram, unwrap } from '../commands/commands.ts';
import { isKnown, quoteForUser } from '../steps/markers.ts';
import { addCommand, type Call, type Reading } from '../steps/state.ts';
import { LIMITS } from '../syntax/limits.ts';
import { reasonOf, Unreadable } from '../unread.ts';
import { openScript, testFile } from './repository.ts';
import { expandCommand, lookOfNode, type Shell, type ShellNode } from './shell.ts';
import { evaluateCommand } from './simple-command.ts';
import { joinWords } from './words.ts';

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
      if (++reading.count > LIMITS.commands) return;
      const text = script.text
        .slice(node.pos, node.end)
        .replace(/\\\n/g, '')
        .replace(/[ \t]+/g, ' ');
      try {
        if (background) throw new Unreadable(`${quoteForUser(text)} runs in the background`);
        await readNode(reading, node, text, script);
      } catch (error) {
        addCommand(reading, callOf(shell), text).reason = reasonOf(error);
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
    const call = evaluateCommand(reading.runner, node, script.shell);
    if (call) await readCall(reading, unwrap(reading, call), text, script.shell);
    return;
  }
  const branch = node.type === 'If' ? await branchOf(reading, node, script.shell) : undefined;
  if (branch) return readStatements(reading, branch, script);
  const look = lookOfNode(node, script.shell);
  if (!look) throw new Unreadable(`${quoteForUser(text)} is more than a plain command`);
  if (look === 'check') addCommand(reading, callOf(script.shell), text).kind = 'check';
}

/** Nothing is assumed to be harmless. */
async function readCall(reading: Reading, call: Call, written: string, { depth }: Shell): Promise<void> {
  const look = lookOf(call.words);
  if (look === 'harmless') return;
  const script = look ? undefined : await openScript(reading, call, depth + 1);
  if (script) return readScript(reading, script);
  const command = addCommand(reading, call, isKnown(call.words.join()) ? joinWords(call.words) : written);
  try {
    if (look) command.kind = 'check';
    else if (!readProgram(reading, command))
      command.reason = `${quoteForUser(command.text)} is not a command that we read`;
  } catch (error) {
    command.reason = reasonOf(error);
  }
}

const callOf = ({ env, cwd, origin }: Shell): Call => ({ words: [], env, cwd, origin });

/** The one condition that the repository answers: whether a file exists. */
async function branchOf(reading: Reading, node: If, shell: Shell): Promise<readonly Statement[] | undefined> {
  const [test, ...others] = node.clause.commands.map(({ command }) => command);
  if (test?.type !== 'Command' || others.length > 0 || node.elif.length > 0) return undefined;
  const exists = await testFile(reading, expandCommand(test, shell), shell.cwd);
  if (exists === undefined) return undefined;
  return exists ? node.then.commands : (node.else?.commands ?? []);
}
