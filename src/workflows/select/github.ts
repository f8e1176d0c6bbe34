import { SCRATCH, WORKSPACE } from '../../host/container-paths.ts';

/** The pull request that a change would make. It comes from a fork, so it has no secrets. */
export interface PullRequest {
  /** `owner/name` of the repository that it is for. */
  repository: string;
  /** The commit that is checked out: the merge. */
  sha: string;
  head: { ref: string; sha: string };
  base: { ref: string; sha: string };
  title: string;
}

export type GithubContext = ReturnType<typeof githubContext>;

const CONTRIBUTOR = 'contributor';
const NUMBER = 1;
const RUNNER_FOLDER = `${SCRATCH}/runner`;

/** `workflow.name` is its `name`, or else its path. */
export function githubContext(request: PullRequest, workflow: { file: string; name: string }, job: string) {
  const [owner = '', name = ''] = request.repository.split('/');
  const ref = `refs/pull/${NUMBER}/merge`;
  const user = { login: CONTRIBUTOR, type: 'User' };
  const repo = { name, full_name: request.repository, owner: { login: owner }, fork: false, private: false };
  const fork = { ...repo, full_name: `${CONTRIBUTOR}/${name}`, owner: user, fork: true };
  return {
    actor: CONTRIBUTOR,
    api_url: 'https://api.github.com',
    base_ref: request.base.ref,
    event_name: 'pull_request',
    event_path: `${RUNNER_FOLDER}/event.json`,
    graphql_url: 'https://api.github.com/graphql',
    head_ref: request.head.ref,
    job,
    ref,
    ref_name: `${NUMBER}/merge`,
    ref_protected: false,
    ref_type: 'branch',
    repository: request.repository,
    repository_owner: owner,
    retention_days: '90',
    run_attempt: '1',
    run_id: '1',
    run_number: '1',
    server_url: 'https://github.com',
    sha: request.sha,
    triggering_actor: CONTRIBUTOR,
    workflow: workflow.name,
    workflow_ref: `${request.repository}/${workflow.file}@${ref}`,
    workflow_sha: request.sha,
    workspace: WORKSPACE,
    token: '',
    event: {
      action: 'opened',
      number: NUMBER,
      sender: user,
      repository: { ...repo, default_branch: request.base.ref },
      pull_request: {
        number: NUMBER,
        state: 'open',
        draft: false,
        merged: false,
        title: request.title,
        body: null,
        labels: [],
        user,
        head: { ...request.head, repo: fork },
        base: { ...request.base, repo },
      },
    },
  };
}

/** `platform` is the engine's, such as linux/amd64. Whoever runs steps makes the folders. */
export function runnerContext(platform: string) {
  return {
    name: 'contractbox',
    os: 'Linux',
    arch: platform.endsWith('arm64') ? 'ARM64' : 'X64',
    environment: 'github-hosted',
    temp: `${RUNNER_FOLDER}/temp`,
    tool_cache: `${RUNNER_FOLDER}/tools`,
  };
}

/** The variables of every step, without the files that belong to one step, such as GITHUB_ENV. */
export function githubVariables(github: GithubContext, platform: string): Record<string, string> {
  const { event: _event, token: _token, ...shown } = github;
  const named = (prefix: string, values: object) =>
    Object.entries(values).map(([name, value]) => [`${prefix}_${name.toUpperCase()}`, String(value)]);
  const variables = [...named('GITHUB', shown), ...named('RUNNER', runnerContext(platform))];
  return { CI: 'true', GITHUB_ACTIONS: 'true', ...Object.fromEntries(variables) };
}
