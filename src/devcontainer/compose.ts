import { stringify } from 'yaml';
import { WORKSPACE } from '../host/container-paths.ts';
import type { SuitePlan } from '../project/plan.ts';
import type { ServiceConfig } from '../project/tables/services.ts';
import { POSTGRES_COMMAND, POSTGRES_USER } from '../services/postgres.ts';
import { engineMounts, imageAlias, scratchVolume } from './names.ts';
import { splitServices } from './services.ts';

export const COMPOSE_NAME = 'compose.yaml';
export const DEV_SERVICE = 'dev';

/** The dev container, and the services that join its network so as to be on localhost. */
export function renderCompose(plan: SuitePlan, id: string, repository: string): string {
  const beside = Object.entries(splitServices(plan).beside).map(([name, service]) => [
    `service-${name.toLowerCase()}`,
    { image: imageAlias(plan.name, id, name), network_mode: `service:${DEV_SERVICE}`, ...settingsOf(service) },
  ]);
  const { docker } = plan.suite;
  const volumes = [`${repository}:${WORKSPACE}`, ...(docker ? engineMounts(id) : [])];
  const document = {
    services: {
      [DEV_SERVICE]: { image: imageAlias(plan.name, id), volumes, shm_size: '2g' },
      ...Object.fromEntries(beside),
    },
    // Compose would otherwise make one of another name.
    ...(docker && { volumes: { [scratchVolume(id)]: { external: true } } }),
  };
  // Compose would read "$NAME" from the host, and "no" or "1:30" as YAML 1.1 does.
  const escapeDollars = (_key: unknown, value: unknown) =>
    typeof value === 'string' ? value.replaceAll('$', () => '$$') : value;
  return stringify(document, escapeDollars, { version: '1.1' });
}

function settingsOf(service: ServiceConfig): object {
  if (!('image' in service)) return { command: POSTGRES_COMMAND, user: POSTGRES_USER };
  return { command: service.command, environment: service.env, platform: service.platform };
}
