import { type Git, gitText } from '../git.ts';

export interface PushedCommit {
  commit: string;
  /** The branch or tag on the remote. */
  name: string;
}

/**
 * The tips in a pre-push hook's input, each once. A deletion has none. A tag has one only if it brings a commit that
 * the remote lacks, so that `git push --tags` does not check every release.
 */
export async function listPushed(git: Git, remote: string, input: string): Promise<PushedCommit[]> {
  const pushed = new Map<string, PushedCommit>();
  for (const [, id = '', ref = ''] of input.matchAll(/ ([0-9a-f]{40,64}) (refs\/[^ ]+) [0-9a-f]+\r?$/gm)) {
    if (/^0+$/.test(id) || ref.startsWith('refs/notes/')) continue;
    const commit = ref.startsWith('refs/tags/')
      ? await gitText(git, ['rev-list', '--topo-order', '--max-count=1', id, '--not', `--remotes=${remote}`, '--'])
      : id;
    if (commit && !pushed.has(commit)) pushed.set(commit, { commit, name: ref.replace(/^refs\/(heads|tags)\//, '') });
  }
  return [...pushed.values()];
}
