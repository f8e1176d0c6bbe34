import type { Writable } from 'node:stream';
import { finished } from 'node:stream/promises';
import { removeWritten } from '../artifacts/written.ts';
import type { Environment } from '../environment/environment.ts';
import { startLastImage } from '../environment/head-start.ts';
import { keepImported } from '../environment/imported.ts';
import { recheck } from '../environment/refresh.ts';
import { messageOf } from '../errors.ts';
import { secondsSince } from '../host/units.ts';
import { emptyResult, problemOf, redactResult, type SuiteResult, type Verdict } from '../report/receipt.ts';
import { connect, sweepInBackground } from '../session/connect.ts';
import { requireDockerConsent } from '../session/consent.ts';
import { explain } from '../session/explain.ts';
import type { Session } from '../session/session.ts';
import { openEnvironment } from './open.ts';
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

interface Attempt {
  result: SuiteResult;
  prepared?: Prepared;
  environment?: Environment;
  /** Its unpinned dependencies, as they are resolved again beside it. */
  recheck?: ReturnType<typeof recheck>;
}

/** A suite or a job, from start to verdict. It never throws: any failure is its result, so that other runs go on. */
export async function run(session: Session, runnable: Runnable, request: RunRequest): Promise<SuiteResult> {
  const start = performance.now();
  let attempt = await attemptRun(session, runnable, request);
  if (await isOutdated(session, attempt)) {
    session.emit({
      type: 'notice',
      message: `Unpinned dependencies have changed, so ${runnable.plan.label} runs again`,
    });
    await attempt.environment?.stop();
    removeWritten(request.folder);
    attempt = await attemptRun(session, runnable, { ...request, standby: undefined });
  }
  const { result, prepared, environment } = attempt;
  result.seconds = secondsSince(start);
  redactResult(result, session.redact);
  session.emit({ type: 'suite-end', result, live: Boolean(request.output) });
  if (prepared && environment) await close(prepared, environment, result, request, session);
  return result;
}

async function attemptRun(
  opened: Session,
  runnable: Runnable,
  { folder, output, standby }: RunRequest,
): Promise<Attempt> {
  const { plan } = runnable;
  const result = emptyResult(plan, folder, runnable.reproduce);
  const attempt: Attempt = { result };
  try {
    await requireDockerConsent(opened, plan);
    const session = await connect(opened);
    const containerSource = standby ? undefined : startLastImage(session, plan);
    const prepared = await timed(result, 'provision', runnable.prepare(session));
    attempt.prepared = prepared;
    Object.assign(result, provenanceOf(prepared.provisioned), prepared.known);
    attempt.recheck = recheck(prepared.session, prepared.provisioned);
    attempt.recheck.catch(() => {});
    session.emit({ type: 'suite-start', label: plan.label, live: Boolean(output) });
    attempt.environment = await timed(
      result,
      'start',
      standby?.(prepared) ?? openEnvironment(prepared, folder, containerSource),
    );
    sweepInBackground(session);
    await timed(result, 'tests', test(prepared, attempt.environment, output, result));
  } catch (error) {
    recordFailure(opened, result, error);
  }
  return attempt;
}

async function isOutdated(session: Session, { result, recheck }: Attempt): Promise<boolean> {
  const found = await recheck?.catch(
    (error) => void (result.verdict === 'error' || recordFailure(session, result, error)),
  );
  result.differences.push(...(found?.differences ?? []));
  return Boolean(found?.changed) && !session.signal.aborted;
}

function recordFailure(session: Session, result: SuiteResult, error: unknown): void {
  const failure = explain(error, session);
  result.verdict = VERDICTS[failure.exitCode] ?? 'error';
  result.exitCode = failure.exitCode;
  result.problems.unshift(problemOf(failure));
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
  prepared: Prepared,
  environment: Environment,
  result: SuiteResult,
  { onFailure }: RunRequest,
  session: Session,
): Promise<void> {
  if (result.exitCode !== 0 && !environment.command.signal.aborted) {
    await onFailure?.(session, environment, result).catch((error) =>
      session.emit({ type: 'notice', message: messageOf(error) }),
    );
  }
  // It only saves later runs time.
  await keepImported(prepared, environment, result.verdict).catch(() => {});
  await environment.stop();
}

function timed<Value>({ phases }: SuiteResult, title: string, work: Promise<Value>): Promise<Value> {
  const start = performance.now();
  return work.finally(() => phases.push({ title, seconds: secondsSince(start) }));
}
