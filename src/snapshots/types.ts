import type { Readable } from 'node:stream';

export interface TreeEntry {
  /** Git's mode: 100644, 100755, 120000 for a link, 040000 for a folder. */
  mode: string;
  id: string;
}

/** Files as CI would check them out. Paths use "/" and start at the repository's root. */
export interface Snapshot {
  /** The same for two snapshots only if a checkout of one is a checkout of the other. */
  id: string;
  /** The Git tree of all files, with submodules filled in. */
  tree: string;
  /** The commit that HEAD names in the container. Undefined outside Git and before the first commit. */
  head: string | undefined;
  /** Stands for all that .git shows but its index: HEAD, the depth of history, tags, branches and the remote. */
  history: string;
  /** Whether `git status` in the container lists anything. */
  isDirty: boolean;
  /** Every file, link and folder. Listed once, on first use. */
  entries(): Promise<ReadonlyMap<string, TreeEntry>>;
  /** A file's bytes as they are checked out, or undefined. Follows links that stay in the tree and refuses others. */
  read(file: string, maxBytes?: number): Promise<Buffer | undefined>;
  /**
   * Keeps on the host what a later `transfer(base)` needs, in this process or another, and returns that `base`:
   * a short string that is this snapshot's `id`.
   */
  retain(): Promise<string>;
  /**
   * The standard input for `docker/checkout.sh FOLDER`. With `base`, the folder holds that earlier snapshot and only
   * the difference is sent (or everything, if the host no longer has it). Undefined when the folder is up to date.
   */
  transfer(base?: string): Promise<Transfer | undefined>;
  dispose(): Promise<void>;
}

export interface Transfer {
  /** How far the base is behind: the files that differ. Infinity when everything is sent. */
  changedFiles: number;
  /** The size of the objects to send. */
  bytes: number;
  /** May be called more than once. */
  open(): Readable;
}

/** A snapshot of the user's working tree, or of one of its commits. */
export interface ProjectSnapshot extends Snapshot {
  /** The repository's root on the host. */
  root: string;
  /** The project's folder below it; '' for the root itself. */
  subfolder: string;
  /** Each way in which this differs from what CI would check out for HEAD, such as untracked files. */
  differences: string[];
}
