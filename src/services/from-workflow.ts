import type { ImageService, ServiceConfig } from '../project/tables/services.ts';
import { SERVER_TIMEOUT } from './servers/server.ts';
import { type DeclaredContainer, readContainer, type WorkflowService } from './workflow/container.ts';
import { recognise } from './workflow/official-images.ts';

export type { WorkflowService };

export interface MappedService {
  config: ServiceConfig;
  /** Each published port of the service, with its port on localhost: `job.services.NAME.ports`. */
  ports: Record<string, string>;
  /** Each way in which it would not be as in CI. */
  gaps: string[];
}

/** Above the ports that Linux hands out by itself. */
const FIRST_SPARE_PORT = 61001;

/**
 * A workflow's service as one of ours: a server that we build if its image is an official one, else that image.
 * `choosePort` gives the port on localhost where the workflow fixes none.
 */
export function serviceFromWorkflow(service: WorkflowService, choosePort = (own: number) => own): MappedService {
  const container = readContainer(service);
  const published = container.ports.map(({ own, local }): [number, number] => [local ?? choosePort(own), own]);
  const ports = Object.fromEntries(published.map(([local, own]) => [own, `${local}`]));
  const server = container.command ? undefined : recognise(container);
  const { gaps } = container;
  const isBuilt = server && published.length <= 1 && published.every(([, own]) => own === server.config.port);
  if (container.entrypoint && container.entrypoint !== (isBuilt && server.program))
    gaps.push('its entrypoint is replaced');
  if (!isBuilt) return { config: pulledService(container, published), ports, gaps };

  const own = server.config.port;
  const port = published[0]?.[0] ?? choosePort(own);
  const config = { ...server.config, port, ...(port !== own && { name_port: own }) };
  return { config, ports, gaps: [...gaps, ...(server.refusal ? [`its image does not start ${server.refusal}`] : [])] };
}

/** A job's services. As in CI, a port that the workflow does not publish under a fixed number is not the usual one. */
export function servicesFromWorkflow(services: Record<string, WorkflowService>): Record<string, MappedService> {
  let spare = FIRST_SPARE_PORT;
  // GitHub starts no service whose image is empty.
  const mapped = Object.entries(services)
    .filter(([, { image }]) => image)
    .map(([name, service]) => [name, serviceFromWorkflow(service, () => spare++)] as const);
  for (const [index, [, { config, gaps }]] of mapped.entries()) {
    for (const [otherName, other] of mapped.slice(0, index)) {
      const port = clashOf(config, other.config) ?? clashOf(other.config, config);
      if (port) gaps.push(`it needs port ${port}, as "${otherName}" does, and services share one network here`);
    }
  }
  return Object.fromEntries(mapped);
}

function pulledService(container: DeclaredContainer, published: [number, number][]): ImageService {
  const { image, env, command, healthCommand } = container;
  return {
    image,
    env,
    ...(command && { command }),
    ...(healthCommand && { ready: ['sh', '-c', healthCommand] }),
    ...(published[0] && { port: published[0][1] }),
    ...(published.some(([local, own]) => local !== own) && { publish: published }),
    timeout: SERVER_TIMEOUT,
  };
}

/** Our servers listen on localhost alone, so they may share a port under their names. An image takes every address. */
function clashOf(first: ServiceConfig, second: ServiceConfig): number | undefined {
  const localPorts = (service: ServiceConfig) => [
    service.port,
    ...('image' in service ? (service.publish ?? []).flat() : []),
  ];
  const wanted = [...localPorts(second), ...('image' in first && !('image' in second) ? [second.name_port] : [])];
  return localPorts(first).find((port) => port && wanted.includes(port));
}
