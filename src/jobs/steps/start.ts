import { EnvironmentError } from '../../errors.ts';
import { WORKSPACE } from '../../host/container-paths.ts';
import { ownScript } from '../../images/traced/attempt.ts';
import type { ConnectedSession } from '../../session/connect.ts';
import { githubVariables } from '../../workflows/select/github.ts';
import { JOB_SCRIPTS } from '../machine/paths.ts';
import type { JobPlan } from '../plan/plan.ts';
import type { Frame, JobRun } from './state.ts';

const OWN_SCRIPT_SECONDS = 600;

export function jobVariables({ platform }: ConnectedSession, { contexts }: JobPlan): Record<string, string> {
  return githubVariables(contexts.github, platform);
}

export function eventFiles({ contexts: { github } }: JobPlan): Record<string, string> {
  return { [github.event_path]: JSON.stringify(github.event) };
}

/** The job's time starts now. */
export function jobFrame({ plan, state }: JobRun): Frame {
  const deadline = Date.now() + plan.minutes * 60_000;
  return { steps: state.steps, hasFailed: false, env: {}, defaults: plan.defaults, deadline, depth: 0 };
}

/** Makes each uv.lock name the user's mirror. `hide` keeps that from Git, whose index a cached step must not read. */
export async function mirrorLocks(run: JobRun, { hide }: { hide: boolean }): Promise<void> {
  const { session } = run;
  if (!session.settings.pypi) return;
  const files = [...(await (await session.snapshot).entries()).keys()];
  const locks = files.filter((file) => /(^|\/)uv\.lock$/.test(file)).map((file) => `${WORKSPACE}/${file}`);
  if (locks.length > 0) {
    await runOwnScript(run, 'mirror_locks.py', [...(hide ? ['--hide'] : []), ...locks], (await session.network()).env);
  }
}

/** Keeps uv from building these local packages again. */
export async function restamp(run: JobRun, packages: string[]): Promise<void> {
  if (packages.length > 0) await runOwnScript(run, 'restamp.py', packages);
}

async function runOwnScript({ supervisor, output }: JobRun, name: string, args: string[], env = {}): Promise<void> {
  const command = ownScript(`${JOB_SCRIPTS}/${name}`, ...args);
  const { exitCode } = await supervisor.run({ name, command, cwd: '/', env, seconds: OWN_SCRIPT_SECONDS }, output);
  if (exitCode !== 0) throw new EnvironmentError('setup', `${name} failed with exit status ${exitCode}`);
}
