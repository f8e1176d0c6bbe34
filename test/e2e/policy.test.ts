import { fileURLToPath } from 'node:url';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { startEnvironment } from '../../src/index.ts';
import { judge } from '../../src/policy/judge.ts';
import type { Rules } from '../../src/policy/types.ts';
import { pytestInvocation } from '../../src/runners/pytest/invocation.ts';
import { DEFAULT_RUNNER, tallyRecords } from '../../src/runners/runners.ts';
import { modes } from './policy/modes.ts';
import { outcomes } from './policy/outcomes.ts';
import type { Scenario } from './policy/scenario.ts';
import { selection } from './policy/selection.ts';
import { sessions } from './policy/sessions.ts';

let environment: Awaited<ReturnType<typeof startEnvironment>>;

beforeAll(async () => {
  const project = fileURLToPath(new URL('policy', import.meta.url));
  environment = await startEnvironment({ project, suite: 'policy' });
});

afterAll(() => environment?.stop());

describe.each(Object.entries({ selection, outcomes, sessions, modes }))('%s', (_, scenarios) => {
  test.concurrent.each(Object.entries(scenarios))('%s', async (_, scenario) => {
    const { judgement, exitCode, output } = await runScenario(scenario);
    const { problems, cases } = judgement;
    const seen = {
      exitCode,
      verdict: judgement.verdict,
      codes: [...new Set(problems.map(({ code }) => code))].sort(),
      outcomes: Object.fromEntries(cases.map(({ id, outcome }) => [id.replace(/^.*?::/, ''), outcome])),
      blames: problems.map(({ file }) => file),
    };
    const context = `${output}\n${JSON.stringify(problems, undefined, 2)}`;
    expect(seen, context).toEqual({
      exitCode: scenario.exitCode ?? seen.exitCode,
      verdict: scenario.verdict ?? (scenario.codes?.length ? 'failed' : 'passed'),
      codes: scenario.codes ?? [],
      outcomes: scenario.outcomes ?? seen.outcomes,
      blames: scenario.blames ?? seen.blames,
    });
    expect(judgement, context).toMatchObject(scenario.judgement ?? {});
    expect(output).not.toContain('ResourceWarning');
  });
});

async function runScenario({ files, paths = [], args = [], ...scenario }: Scenario) {
  const rules: Rules = { name: 'db', policy: 'builtin', contracts: [], allow_skips: [], ...scenario.rules };
  const mode = { collectOnly: false, filtered: false, ...scenario.mode };
  const invocation = pytestInvocation({
    rules,
    paths,
    args,
    mode,
    records: '<folder>/records',
    junitFile: '<folder>/junit.xml',
  });
  // A scenario names the plugins that it needs: the two that retry cannot be loaded together.
  const env = { PYTEST_DISABLE_PLUGIN_AUTOLOAD: '1', ...scenario.env, ...invocation.env };
  const input = JSON.stringify({ files, args: invocation.args, env });
  const result = await environment.exec(['python', 'run_scenario.py'], { input });
  if (result.exitCode !== 0) throw new Error(result.output);
  const run: { exitCode: number; output: string; events: string } = JSON.parse(result.output);
  const tallies = tallyRecords(new Map([['pytest-1', Buffer.from(run.events)]]), run.exitCode);
  return {
    ...run,
    judgement: judge(rules, { sessions: tallies, extent: 'whole', wording: DEFAULT_RUNNER.wording }, mode),
  };
}
