import path from 'node:path';
import { toolkitRoot } from '../../host/folders.ts';
import { quoteWord } from '../../host/quote.ts';

/** How a hook starts us. An editor that pushes may have neither `contract` nor Node on its PATH. */
export interface Starter {
  node: string;
  entry: string;
  /** For `check`. */
  flags: string[];
}

/** The Git setting with which a repository turns on a hook that it shares with others. */
export const OPT_IN = 'contractbox.prePush';

const START = '#!/bin/sh\n# Written by `contract hook`. To remove it: contract hook --remove\n';
const CALL = 'hook --run "$1"';
const SHARED_GUARD = `[ "$(git config --local --bool ${OPT_IN})" = true ] || exit 0`;
const GONE = 'contractbox is no longer at $entry. Run \\`contract hook\\` again, or delete $0.';

export function starterOf(program: string, flags: string[], platform: NodeJS.Platform): Starter {
  // A clone of the toolkit is started by its script, which builds the program again after a pull.
  const entry = path.join(toolkitRoot, program === 'contract' ? 'bin/contract.cjs' : 'scripts/contract.mjs');
  const forShell = (file: string) => (platform === 'win32' ? file.replaceAll('\\', '/') : file);
  return { node: forShell(process.execPath), entry: forShell(entry), flags };
}

export function scriptOf({ node, entry, flags }: Starter, isShared: boolean): string {
  const lines = [
    ...(isShared ? [SHARED_GUARD] : []),
    `node=${quote(node)}`,
    `entry=${quote(entry)}`,
    '[ -x "$node" ] || node=node',
    `[ -f "$entry" ] || { echo "${GONE}" >&2; exit 1; }`,
    ['exec "$node" "$entry"', CALL, ...flags.map(quote)].join(' '),
  ];
  return `${START}${lines.join('\n')}\n`;
}

/** Git writes the refs to a hook's input only once, so this keeps a copy for the rest of that hook. */
export function lineForOtherHook({ node, entry, flags }: Starter): string {
  const command = [quote(node), quote(entry), CALL, ...flags.map(quote)].join(' ');
  return `pushed=$(mktemp); cat >"$pushed"; exec <"$pushed" 9<"$pushed"; rm "$pushed"; ${command} <&9 || exit`;
}

/** False once someone has added a line to it. */
export function isOurScript(text: string): boolean {
  const script = text.replaceAll('\r\n', '\n');
  const lines = script.slice(START.length).trimEnd().split('\n');
  const isOurs = (line: string) =>
    line === SHARED_GUARD || /^(node=|entry=|\[ -. "\$(node|entry)" |exec "\$node" )/.test(line);
  return script.startsWith(START) && lines.every(isOurs);
}

export function startsUs(text: string): boolean {
  return text.split('\n').some((line) => !line.trimStart().startsWith('#') && line.includes(CALL));
}

/** Git runs hooks in sh on Windows too. */
function quote(word: string): string {
  return quoteWord(word, 'linux');
}
