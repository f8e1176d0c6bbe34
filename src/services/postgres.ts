import type { Image } from '../engine/images.ts';
import { RECIPES } from '../host/container-paths.ts';
import { condaImage } from '../images/conda.ts';
import { makeImage } from '../images/recipe.ts';
import { toolsImage } from '../images/tools.ts';
import type { PostgresService } from '../project/tables/services.ts';
import type { ConnectedSession } from '../session/connect.ts';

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
export async function postgresImage(session: ConnectedSession, service: PostgresService): Promise<Image> {
  const title = `PostgreSQL ${service.postgres}`;
  const from = await condaImage(session, {
    kind: 'postgres',
    title,
    from: await toolsImage(session),
    specs: postgresSpecs(service),
    labels: ['postgres'],
  });
  const { databases, env } = clusterSetup(service);
  const recipe = {
    kind: 'cluster',
    title: `${title} databases`,
    from,
    scripts: ['recipes/cluster.sh'],
    inputs: [databases, env],
  };
  return makeImage(session, { ...recipe, downloads: 'none' }, async (builder) => {
    await builder.run(['bash', `${RECIPES}/cluster.sh`, ...databases], { user: POSTGRES_USER, env });
    return {};
  });
}
