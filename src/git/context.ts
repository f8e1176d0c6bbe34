import type { GitProcess } from './git.ts';

export interface GitContext extends GitProcess {
  /** Ours to write below. It may be removed at any time between two calls. */
  cacheFolder: string;
  /** Called when a pinned source is not cached, to report its download or to refuse it. */
  aroundDownload?(download: () => Promise<string>): Promise<string>;
}
