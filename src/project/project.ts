import { realpathSync } from 'node:fs';
import path from 'node:path';
import { decodeText } from '../host/text.ts';
import { CONFIG_FILE, parseConfig } from './config.ts';
import { EXAMPLE_PROJECT } from './discover.ts';
import { findFile, type ReadFile, readProjectFile } from './files.ts';
import { LANGBOT_PROFILE, registeredSuites } from './langbot.ts';
import { LOCK_FILE, type Lock, parseLock } from './lock.ts';
import type { Config } from './schema.ts';

export interface Project {
  name: string;
  directory: string;
  /** Whose configuration applies. */
  profile: 'own' | 'langbot';
  configFile: string;
  configText: string;
  config: Config;
  lock: Lock | undefined;
  /** Suites that the checkout requires and the built-in profile lacks. */
  missingSuites: string[];
}

/** `readCommitted` reads the files of another commit, for `--ref`. What that commit lacks comes from disk. */
export async function loadProject(directory: string, readCommitted?: ReadFile): Promise<Project> {
  const read: ReadFile = readCommitted ?? (async (file) => readProjectFile(directory, file));
  const committed = await readCommitted?.(CONFIG_FILE);
  const own = committed ?? readProjectFile(directory, CONFIG_FILE);
  const home = own ? directory : LANGBOT_PROFILE;
  const bytes = own ?? (readProjectFile(home, CONFIG_FILE) as Buffer);
  const configFile = findFile(home, CONFIG_FILE) ?? path.join(home, CONFIG_FILE);
  const config = parseConfig(bytes, configFile);
  const lock = committed
    ? await read(LOCK_FILE)
    : (readProjectFile(directory, LOCK_FILE) ?? readProjectFile(home, LOCK_FILE));
  const registered = own ? [] : await registeredSuites(read, directory);
  return {
    name: nameOf(directory, Boolean(own)),
    directory,
    profile: own ? 'own' : 'langbot',
    configFile,
    configText: decodeText(bytes, configFile),
    config,
    lock: lock && parseLock(lock, path.join(directory, LOCK_FILE)),
    missingSuites: registered.filter((name) => !Object.hasOwn(config.suites, name)),
  };
}

function nameOf(directory: string, hasOwnConfig: boolean): string {
  if (!hasOwnConfig) return 'LangBot';
  return directory === realpathSync(EXAMPLE_PROJECT) ? 'the bundled example' : path.basename(directory);
}
