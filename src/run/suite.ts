import { provision } from '../environment/provision.ts';
import { messageOf } from '../errors.ts';
import type { RunMode } from '../policy/types.ts';
import type { SuitePlan } from '../project/plan.ts';
import type { RunOptions } from '../session/options.ts';
import type { Session } from '../session/session.ts';
import { asInCi } from './as-in-ci.ts';
import { driftOf } from './drift.ts';
import { differencesOf } from './provenance.ts';
import { type Reproduction, reproduceCommand } from './reproduce.ts';
import type { RunRequest } from './run.ts';
import type { Runnable } from './runnable.ts';
import { executeSuite, requireRunnable, stepsOf } from './suite-steps.ts';

/** What the CLI adds to the library's options. */
export interface SuiteOptions extends RunOptions, Reproduction, Pick<RunRequest, 'onFailure'> {}

/** A suite of contracts.toml. */
export function suiteRunnable(opened: Session, asked: SuitePlan, options: SuiteOptions, mode: RunMode): Runnable {
  const request = { plan: asked, args: options.pytestArgs ?? [], mode };
  return {
    plan: asked,
    reproduce: reproduceCommand(opened, asked, options),
    async prepare(connected) {
      if (asked.suite.run || asked.suite.paths.length > 0)
        requireRunnable(request, (await connected.snapshot).subfolder);
      const { session, plan, env, mergedWith, differences } = await asInCi(connected, asked, options.merge !== false);
      const provisioned = await provision(session, plan);
      return {
        session,
        plan,
        provisioned,
        env,
        known: { mergedWith, differences: [...differences, ...(await differencesOf(connected, plan, options))] },
        // A setup command could still change what the step imports.
        earlyStep: (environment) =>
          plan.suite.setup.length === 0 && !plan.suite.run ? stepsOf(request, environment)[0] : undefined,
        async execute(environment, output, result) {
          const [, drift] = await Promise.all([
            executeSuite(session, request, environment, output, result),
            describeDrift(session, plan),
          ]);
          result.drift = drift;
        },
      };
    },
  };
}

/** A workflow that cannot be read is no reason to withhold a verdict, but it is never taken for agreement. */
function describeDrift(session: Session, { name, suite }: SuitePlan): Promise<string[]> {
  if (!suite.job) return Promise.resolve([]);
  return session.once(`drift ${name}`, () =>
    driftOf(session, [name]).then(
      (findings) => findings.map(({ message }) => message),
      (error) => [messageOf(error)],
    ),
  );
}
