import { parseOptions, valuesOf } from '../shell/options.ts';
import { splitWords } from '../shell/words.ts';
import { checkShape, serviceShape } from '../syntax/shapes.ts';
import type { KeyPath } from '../syntax/yaml.ts';
import { type Origin, type Place, Unreadable } from '../unread.ts';
import { interpolate, type Scope } from './expressions.ts';
import { isKnown, quoteForUser } from './markers.ts';
import type { RunnerState, Service } from './state.ts';

const POSTGRES = /^(?:library\/)?postgres:(\d{2})(?:\.\d+)?(?:-[a-z][\w.]*)?(?:@.*)?$/;
const PGVECTOR = /^pgvector\/pgvector:(?:[\d.]+-)?pg(\d{2})(?:-[a-z]+)?(?:@.*)?$/;
const POSTGRES_VARIABLES = /^(POSTGRES_(USER|PASSWORD|DB|HOST_AUTH_METHOD)|PGUSER|PGPASSWORD)$/;
const DOCKER_VALUED = ['cmd', 'interval', 'timeout', 'retries', 'start-period'].map((name) => `--health-${name}`);

interface Container {
  image: string;
  env: Record<string, string>;
  /** Port of the container to port on localhost. */
  ports: Record<string, string>;
  healthCommand: string | undefined;
}

/** Adds a job's service to the runner, and its ports to what expressions know. */
export function readService(
  runner: RunnerState,
  scope: Scope,
  [name, raw]: [string, unknown],
  origin: Origin,
  placeOf: (keys: KeyPath) => Place,
): void {
  const service = checkShape(serviceShape, raw);
  const fill = (text: string) => {
    const value = interpolate(text, scope);
    if (!isKnown(value)) throw new Unreadable(`only the runner knows ${quoteForUser(text)}`);
    return value;
  };
  const image = fill(service.image);
  // GitHub starts no service whose image is empty.
  if (!image) return;
  const { options } = parseOptions(splitWords(fill(service.options)), DOCKER_VALUED);
  const container: Container = {
    image,
    env: Object.fromEntries(Object.entries(service.env).map(([key, value]) => [key, fill(value)])),
    ports: Object.fromEntries(service.ports.map((port) => parsePort(fill(port)))),
    healthCommand: valuesOf(options, '--health-cmd').at(-1),
  };
  const major = (POSTGRES.exec(image) ?? PGVECTOR.exec(image))?.[1];
  const { config, gaps } = major ? toPostgres(container, major) : toImage(container);
  const places = {
    ...Object.fromEntries(['image', 'postgres', 'extensions'].map((key) => [key, placeOf(['image'])])),
    ...Object.fromEntries(Object.keys(container.env).map((key) => [`env.${key}`, placeOf(['env', key])])),
    user: placeOf(['env', 'POSTGRES_USER']),
    password: placeOf(['env', 'POSTGRES_PASSWORD']),
    databases: placeOf(['env', 'POSTGRES_DB']),
    port: placeOf(['ports']),
  };
  runner.services[name] = { config, origin, places };
  scope.ports[name] = container.ports;
  const others = options.filter((option) => !DOCKER_VALUED.includes(option.name));
  gaps.push(...others.map((option) => `the option ${quoteForUser(option.name)} is not read`));
  if (service.volumes.length > 0) gaps.push('volumes are not read');
  if (service.ports.length === 0) gaps.push('it publishes no port');
  runner.unread.push(...gaps.map((reason) => ({ ...origin, reason })));
}

/** Where GitHub would choose the port on localhost, it is the container's own. */
function parsePort(text: string): [string, string] {
  const [, host, container] = /^(?:[\d.]+:(?=\d+:))?(?:(\d+):)?(\d+)(?:\/tcp)?$/.exec(text) ?? [];
  if (!container) throw new Unreadable(`the port ${quoteForUser(text)} is not read`);
  return [container, host ?? container];
}

function toPostgres({ image, env, ports }: Container, major: string): { config: Service['config']; gaps: string[] } {
  const user = env.POSTGRES_USER || 'postgres';
  const database = env.POSTGRES_DB || user;
  const method = env.POSTGRES_HOST_AUTH_METHOD;
  const config = {
    postgres: major,
    extensions: PGVECTOR.test(image) ? ['vector'] : [],
    databases: database === 'postgres' ? [] : [database],
    user,
    password: method === 'trust' ? undefined : env.POSTGRES_PASSWORD || undefined,
    port: Number(ports['5432'] ?? 5432),
  };
  const unread = Object.keys(env).filter((name) => !POSTGRES_VARIABLES.test(name));
  if (method && method !== 'trust') unread.push('POSTGRES_HOST_AUTH_METHOD');
  return { config, gaps: unread.map((name) => `our PostgreSQL does not take ${name}`) };
}

function toImage({ image, env, ports, healthCommand }: Container): { config: Service['config']; gaps: string[] } {
  const [port] = Object.keys(ports).map(Number);
  const moved = Object.entries(ports).filter(([inside, outside]) => inside !== outside);
  return {
    config: { image, env, port, ready: healthCommand ? ['sh', '-c', healthCommand] : undefined },
    gaps: moved.map(([inside, outside]) => `CI reaches it on port ${outside}, and a suite on port ${inside}`),
  };
}
