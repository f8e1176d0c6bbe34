import { setMaxListeners } from 'node:events';
import { execa } from 'execa';
import { EnvironmentError, Interrupted } from '../errors.ts';
import { trustedFolder } from '../host/folders.ts';
import type { Host } from '../host/host.ts';
import { withoutCredentials } from '../host/secrets.ts';

/** What every Git process needs. */
export interface GitProcess {
  host: Host;
  signal: AbortSignal;
}

/** Where and how Git runs. */
export interface Git extends GitProcess {
  folder: string;
  env?: Record<string, string>;
  /** Undefined leaves a setting to the user. */
  config?: Record<string, string | undefined>;
}

export interface GitResult {
  exitCode: number;
  stdout: Buffer;
  stderr: string;
}

interface RunOptions {
  input?: string | Buffer;
  /** Exit statuses that are answers, besides 0. */
  accept?: number[];
}

/** What a hook or an alias exports about its own repository, which need not be ours. */
const INHERITED =
  /^GIT_(DIR|(IMPLICIT_)?WORK_TREE|COMMON_DIR|(INDEX|SHALLOW|GRAFT)_FILE|(ALTERNATE_)?OBJECT_DIRECTOR(Y|IES)|PREFIX|NAMESPACE|QUARANTINE_PATH|CONFIG|ATTR_SOURCE|DEFAULT_HASH|\w+_PATHSPECS)$/i;

/**
 * Git only warns of a path that is too long for it, and would leave its files out of the snapshot. It also looks for
 * .gitattributes in folders that are not on disk, which loses nothing.
 */
const PASSED_OVER = /^(?!warning: unable to access '.*\/\.gitattributes').*name too long$/m;

const SETTINGS = {
  'core.hooksPath': '/dev/null',
  'core.fsmonitor': '',
  'core.splitIndex': 'false',
  'core.untrackedCache': 'false',
  'core.sparseCheckout': 'false',
  'index.sparse': 'false',
  'core.safecrlf': 'false',
  'core.ignoreStat': 'false',
  'core.trustctime': 'true',
  'core.checkStat': 'default',
  'core.longpaths': 'true',
  // No name is ever written to the host's disk, and Linux allows them all.
  'core.protectNTFS': 'false',
  // A large file is streamed, and not held in memory.
  'core.bigFileThreshold': '8m',
  'core.packedGitWindowSize': '16m',
  'core.packedGitLimit': '64m',
  'gc.auto': '0',
  'maintenance.auto': 'false',
  // The LFS filter would swap data for pointers, and write into the user's .git.
  'filter.lfs.clean': '',
  'filter.lfs.process': '',
  'filter.lfs.required': 'false',
};

export async function runGit(git: Git, args: string[], options: RunOptions = {}): Promise<GitResult> {
  const result = await startGit(git, args, { input: options.input });
  if (git.signal.aborted) throw new Interrupted();
  const stderr = Buffer.from(result.stderr ?? []).toString();
  const { exitCode = -1 } = result;
  if ((exitCode !== 0 && !options.accept?.includes(exitCode)) || PASSED_OVER.test(stderr)) {
    const reason = stderr.trim() || result.code || `it ended with ${result.signal ?? `status ${exitCode}`}`;
    throw new EnvironmentError('git', `git ${args[0]} failed in ${git.folder}\n${withoutCredentials(reason)}`);
  }
  return {
    exitCode,
    stdout: Buffer.from(result.stdout.buffer, result.stdout.byteOffset, result.stdout.length),
    stderr,
  };
}

export async function gitText(git: Git, args: string[], options?: RunOptions): Promise<string> {
  return (await runGit(git, args, options)).stdout.toString().trim();
}

/** The records of a command run with `-z`, as raw names. */
export async function gitRecords(git: Git, args: string[], options?: RunOptions): Promise<string[]> {
  return (await runGit(git, args, options)).stdout.toString('latin1').split('\0').slice(0, -1);
}

export function startGit(git: Git, args: string[], options: { input?: string | Buffer; detached?: boolean }) {
  if (git.signal.aborted) throw new Interrupted();
  // Each process listens, and submodules or suites start many at once.
  setMaxListeners(0, git.signal);
  const settings = Object.entries({ ...SETTINGS, ...git.config }).flatMap(([key, value]) =>
    value === undefined ? [] : ['-c', `${key}=${value}`],
  );
  return execa('git', ['-C', git.folder, ...settings, ...args], {
    cwd: trustedFolder,
    env: {
      ...Object.fromEntries(Object.entries(git.host.env).filter(([name]) => !INHERITED.test(name))),
      GIT_OPTIONAL_LOCKS: '0',
      GIT_NO_REPLACE_OBJECTS: '1',
      GIT_TERMINAL_PROMPT: '0',
      LANGUAGE: 'en',
      // Git itself moves into the checkout. On Windows, its filters and helpers must not look for programs there.
      NoDefaultCurrentDirectoryInExePath: '1',
      ...git.env,
    },
    extendEnv: false,
    input: options.input ?? '',
    detached: options.detached ?? false,
    cancelSignal: git.signal,
    encoding: 'buffer',
    stripFinalNewline: false,
    maxBuffer: 2 ** 31,
    reject: false,
  });
}
