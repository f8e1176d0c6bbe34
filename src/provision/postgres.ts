import type { Image } from '../engine/images.ts';
import type { PostgresService } from '../project/schema.ts';
import { bake } from './bake.ts';
import { RECIPES } from './layout.ts';
import { condaImage } from './toolchains.ts';
import type { Workshop } from './workshop.ts';

export const POSTGRES_USER = 'postgres';
const SERVER = '/opt/postgres/bin/postgres';
const CLUSTER = '/var/lib/postgresql/data';

export const POSTGRES_FOLDERS = ['/opt/postgres', CLUSTER];
export const POSTGRES_COMMAND = [SERVER, '-D', CLUSTER];
/** For one run. The engine would copy each file out of the image on first use, and wait for the disk each time. */
export const THROWAWAY_POSTGRES_COMMAND = ['sh', '-c', `cp -a ${CLUSTER} /tmp/data && exec ${SERVER} -D /tmp/data`];
export const POSTGRES_READY = 'database system is ready to accept connections';

/** The extensions that do not come with the server, and their conda packages. */
const PACKAGES = new Map([
  ['vector', 'pgvector'],
  ['postgis', 'postgis'],
]);

export function postgresSpecs({ postgres, extensions }: PostgresService): string[] {
  return [`postgresql=${postgres}`, ...new Set(extensions.flatMap((name) => PACKAGES.get(name) ?? []).sort())];
}

/** The arguments and variables of cluster.sh. As in the official image, the user has a database of its own name. */
function clusterSetup(service: PostgresService): { databases: string[]; env: Record<string, string> } {
  return {
    databases: [...new Set([service.user, ...service.databases])],
    env: {
      DB_USER: service.user,
      DB_PASSWORD: service.password ?? '',
      DB_PORT: `${service.port}`,
      DB_EXTENSIONS: service.extensions.join(' '),
    },
  };
}

/** PostgreSQL with its cluster and databases already made. */
export async function postgresImage(workshop: Workshop, service: PostgresService): Promise<Image> {
  const title = `PostgreSQL ${service.postgres}`;
  const from = await condaImage(workshop, postgresSpecs(service), { kind: 'postgres', title, facts: ['postgres'] });
  const { databases, env } = clusterSetup(service);
  const recipe = {
    kind: 'cluster',
    title: `${title} databases`,
    from,
    scripts: ['recipes/cluster.sh'],
    inputs: [databases, env],
  };
  return bake(workshop, { ...recipe, downloads: 'none' }, async (bench) => {
    await bench.run(['bash', `${RECIPES}/cluster.sh`, ...databases], { user: POSTGRES_USER, env });
    return {};
  });
}
