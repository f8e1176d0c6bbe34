import type { Container } from '../engine/container.ts';
import { exec } from '../engine/exec.ts';
import { EnvironmentError } from '../errors.ts';
import { SYSTEM_PYTHON } from '../host/container-paths.ts';
import { Tail } from '../host/tail.ts';
import { readScript } from '../images/scripts.ts';
import type { ServiceConfig } from '../project/tables/services.ts';

const LOCALHOST = '127.0.0.1';

/** An address and port to listen on, and the port on localhost that it leads to. */
type Route = [address: string, port: number, target: number];

/** The address for each service's name. All are on the loopback, since services share the tests' network. */
export function serviceHosts(services: Record<string, ServiceConfig>): Record<string, string> {
  return Object.fromEntries(Object.entries(services).map(([name, service]) => [name, addressOf(service)]));
}

/** With an address of its own, a service can have the same port under its name as another has. */
function addressOf(service: ServiceConfig): string {
  if ('image' in service || (service.name_port ?? service.port) === service.port) return LOCALHOST;
  return `127.1.${service.port >> 8}.${service.port & 255}`;
}

function routesOf(service: ServiceConfig): Route[] {
  if ('image' in service) {
    return (service.publish ?? []).flatMap(([port, own]): Route[] => (port === own ? [] : [[LOCALHOST, port, own]]));
  }
  const address = addressOf(service);
  return address === LOCALHOST ? [] : [[address, service.name_port as number, service.port]];
}

/** Opens the ports at which a service answers without listening there itself. */
export async function forwardPorts(
  leader: Container,
  name: string,
  service: ServiceConfig,
  signal: AbortSignal,
): Promise<void> {
  const routes = routesOf(service);
  if (routes.length === 0) return;
  const tail = new Tail();
  const command = [SYSTEM_PYTHON, '-I', '-c', readScript('services/forward.py'), JSON.stringify(routes)];
  if ((await exec(leader.handle, command, { signal, stdout: tail })) === 0) return;
  throw new EnvironmentError('service', `the service "${name}" cannot have its ports: ${tail.text()}`, {
    fix: 'A service from an "image" takes its own port on every address. Give one of the two another port.',
  });
}
