import path from 'node:path';
import { stringify } from 'yaml';
import { SCRIPTS, WORKSPACE } from '../../host/container-paths.ts';
import { DEBIAN_IMAGE } from '../../images/base.ts';
import type { Project } from '../../project/project.ts';
import type { Contents } from '../contents/contents.ts';
import type { DevService } from '../contents/services.ts';
import { DOWNLOAD_VARIABLES, SHARED_FOLDER, variablesOf } from '../contents/variables.ts';
import { DEV_STAGE, stageOf } from './dockerfile.ts';

const SOCKET = '/var/run/docker.sock';
const BASE = `\${BASE_IMAGE:-${DEBIAN_IMAGE}}`;

export interface ComposeLayout {
  /** The repository's root and the build's context, from the folder of this file. */
  root: string;
  context: string;
  dockerfile: string;
  /** Folders of the checkout that volumes cover, so that the host keeps its own. */
  covered: string[];
}

/** The dev container, and the services that join its network so as to be on its localhost. */
export function renderCompose(contents: Contents, { config, lock }: Project, layout: ComposeLayout): string {
  const { root, context, dockerfile, covered } = layout;
  const args = [`BASE_IMAGE=${BASE}`, ...DOWNLOAD_VARIABLES];
  const build = (target: string) => ({ context, dockerfile, target, args });
  const settingsOf = (service: DevService) => {
    if ('recipes' in service)
      return { build: build(stageOf(service.name)), user: service.user, command: service.command.map(literal) };
    const { image, command, env, platform } = service.pulled;
    const digest = !image.includes('@') && lock?.platforms['linux/amd64']?.images?.[image];
    return {
      image: digest ? `${image}@${digest}` : image,
      platform,
      command: command?.map(literal),
      environment: assignmentsOf(env),
    };
  };
  const variables = variablesOf(contents);
  const { ports } = config.devcontainer;
  const dev = {
    build: build(DEV_STAGE),
    command: ['bash', `${SCRIPTS}/devcontainer/start.sh`, ...covered.map(literal)],
    init: true,
    shm_size: '2g',
    environment: [
      ...assignmentsOf(variables),
      // With the engine at hand, contractbox can run inside too.
      ...(contents.docker ? [`CONTRACT_BASE=${BASE}`] : []),
      ...DOWNLOAD_VARIABLES.filter((name) => !Object.hasOwn(variables, name)),
    ],
    extra_hosts: contents.services.map(({ name }) => `${name}:127.0.0.1`),
    ports: ports.map((port) => `127.0.0.1:\${PORT_${port}:-${port}}:${port}`),
    volumes: [
      `${root}:${WORKSPACE}`,
      ...(covered.length > 0 ? [`${root}:/mnt/checkout`] : []),
      ...covered.map((folder) => ({ type: 'volume', target: literal(path.posix.join(WORKSPACE, folder)) })),
      ...(contents.docker ? [SOCKET, SHARED_FOLDER].map((place) => `${place}:${place}`) : []),
    ],
  };
  const others = contents.services.map((service) => [
    stageOf(service.name),
    { ...settingsOf(service), network_mode: `service:${DEV_STAGE}` },
  ]);
  const withoutEmpty = (_key: unknown, value: unknown) =>
    Array.isArray(value) && value.length === 0 ? undefined : value;
  // Compose reads "no" and "1:30" as YAML 1.1 does.
  return stringify({ services: { [DEV_STAGE]: dev, ...Object.fromEntries(others) } }, withoutEmpty, {
    version: '1.1',
    lineWidth: 0,
    anchorPrefix: 'args',
  });
}

function assignmentsOf(env: Record<string, string>): string[] {
  return Object.entries(env).map(([name, value]) => `${name}=${literal(value)}`);
}

/** Compose would read "$NAME" from the host. */
function literal(text: string): string {
  return text.replaceAll('$', () => '$$');
}
