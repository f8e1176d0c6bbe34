import { Auths } from 'testcontainers/build/container-runtime/auth/auths.js';
import { CredHelpers } from 'testcontainers/build/container-runtime/auth/cred-helpers.js';
import { CredsStore } from 'testcontainers/build/container-runtime/auth/creds-store.js';
import type { ContainerRuntimeConfig } from 'testcontainers/build/container-runtime/auth/types.js';
import { messageOf } from '../errors.ts';
import type { Host } from '../host/host.ts';
import { readDockerFile } from './docker-config.ts';

/** The user's `docker login` for a registry. What cannot be read is only noted, since a public pull needs none. */
export async function findLogin(host: Host, serveraddress: string): Promise<{ login?: object; problem?: string }> {
  let problem: string | undefined;
  for (const store of [new CredHelpers(), new CredsStore(), new Auths()]) {
    try {
      const config = readDockerFile<ContainerRuntimeConfig>(host, 'config.json') ?? {};
      const login = await store.getAuthConfig(serveraddress, config);
      if (login) return { login: { ...login, serveraddress }, problem };
    } catch (error) {
      problem = messageOf(error);
    }
  }
  return { problem };
}
