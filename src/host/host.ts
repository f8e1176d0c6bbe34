import os from 'node:os';

/** The machine we run on. It is passed in so that one OS can test the logic of all. */
export interface Host {
  platform: NodeJS.Platform;
  env: NodeJS.ProcessEnv;
  home: string;
}

export function currentHost(): Host {
  return { platform: process.platform, env: process.env, home: os.homedir() };
}
