import path from 'node:path';
import { NotCovered } from '../../errors.ts';
import { WORKSPACE } from '../../host/container-paths.ts';
import { oneLine } from '../../workflows/unread.ts';
import { type Action, type ActionPlan, isOn, line, StepFailure } from './action.ts';

/** The files are in the container before the job starts. A job whose workspace is elsewhere gets a copy. */
export const checkout: Action = {
  inputs: ['repository', 'ref', 'path', 'fetch-depth', 'fetch-tags', 'submodules', 'lfs', 'clean'],
  ignores: [
    ...['token', 'ssh-key', 'ssh-known-hosts', 'ssh-strict', 'ssh-user', 'persist-credentials', 'show-progress'],
    ...['set-safe-directory', 'filter'],
  ],
  plan(inputs, { github, isUntouched }) {
    const { head, number } = github.event.pull_request;
    const { repository = github.repository, ref = github.sha } = inputs;
    if (![github.repository, head.repo.full_name].includes(repository)) {
      throw new NotCovered(`it checks out another repository, ${oneLine(repository)}`);
    }
    const isMerge = [github.sha, github.ref].includes(ref);
    if (!isMerge && ![head.sha, head.ref, `refs/pull/${number}/head`].includes(ref)) {
      throw new NotCovered(`it checks out "${oneLine(ref)}", which is not this change`);
    }
    const request = {
      isHead: !isMerge,
      depth: Math.max(0, Math.floor(Number(inputs['fetch-depth'] ?? 1)) || 0),
      tags: isOn(inputs['fetch-tags']),
      submodules: /^(true|recursive)$/i.test(inputs.submodules ?? ''),
      lfs: isOn(inputs.lfs),
    };
    const folder = path.posix.resolve(github.workspace, inputs.path ?? '.');
    if (!`${folder}/`.startsWith(`${github.workspace}/`)) throw new StepFailure(`${folder} is not in the workspace`);
    const cleans = isOn(inputs.clean ?? 'true') && !isUntouched;
    return { checkout: request, ...(github.workspace === WORKSPACE ? inPlace(folder, cleans) : copy(folder)) };
  },
};

function inPlace(folder: string, cleans: boolean): ActionPlan {
  if (folder !== WORKSPACE) throw new NotCovered('it checks out the repository inside its own checkout');
  return cleans ? { effect: 'checks', script: 'git clean -ffdxq && git reset -q --hard' } : { effect: 'sets-up' };
}

function copy(folder: string): ActionPlan {
  const script = [
    line('mkdir', '-p', folder),
    line('find', folder, '-mindepth', '1', '-delete'),
    line('cp', '-a', `${WORKSPACE}/.`, folder),
  ];
  return { effect: 'checks', script: script.join('\n') };
}
