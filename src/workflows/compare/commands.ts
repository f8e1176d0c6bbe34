import path from 'node:path';
import { fillPlaceholders } from '../../project/placeholders.ts';
import type { SuiteConfig } from '../../project/schema.ts';
import type { ProjectFiles } from '../files.ts';
import { readScript } from '../shell/script.ts';
import { TEMP, UNKNOWN } from '../steps/markers.ts';
import { type JobCommand, startReading, type Variables } from '../steps/state.ts';
import { LIMITS } from '../syntax/limits.ts';
import { reasonOf } from '../unread.ts';

/** One entry of a suite's `setup`, `run` or `after`. */
export interface SuiteLine {
  key: 'setup' | 'run' | 'after';
  text: string;
  commands: JobCommand[];
  /** The suite's variables, before the line sets any. */
  env: Variables;
}

/** Reads a suite's commands as a job's are read, so that equal means the same. `root` is the job's checkout. */
export async function readSuiteLines(files: ProjectFiles, suite: SuiteConfig, root: string): Promise<SuiteLine[]> {
  const origin = { file: '', line: 1, workflow: '', job: '', step: '', acknowledgement: '' };
  const fill = (text: string) => fillPlaceholders(text, new Map(Object.entries({ workspace: root, tmp: TEMP })));
  const env = new Map(Object.entries(suite.env).map(([name, value]) => [name, { value: fill(value), origin }]));
  const cwd = path.posix.resolve(root, files.subfolder, suite.directory);
  const lines: SuiteLine[] = [];
  for (const key of ['setup', 'run', 'after'] as const) {
    for (const text of suite[key] ?? []) {
      const reading = startReading(files, new Map(), { bytes: LIMITS.expandedJobBytes });
      reading.runner.root = root;
      const shell = { env: new Map(env), locals: new Map(), positional: [UNKNOWN], cwd, origin, depth: 0 };
      // A line that is not valid bash fails when it runs.
      await readScript(reading, { text: fill(text), shell, line: 1 }).catch(reasonOf);
      lines.push({ key, text, commands: reading.commands, env });
    }
  }
  return lines;
}

/**
 * Finds the suite's commands among those of one combination of the job.
 * `main` is the command that the suite stands for. Its variables are compared with the suite's elsewhere.
 */
export function matchCommands(lines: SuiteLine[], theirs: JobCommand[], main: JobCommand) {
  const matched = new Map<JobCommand, SuiteLine>();
  const unmatched = new Set<SuiteLine>();
  for (const line of lines) {
    for (const ours of line.commands) {
      const found = theirs.find((command, index) => {
        if (matched.has(command) || command.text !== ours.text || command.cwd !== ours.cwd) return false;
        const isNeededEarlier = command.kind !== 'check' && command.kind !== 'pytest' && index < theirs.indexOf(main);
        if (line.key === 'after' && isNeededEarlier) return false;
        const names = [...changedNames(command.env, main.env), ...changedNames(ours.env, line.env)];
        return names.every((name) => command.env.get(name)?.value === ours.env.get(name)?.value);
      });
      if (found) matched.set(found, line);
      else unmatched.add(line);
    }
  }
  return { matched, unmatched };
}

export const changedNames = (env: Variables, base: Variables) =>
  [...env].flatMap(([name, { value }]) => (base.get(name)?.value === value ? [] : [name]));
