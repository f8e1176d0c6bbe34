import path from 'node:path';
import { readText } from '../project-files.ts';
import { isKnown, pathWithin, quoteForUser } from '../steps/markers.ts';
import type { Call, Reading } from '../steps/state.ts';
import { LIMITS, refuseLongText } from '../syntax/limits.ts';
import { acknowledgementOf, Unreadable } from '../unread.ts';
import type { Shell } from './shell.ts';

const SHEBANG = /^#! ?(\/usr\/bin\/env +|(\/usr)?\/bin\/)(ba)?sh( +-[eux]+)* *\n/;
/** What opening a script costs the budget at least, so that many small ones are bounded too. */
const SCRIPT_COST = 512;

/** The repository's shell script that a call runs. */
export async function openScript(reading: Reading, call: Call, depth: number) {
  const isNamed = call.words[0] === 'bash' || call.words[0] === 'sh';
  const positional = call.words.slice(isNamed ? 1 : 0);
  const [name = ''] = positional;
  const found =
    isNamed || name.includes('/')
      ? await readRunnable(reading, call.cwd, name, depth, isNamed ? undefined : SHEBANG)
      : undefined;
  if (!found) return undefined;
  const { file, text } = found;
  // An edit to the script is an edit to the step.
  const acknowledgement = acknowledgementOf(call.origin.step, [call.origin.acknowledgement, text]);
  const origin = { ...call.origin, file, acknowledgement };
  const shell: Shell = { env: call.env, locals: new Map(), positional, cwd: call.cwd, origin, depth };
  return { text, shell, line: 1 };
}

/** A script or an action of the repository, within the limits. Undefined when there is none with such a `start`. */
export async function readRunnable(reading: Reading, cwd: string, name: string, depth: number, start = /^/) {
  const file = committedPath(reading, cwd, name);
  // A compiled program is not text.
  const text = (file && (await readText(reading.files, file).catch(() => undefined)))?.replaceAll('\r\n', '\n');
  if (!file || text === undefined || !start.test(text)) return undefined;
  reading.budget.bytes -= Math.max(text.length, SCRIPT_COST);
  if (depth > LIMITS.scriptDepth || reading.budget.bytes < 0) {
    const limit = `${LIMITS.scriptDepth} nested scripts or actions, or 2 MiB in all`;
    throw new Unreadable(`${quoteForUser(name)} is past the limit of ${limit}`);
  }
  return { file, text: refuseLongText(text) };
}

/** The result of `[ -f FILE ]`. Undefined for any other test, and once a step may have changed the files. */
export async function testFile(reading: Reading, words: string[], cwd: string): Promise<boolean | undefined> {
  const [command, operator, name = '', ...rest] = words;
  const isTest = command === '[' ? rest.join() === ']' : command === 'test' && rest.length === 0;
  const file = isTest && operator === '-f' ? committedPath(reading, cwd, name) : undefined;
  if (!file || reading.runner.setup.length > 0) return undefined;
  const folder = path.posix.dirname(file).replace(/^\.$/, '');
  const isListed = (await reading.files.list(folder)).includes(path.posix.basename(file));
  return isListed && (await reading.files.list(file)).length === 0;
}

function committedPath({ runner }: Reading, cwd: string, name: string): string | undefined {
  const file = path.posix.resolve(cwd, name);
  const isForeign = runner.checkouts.some(({ folder }) => pathWithin(folder, file) !== undefined);
  return isForeign || !isKnown(name) || name.startsWith('-') ? undefined : pathWithin(runner.root, file);
}
