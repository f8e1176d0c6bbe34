import { gitText } from '../../git/git.ts';
import { gitIn } from '../../git/repository.ts';
import type { ProjectSnapshot } from '../types.ts';
import { sourceOf } from './source.ts';

export interface Ref {
  /** In full, as in refs/tags/v1. */
  name: string;
  id: string;
  /** The ref that a symbolic ref stands for, or ''. */
  target: string;
  isCheckedOut: boolean;
}

export interface Refs {
  all: Ref[];
  /** The URL of each remote. */
  remotes: Map<string, string>;
}

/** A contributor's `origin` is often a fork. */
export const MAIN_REMOTES = ['upstream', 'origin'];

/** The user's branches, tags and remotes. They are read once, so that all jobs of a run see the same. */
export function readRefs(snapshot: ProjectSnapshot): Promise<Refs> {
  const { repository, context, once } = sourceOf(snapshot);
  return once('refs', async () => {
    if (!repository) return { all: [], remotes: new Map() };
    const git = gitIn(repository.root, context);
    const format = '--format=%(refname) %(objectname) %(symref) %(HEAD)';
    const [refs, urls] = await Promise.all([
      gitText(git, ['for-each-ref', format, 'refs/heads', 'refs/remotes', 'refs/tags']),
      gitText(git, ['config', '--get-regexp', '^remote\\..*\\.url$'], { accept: [1] }),
    ]);
    const all = (refs ? refs.split('\n') : []).map((line) => {
      const [name = '', id = '', target = '', mark] = line.split(' ');
      return { name, id, target, isCheckedOut: mark === '*' };
    });
    const remotes = [...urls.matchAll(/^remote\.(\S+)\.url (.*)$/gm)].map(
      ([, name = '', url = '']) => [name, url] as const,
    );
    // Git fetches from a remote's first URL.
    return { all, remotes: new Map(remotes.reverse()) };
  });
}

/** The remote that stands for the repository in which CI runs. */
export function mainRemote({ remotes }: Refs, baseRemote: string | undefined): string | undefined {
  return baseRemote ?? MAIN_REMOTES.find((name) => remotes.has(name));
}

/** Splits refs/remotes/origin/main, or refs/heads/main. Either part may hold slashes. */
export function splitBranch({ remotes }: Refs, name: string): { remote?: string; branch: string } | undefined {
  if (name.startsWith('refs/heads/')) return { branch: name.slice('refs/heads/'.length) };
  if (!name.startsWith('refs/remotes/')) return undefined;
  const short = name.slice('refs/remotes/'.length);
  const remote = [...remotes.keys()].find((known) => short.startsWith(`${known}/`)) ?? short.replace(/\/.*/, '');
  return { remote, branch: short.slice(remote.length + 1) };
}

/** The server and `owner/name` in an https or ssh URL. A folder has neither. */
export function parseRemoteUrl(url: string | undefined): { server: string; repository: string } | undefined {
  const pattern = /^(?:(?:https?|ssh|git):\/\/(?:[^/]*@)?([\w.-]+)(?::\d+)?\/|(?:[^/@]*@)?([\w.-]{2,}):(?!\/\/))(.*)$/;
  const [, urlServer, server = urlServer, rest = ''] = pattern.exec(url ?? '') ?? [];
  const repository = /(?:^|\/)([\w.-]+\/[\w.-]+?)(?:\.git)?\/?$/.exec(rest)?.[1];
  return server && repository ? { server, repository } : undefined;
}
