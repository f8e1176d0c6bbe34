import { serviceFromWorkflow, type WorkflowService } from '../../services/from-workflow.ts';
import { checkShape, serviceShape } from '../syntax/shapes.ts';
import type { KeyPath } from '../syntax/yaml.ts';
import { type Origin, type Place, Unreadable } from '../unread.ts';
import { interpolate, type Scope } from './expressions.ts';
import { isKnown, quoteForUser } from './markers.ts';
import type { RunnerState } from './state.ts';

/** Adds a job's service to the runner, and its ports to what expressions know. */
export function readService(
  runner: RunnerState,
  scope: Scope,
  [name, raw]: [string, unknown],
  origin: Origin,
  placeOf: (keys: KeyPath) => Place,
): void {
  const { credentials: _, ...declared } = checkShape(serviceShape, raw);
  const service: WorkflowService = JSON.parse(JSON.stringify(declared), (_key, item: unknown) => {
    if (typeof item !== 'string') return item;
    const value = interpolate(item, scope);
    if (!isKnown(value)) throw new Unreadable(`only the runner knows ${quoteForUser(item)}`);
    return value;
  });
  // GitHub starts no service whose image is empty.
  if (!service.image) return;
  const { config, ports, gaps } = serviceFromWorkflow(service);
  const places = {
    ...Object.fromEntries(Object.keys(config).map((key) => [key, placeOf(['image'])])),
    ...Object.fromEntries(Object.keys(declared.env).map((key) => [`env.${key}`, placeOf(['env', key])])),
    user: placeOf(['env', 'POSTGRES_USER']),
    password: placeOf(['env', 'POSTGRES_PASSWORD']),
    databases: placeOf(['env', 'POSTGRES_DB']),
    port: placeOf(['ports']),
  };
  runner.services[name] = { config, origin, places };
  scope.ports[name] = ports;
  if (Object.keys(ports).length === 0) gaps.push('it publishes no port');
  runner.unread.push(...gaps.map((reason) => ({ ...origin, reason })));
}
