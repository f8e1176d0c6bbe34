import { randomBytes } from 'node:crypto';
import { appendFileSync, existsSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { EnvironmentError, messageOf } from '../errors.ts';
import { scratchPath } from './cache.ts';
import type { GitContext } from './context.ts';
import type { Git } from './git.ts';
import { quoteRaw, toRaw } from './names.ts';

/** A private repository that takes one snapshot's new objects, and borrows all others from where they already are. */
export interface Store {
  folder: string;
  objects: string;
  objectFormat: string;
  /** The other folders of the cache that it borrows from. */
  lenders: Set<string>;
  /** The commits whose parents are not there. */
  shallow: string[];
  /** Runs in the store with none of the user's settings, as Git runs in the container. */
  git: Git;
}

export function nameStore({ cacheFolder, signal, host }: GitContext): Store {
  const folder = scratchPath(path.resolve(cacheFolder, 'snapshots'));
  const env = {
    GIT_DIR: folder,
    GIT_WORK_TREE: folder,
    GIT_CONFIG_GLOBAL: '/dev/null',
    GIT_CONFIG_NOSYSTEM: '1',
    GIT_ATTR_NOSYSTEM: '1',
  };
  const config = {
    'core.autocrlf': 'false',
    'core.eol': 'lf',
    'core.attributesFile': '/dev/null',
    'core.commitGraph': 'false',
  };
  return {
    folder,
    objects: path.join(folder, 'objects'),
    objectFormat: 'sha1',
    lenders: new Set(),
    shallow: [],
    git: { folder, signal, host, env, config },
  };
}

export function createStore(store: Store, objectFormat = 'sha1'): void {
  store.objectFormat = objectFormat;
  createRepository(store.folder, objectFormat);
}

/** What `git init` does, without the process and without the user's templates. */
export function createRepository(folder: string, objectFormat = 'sha1'): void {
  try {
    for (const part of ['objects/info', 'objects/pack', 'refs']) {
      mkdirSync(path.join(folder, part), { recursive: true, mode: 0o700 });
    }
    const settings = `[core]\nrepositoryFormatVersion = 1\n[extensions]\nobjectFormat = ${objectFormat}\n`;
    writeFileSync(path.join(folder, 'config'), settings);
    writeFileSync(path.join(folder, 'HEAD'), 'ref: refs/heads/main\n');
  } catch (cause) {
    throw new EnvironmentError('cache', `cannot write to the cache: ${messageOf(cause)}`, {
      fix: 'Free some space, or set CONTRACT_HOME to a folder that you can write to.',
      cause,
    });
  }
}

export function borrowObjects(store: Store, objects: string): void {
  appendFileSync(path.join(store.objects, 'info', 'alternates'), `${quoteObjectFolder(objects)}\n`);
}

export function borrowStore(store: Store, lender: Store): void {
  borrowObjects(store, lender.objects);
  for (const folder of [lender.folder, ...lender.lenders]) store.lenders.add(folder);
}

/** Makes the store's history end where that of a shallow clone does. */
export function markShallow(store: Store, gitFolder: string): void {
  const file = path.join(gitFolder, 'shallow');
  if (!existsSync(file)) return;
  const text = readFileSync(file, 'latin1');
  writeFileSync(path.join(store.folder, 'shallow'), text);
  store.shallow = text.split('\n').filter(Boolean);
}

/** For a list of alternates, in which a bare ":" or a line break would split the name. */
export function quoteObjectFolder(objects: string): string {
  return quoteRaw(toRaw(objects.split(path.sep).join('/')));
}

export function temporaryFile(store: Store, kind: string): string {
  return path.join(store.folder, `${kind}-${randomBytes(4).toString('hex')}`);
}

export function withEnv(git: Git, env: Record<string, string>): Git {
  return { ...git, env: { ...git.env, ...env } };
}
