import type { Writable } from 'node:stream';
import { finished } from 'node:stream/promises';
import { createEnvironment, type Environment } from '../environment/environment.ts';
import { type ContainerSource, startLastImage } from '../environment/head-start.ts';
import { messageOf } from '../errors.ts';
import { secondsSince } from '../host/units.ts';
import { emptyResult, problemOf, redactResult, type SuiteResult, type Verdict } from '../report/receipt.ts';
import { connect, sweepInBackground } from '../session/connect.ts';
import { requireDockerConsent } from '../session/consent.ts';
import { explain } from '../session/explain.ts';
import type { Session } from '../session/session.ts';
import { provenanceOf } from './provenance.ts';
import type { Prepared, Runnable } from './runnable.ts';

export interface RunRequest {
  /** Where its logs and artifacts go. */
  folder: string;
  /** Where its output goes as it comes. */
  output: Writable | undefined;
  /** Called while a red run's environment is still as the steps left it. */
  onFailure?: ((session: Session, environment: Environment, result: SuiteResult) => Promise<void>) | undefined;
  /** An environment that `watch` opened ahead of time. */
  standby?: ((prepared: Prepared) => Promise<Environment>) | undefined;
}

const VERDICTS: Record<number, Verdict> = { 1: 'failed', 4: 'not-covered' };

/** One whole run of a suite or a job. It never throws: any failure is its result, so that other runs go on. */
export async function run(opened: Session, runnable: Runnable, request: RunRequest): Promise<SuiteResult> {
  const { plan } = runnable;
  const { folder, output, standby } = request;
  const result = emptyResult(plan, folder, runnable.reproduce);
  const start = performance.now();
  let environment: Environment | undefined;
  try {
    await requireDockerConsent(opened, plan);
    const session = await connect(opened);
    const containerSource = standby ? undefined : startLastImage(session, plan);
    const prepared = await timed(result, 'provision', runnable.prepare(session));
    Object.assign(result, provenanceOf(prepared.provisioned), prepared.known);
    session.emit({ type: 'suite-start', label: plan.label, live: Boolean(output) });
    environment = await timed(
      result,
      'start',
      standby?.(prepared) ?? openEnvironment(prepared, folder, containerSource),
    );
    sweepInBackground(session);
    await timed(result, 'tests', test(prepared, environment, output, result));
  } catch (error) {
    const failure = explain(error, opened);
    result.verdict = VERDICTS[failure.exitCode] ?? 'error';
    result.exitCode = failure.exitCode;
    result.problems.unshift(problemOf(failure));
  }
  result.seconds = secondsSince(start);
  redactResult(result, opened.redact);
  opened.emit({ type: 'suite-end', result, live: Boolean(output) });
  if (environment) await close(opened, environment, result, request);
  return result;
}

/** A fresh container with its checkout in place and its services up. */
export async function openEnvironment(
  prepared: Prepared,
  folder: string,
  containerSource?: ContainerSource,
): Promise<Environment> {
  const { session, plan, provisioned, env } = prepared;
  const environment = await createEnvironment(session, { plan, provisioned, folder, env, containerSource });
  const startSupervisor = async () => {
    const supervisor = await environment.supervisor();
    const step = prepared.earlyStep?.(environment);
    if (step) supervisor.startEarly(step);
  };
  try {
    await Promise.all([startSupervisor(), environment.ready]);
    return environment;
  } catch (error) {
    await environment.stop();
    throw error;
  }
}

async function test(
  prepared: Prepared,
  environment: Environment,
  output: Writable | undefined,
  result: SuiteResult,
): Promise<void> {
  await environment.setUp(output);
  const log = environment.openLog('output.log', output);
  await prepared.execute(environment, log, result).finally(() => finished(log.end()).catch(() => {}));
  const {
    command: { cwd },
    folder,
    scratch,
    secrets,
  } = environment;
  const patterns = prepared.plan.suite.artifacts.map(environment.fill);
  const supervisor = await environment.supervisor();
  const [{ leftOut }] = await Promise.all([
    supervisor.finish({ patterns, cwd, folder, roots: [scratch, cwd], secrets }),
    environment.requireServicesAlive(),
  ]);
  result.artifactsLeftOut = leftOut;
}

async function close(
  session: Session,
  environment: Environment,
  result: SuiteResult,
  { onFailure }: RunRequest,
): Promise<void> {
  if (result.exitCode !== 0 && !environment.command.signal.aborted) {
    await onFailure?.(session, environment, result).catch((error) =>
      session.emit({ type: 'notice', message: messageOf(error) }),
    );
  }
  await environment.stop();
}

function timed<Value>({ phases }: SuiteResult, title: string, work: Promise<Value>): Promise<Value> {
  const start = performance.now();
  return work.finally(() => phases.push({ title, seconds: secondsSince(start) }));
}
