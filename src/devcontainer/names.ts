import { SCRATCH, SCRIPTS } from '../host/container-paths.ts';

// Under localhost, so that an engine which lacks the image never pulls a stranger's.
const REPOSITORY = 'localhost/contractbox-devcontainer';

export const SOCKET = '/var/run/docker.sock';
/** Where the image holds what is under docker/devcontainer. */
export const DEV_SCRIPTS = `${SCRIPTS}/devcontainer`;

/** `id` is drawn when the files are written. It keeps apart projects whose suites have the same name. */
export function imageAlias(suite: string, id: string, service?: string): string {
  return `${REPOSITORY}:${service ?? suite}.${id}${service ? '.service' : ''}`;
}

export function scratchVolume(id: string): string {
  return `contractbox-devcontainer-${id}`;
}

/** For tests that start containers. Compose and devcontainer.json both take this form. */
export function engineMounts(id: string): { type: string; source: string; target: string }[] {
  return [
    { type: 'bind', source: SOCKET, target: SOCKET },
    { type: 'volume', source: scratchVolume(id), target: SCRATCH },
  ];
}

/** The id in a devcontainer.json that was written for this suite. It may since have gained comments and other keys. */
export function idIn(config: string, suite: string): string | undefined {
  const aliases = [...config.matchAll(new RegExp(`${REPOSITORY}:([\\w-]+)\\.([0-9a-f]{8})\\b`, 'g'))];
  return aliases.find(([, name]) => name === suite)?.[2];
}
