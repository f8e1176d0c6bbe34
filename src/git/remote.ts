import { EnvironmentError, Interrupted } from '../errors.ts';
import { withoutCredentials } from '../host/secrets.ts';
import { type Git, startGit } from './git.ts';
import { startReaper } from './reaper.ts';
import { withEnv } from './store.ts';

const SILENCE_SECONDS = 60;
const PROGRESS = /^(remote: )?((Enumerating|Counting|Compressing|Receiving|Unpacking) objects|Resolving deltas|Total )/;

/** Runs a Git command that talks to a server. It cannot prompt, and it is ended once it falls silent. */
export async function runRemote(git: Git, args: string[], task: string, input?: string): Promise<string> {
  if (git.signal.aborted) throw new Interrupted();
  const quiet = withEnv(git, { GCM_INTERACTIVE: 'never', SSH_ASKPASS: '', SSH_ASKPASS_REQUIRE: 'never' });
  // In a session of its own, ssh has no terminal to ask on, and the reaper ends all of Git's helpers with it.
  const subprocess = startGit({ ...quiet, signal: new AbortController().signal }, args, {
    input,
    detached: git.host.platform !== 'win32',
  });
  const reaper = subprocess.pid === undefined ? undefined : startReaper(subprocess.pid, git.host);
  const end = () => reaper?.reap();
  let isSilent = false;
  const watchdog = setTimeout(() => {
    isSilent = true;
    end();
  }, SILENCE_SECONDS * 1000);
  subprocess.stderr.on('data', () => watchdog.refresh());
  git.signal.addEventListener('abort', end);
  const result = await subprocess;
  clearTimeout(watchdog);
  git.signal.removeEventListener('abort', end);
  await reaper?.dismiss();

  if (git.signal.aborted) throw new Interrupted();
  if (result.exitCode === 0) return Buffer.from(result.stdout).toString();
  const lines = Buffer.from(result.stderr ?? [])
    .toString()
    .split(/[\r\n]+/)
    .filter((line) => line.trim() && !PROGRESS.test(line));
  if (isSilent) lines.push(`no answer for ${SILENCE_SECONDS} s`);
  throw new EnvironmentError('fetch', withoutCredentials([`cannot ${task}`, ...lines.slice(-8)].join('\n  ')), {
    fix: "Check that `git ls-remote` reaches the repository without a prompt. Git's proxy, credential and insteadOf settings apply.",
  });
}
