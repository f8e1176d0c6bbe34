import { oneLine } from '../../workflows/unread.ts';
import { StepFailure } from '../actions/action.ts';

/** The entries of GITHUB_ENV or GITHUB_OUTPUT: `NAME=VALUE`, or `NAME<<END` with the lines up to `END`. */
export function parseAssignments(text: string, variable: string): Record<string, string> {
  const entries: [string, string][] = [];
  const lines = text.replace(/^\uFEFF/, '').split('\n');
  for (let index = 0; index < lines.length; index++) {
    const line = lines[index] as string;
    if (line === '') continue;
    const [, name, sign, rest = ''] = /^(.*?)(=|<<)(.*)$/s.exec(line) ?? [];
    if (!name || (sign === '<<' && !rest)) throw new StepFailure(`${variable} has an invalid line: ${oneLine(line)}`);
    const end = sign === '=' ? index : lines.indexOf(rest, index + 1);
    if (end < 0) throw new StepFailure(`${variable} lacks the line "${oneLine(rest)}" that ends ${oneLine(name)}`);
    entries.push([name, sign === '=' ? rest : lines.slice(index + 1, end).join('\n')]);
    index = end;
  }
  return Object.fromEntries(entries);
}
