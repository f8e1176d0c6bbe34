import { execa } from 'execa';
import { Auths } from 'testcontainers/build/container-runtime/auth/auths.js';
import type { ContainerRuntimeConfig } from 'testcontainers/build/container-runtime/auth/types.js';
import { messageOf } from '../../errors.ts';
import { trustedFolder } from '../../host/folders.ts';
import type { Host } from '../../host/host.ts';
import { readDockerFile } from '../connection/docker-config.ts';

type Store = (config: ContainerRuntimeConfig) => Promise<object | undefined>;

/** The user's `docker login` for a registry. What cannot be read is only noted, since a public pull needs none. */
export async function findLogin(host: Host, serveraddress: string): Promise<{ login?: object; problem?: string }> {
  const stores: Store[] = [
    ({ credHelpers }) => askHelper(host, credHelpers?.[serveraddress], serveraddress),
    ({ credsStore }) => askHelper(host, credsStore, serveraddress),
    (config) => new Auths().getAuthConfig(serveraddress, config),
  ];
  let problem: string | undefined;
  for (const store of stores) {
    try {
      const login = await store(readDockerFile<ContainerRuntimeConfig>(host, 'config.json') ?? {});
      if (login) return { login: { ...login, serveraddress }, problem };
    } catch (error) {
      problem = messageOf(error);
    }
  }
  return { problem };
}

/** Testcontainers would start the helper in the current folder. */
async function askHelper({ env }: Host, helper: string | undefined, server: string): Promise<object | undefined> {
  if (!helper) return undefined;
  const program = `docker-credential-${helper}`;
  const { failed, stdout = '' } = await execa(program, ['get'], {
    cwd: trustedFolder,
    env,
    input: server,
    reject: false,
  });
  if (failed && stdout.includes('credentials not found')) return undefined;
  try {
    const { Username: username, Secret: secret } = JSON.parse(stdout);
    return username === '<token>' ? { identitytoken: secret } : { username, password: secret };
  } catch {
    // Its answer may hold the password.
    throw new Error(`${program} is not installed, or it failed`);
  }
}
