import type { Image } from '../../engine/images.ts';
import { UsageError } from '../../errors.ts';
import type { SuitePlan } from '../../project/plan.ts';
import type { ImageService, ServiceConfig } from '../../project/tables/services.ts';
import { serverOf } from '../../services/servers/servers.ts';
import type { RecordedRecipe, Recorder } from './recorder.ts';

export type DevService = { name: string; config: ServiceConfig } & (
  | { recipes: RecordedRecipe[]; user: string; command: string[] }
  | { pulled: ImageService }
);

export async function servicesOf(
  { session }: Recorder,
  plans: SuitePlan[],
  above: (image: Image) => RecordedRecipe[],
): Promise<DevService[]> {
  const services: DevService[] = [];
  for (const [name, config] of Object.entries(
    Object.assign({}, ...plans.map((plan) => plan.services)) as SuitePlan['services'],
  )) {
    const rival = config.port && services.find((service) => service.config.port === config.port);
    if (rival) {
      throw new UsageError('config', `the services "${rival.name}" and "${name}" both listen on port ${config.port}`, {
        fix: 'Give one another "port", or name fewer suites: contract devcontainer SUITE...',
      });
    }
    const server = 'image' in config ? undefined : serverOf(config);
    const pulled = 'image' in config ? config : server?.official;
    if (server?.build)
      services.push({
        name,
        config,
        recipes: above(await server.build(session)),
        user: server.user,
        command: server.command(server.dataFolder),
      });
    else if (pulled) services.push({ name, config, pulled });
    else throw new UsageError('config', `the service "${name}" can be neither built nor pulled in that version`);
  }
  return services;
}
