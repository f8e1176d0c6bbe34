import { EnvironmentError } from '../errors.ts';
import { type GitProcess, gitText } from './git.ts';

/** The first with GIT_CONFIG_GLOBAL. */
export const OLDEST_GIT = '2.32';

/** As in "2.39.5". Throws if Git does not start. */
export async function gitVersion({ signal, host }: GitProcess): Promise<string> {
  const answer = await gitText({ folder: '.', signal, host }, ['version']).catch((cause) => {
    if (!(cause instanceof EnvironmentError)) throw cause;
    const reason = cause.message.replace(/^.*\n/, '');
    throw new EnvironmentError('git', `Git is not installed, or does not start\n${reason}`, {
      fix: 'Install Git from https://git-scm.com/downloads and open a new terminal.',
      cause,
    });
  });
  return /\d+\.\d+(\.\d+)?/.exec(answer)?.[0] ?? answer;
}

export async function requireGit(git: GitProcess, oldest = OLDEST_GIT, purpose = '', otherwise = ''): Promise<void> {
  const version = await gitVersion(git);
  if (version.localeCompare(oldest, 'en', { numeric: true }) >= 0) return;
  throw new EnvironmentError('git', `Git ${version} is too old${purpose}`, {
    fix: `Install Git ${oldest} or later${otherwise}.`,
  });
}
