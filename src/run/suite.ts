import type { Writable } from 'node:stream';
import { messageOf } from '../errors.ts';
import type { RunMode } from '../policy/types.ts';
import { repositoryPath } from '../project/paths.ts';
import type { SuitePlan } from '../project/plan.ts';
import { type Provisioned, provisionSuite } from '../provision/suite.ts';
import { pythonSpecs } from '../provision/toolchains.ts';
import { requireFolder } from '../provision/traced.ts';
import type { Workshop } from '../provision/workshop.ts';
import { problemOf, type SuiteResult } from '../report/receipt.ts';
import { requireDockerConsent } from './consent.ts';
import { driftOf } from './drift.ts';
import { createEnvironment, type Environment } from './environment.ts';
import { explain } from './explain.ts';
import type { RunOptions } from './options.ts';
import { differencesOf, provenanceOf, type Reproduction, reproduceCommand } from './provenance.ts';
import { type PytestResult, preparePytest } from './pytest.ts';
import { guessRunner, type Runner } from './runner.ts';
import type { Session } from './session.ts';
import { secondsSince, sweepInBackground, workshopOf } from './workshop.ts';

/** What the CLI adds to the library's options. */
export interface SuiteOptions extends RunOptions, Reproduction {
  /** Called while a red suite's environment is still as the tests left it. */
  onFailure?: ((session: Session, environment: Environment, result: SuiteResult) => Promise<void>) | undefined;
}

export interface SuiteJob {
  plan: SuitePlan;
  options: SuiteOptions;
  mode: RunMode;
  /** Where its logs and artifacts go. */
  folder: string;
  /** Where its output goes as it comes. */
  output: Writable | undefined;
}

/** An environment in which the suite can begin at once. */
export interface Stage {
  environment: Environment;
  runTests(): Promise<PytestResult>;
}

/** Never throws: a failure of any kind is the suite's result, so that it does not stop other suites. */
export async function runSuite(session: Session, job: SuiteJob, open?: () => Promise<Stage>): Promise<SuiteResult> {
  const { plan, options } = job;
  const result = emptyResult(session, job);
  const start = performance.now();
  const timed = async <Value>(title: string, work: () => Promise<Value>) => {
    const phaseStart = performance.now();
    return work().finally(() => result.phases.push({ title, seconds: secondsSince(phaseStart) }));
  };
  let stage: Stage | undefined;
  try {
    await requireDockerConsent(session, plan);
    const guess = open ? undefined : guessRunner(await workshopOf(session), plan);
    const [workshop, provisioned] = await timed('provision', () => provisionFor(session, plan));
    Object.assign(result, provenanceOf(provisioned), {
      differences: await differencesOf(session, workshop, plan, options),
    });
    session.emit({ type: 'suite-start', label: plan.label, live: Boolean(job.output) });
    stage = await timed('start', async () => open?.() ?? openStage(workshop, provisioned, job, await guess));
    const testing = timed('tests', stage.runTests);
    sweepInBackground(session, workshop);
    const [{ leftOut, ...judgement }, drift] = await Promise.all([testing, describeDrift(session, plan)]);
    Object.assign(result, judgement, {
      drift,
      artifactsLeftOut: leftOut,
      exitCode: judgement.verdict === 'failed' ? 1 : 0,
    });
  } catch (error) {
    const failure = explain(error, session);
    Object.assign(result, { verdict: failure.exitCode === 1 ? 'failed' : 'error', exitCode: failure.exitCode });
    result.problems = [problemOf(failure)];
  }
  result.seconds = secondsSince(start);
  session.emit({ type: 'suite-end', result, live: Boolean(job.output) });
  if (stage && result.exitCode !== 0 && !stage.environment.command.signal.aborted) {
    await options
      .onFailure?.(session, stage.environment, result)
      .catch((error) => session.emit({ type: 'notice', message: messageOf(error) }));
  }
  await stage?.environment.stop();
  return result;
}

/** `--python` may name a version that the lock has never heard of; that run is then not locked, and says so. */
export async function provisionFor(session: Session, plan: SuitePlan): Promise<[Workshop, Provisioned]> {
  await requireDockerConsent(session, plan);
  const shared = await workshopOf(session);
  const isUnlocked = session.options.python && !shared.lock?.conda[pythonSpecs(plan.python.version).join(' ')];
  const workshop = isUnlocked ? { ...shared, lock: undefined } : shared;
  const checkDirectory = async () => {
    const snapshot = await session.snapshot;
    await requireFolder(
      snapshot,
      repositoryPath(snapshot.subfolder, plan.suite.directory),
      `suites.${plan.name}.directory`,
    );
  };
  const [provisioned] = await Promise.all([provisionSuite(workshop, plan), checkDirectory()]);
  return [workshop, provisioned];
}

/** Python starts while the checkout and the services do, unless setup commands could still change what it imports. */
export async function openStage(
  workshop: Workshop,
  provisioned: Provisioned,
  job: SuiteJob,
  guess?: Runner,
): Promise<Stage> {
  const { plan, options, mode, folder, output } = job;
  const environment = await createEnvironment(workshop, { plan, provisioned, folder, env: options.env, guess });
  const prepare = () => preparePytest(environment, { plan, args: options.pytestArgs ?? [], mode, output });
  const preparing = plan.suite.setup.length === 0 ? prepare() : undefined;
  const [prepared] = await Promise.all([preparing, environment.ready]).catch(async (error: unknown) => {
    await environment.stop();
    throw error;
  });
  const runTests = async () => {
    await environment.setUp(output);
    const result = await (prepared ?? (await prepare()))();
    await environment.requireServicesAlive();
    return result;
  };
  return { environment, runTests };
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

function emptyResult(session: Session, { plan, options, folder }: SuiteJob): SuiteResult {
  return {
    name: plan.name,
    label: plan.label,
    python: plan.python.version,
    verdict: 'error',
    exitCode: 3,
    artifacts: folder,
    ...{ cases: [], obligations: [], allowedSkips: [], problems: [], differences: [], drift: [], artifactsLeftOut: 0 },
    ...{ phases: [], seconds: 0, reproduce: reproduceCommand(session, plan, options) },
  };
}
