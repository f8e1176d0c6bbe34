import { NotCovered } from '../../errors.ts';
import { oneLine } from '../../workflows/unread.ts';
import { StepFailure } from '../actions/action.ts';

const UNNAMED = 'bash -e {0}';
const BUILT_IN = new Map([
  ['bash', 'bash --noprofile --norc -e -o pipefail {0}'],
  ['sh', 'sh -e {0}'],
  ['python', 'python {0}'],
]);
const EXTENSIONS = new Map([
  ['bash', '.sh'],
  ['sh', '.sh'],
  ['python', '.py'],
]);

/** The file that a step's script is saved in, and the command that runs it. */
export function commandFor(shell: string | undefined, stem: string): { file: string; command: string[] } {
  const template = shell?.trim() ? (BUILT_IN.get(shell.trim()) ?? shell) : UNNAMED;
  // As in GitHub's runner, only double quotes join words.
  const words = (template.match(/(?:"[^"]*"|[^\s"])+/g) ?? []).map((word) => word.replaceAll('"', ''));
  const [program = ''] = words;
  if (/^(pwsh|powershell)$/.test(program)) throw new NotCovered('it has a step for PowerShell');
  if (!template.includes('{0}')) throw new StepFailure(`the shell "${oneLine(template)}" lacks {0} for the script`);
  const file = stem + (EXTENSIONS.get(program) ?? '');
  return { file, command: words.map((word) => word.replaceAll('{0}', file)) };
}
