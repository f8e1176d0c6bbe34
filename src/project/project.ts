import path from 'node:path';
import { realPath } from '../host/folders.ts';
import { decodeText } from '../host/text.ts';
import { CONFIG_FILE, parseConfig } from './config.ts';
import { EXAMPLE_PROJECT } from './discover.ts';
import { findFile, type ReadFile, readProjectFile } from './files.ts';
import { isLangBot, LANGBOT_PROFILE, olderThanPolicy, registeredSuites } from './langbot.ts';
import { LOCK_FILE, type Lock, parseLock } from './lock.ts';
import type { Config } from './schema.ts';

export interface Project {
  name: string;
  directory: string;
  /** Whose configuration applies. */
  profile: 'own' | 'langbot' | 'none';
  configFile: string;
  configText: string;
  config: Config;
  lock: Lock | undefined;
  /** Suites that the checkout requires and the built-in profile lacks. */
  missingSuites: string[];
}

export interface LoadOptions {
  /** Reads the files of another commit, for `--ref`. What that commit lacks comes from disk. */
  readCommitted?: ReadFile | undefined;
  /** A project without suites will do. */
  forJobs?: boolean | undefined;
}

export async function loadProject(directory: string, { readCommitted, forJobs }: LoadOptions = {}): Promise<Project> {
  const read: ReadFile = readCommitted ?? (async (file) => readProjectFile(directory, file));
  const committed = await readCommitted?.(CONFIG_FILE);
  const own = committed ?? readProjectFile(directory, CONFIG_FILE);
  const profile = own ? 'own' : isLangBot(directory) ? 'langbot' : 'none';
  const home = profile === 'langbot' ? LANGBOT_PROFILE : directory;
  const bytes = own ?? readProjectFile(home, CONFIG_FILE) ?? new Uint8Array();
  const configFile = findFile(home, CONFIG_FILE) ?? path.join(home, CONFIG_FILE);
  const config = parseConfig(bytes, configFile);
  const lock = committed
    ? await read(LOCK_FILE)
    : (readProjectFile(directory, LOCK_FILE) ?? readProjectFile(home, LOCK_FILE));
  const registered = profile === 'langbot' ? await registeredSuites(read) : [];
  if (!registered && !forJobs) throw olderThanPolicy(directory);
  return {
    name: profile === 'langbot' ? 'LangBot' : nameOf(directory),
    directory,
    profile,
    configFile,
    configText: decodeText(bytes, configFile),
    config,
    lock: lock && parseLock(lock, path.join(directory, LOCK_FILE)),
    missingSuites: (registered ?? []).filter((name) => !Object.hasOwn(config.suites, name)),
  };
}

function nameOf(directory: string): string {
  return directory === realPath(EXAMPLE_PROJECT) ? 'the bundled example' : path.basename(directory);
}
