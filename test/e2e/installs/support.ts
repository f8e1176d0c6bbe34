import { readFileSync } from 'node:fs';
import path from 'node:path';
import { expect, onTestFinished } from 'vitest';
import { serveIndex, type Wheel } from '../../../scripts/differential/index.mjs';
import { type RunOutcome, runIn } from '../../support/cli.ts';
import { createRepository, type Files, type TestRepository } from '../../support/repository.ts';

/** A suite `unit` of one command, which needs no pytest installed. `python` continues [python]. */
export function commandConfig(command: string, python = '', more = ''): string {
  return `[python]\nversion = "3.12"\n${python}\n[suites.unit]\nrun = [${JSON.stringify(command)}]\n${more}\n`;
}

export interface Seen extends RunOutcome {
  /** The last line that the suite printed, or why it did not run. */
  said: string;
  /** The titles of the installs and builds that ran. */
  installs: string[];
}

export async function see(project: TestRepository, env?: Record<string, string>, ...flags: string[]): Promise<Seen> {
  const outcome = await runIn(project.root, ['unit', ...flags], env);
  const { suite, receipt } = outcome;
  const said =
    suite.verdict === 'error'
      ? `error: ${suite.problems[0]?.message}\n${suite.problems[0]?.fix}`
      : `${readFileSync(path.join(suite.artifacts, 'output.log'), 'utf8')
          .match(/^[^▶✓✗\n].*/gm)
          ?.at(-1)}`;
  const titles = receipt.phases.map(({ title }) => title.replace(/ \(.*/, ''));
  return { ...outcome, said, installs: titles.filter((title) => /^(install|build) /.test(title)) };
}

export function projectOf(config: string, files: Files = {}): TestRepository {
  return createRepository({ 'contracts.toml': config, ...files });
}

let python: Promise<Seen> | undefined;

/** A mirror that has only these wheels. Python itself needs the real index, so it is made first. */
export async function mirrorOf(wheels: Wheel[]) {
  python ??= see(projectOf(commandConfig('true')));
  expect((await python).suite.verdict).toBe('passed');
  const index = await serveIndex(wheels);
  onTestFinished(index.close);
  return index;
}
