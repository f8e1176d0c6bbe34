import type { Image } from '../../engine/images.ts';
import { RECIPES } from '../../host/container-paths.ts';
import { condaImage } from '../../images/conda.ts';
import { makeImage } from '../../images/recipe.ts';
import { toolsImage } from '../../images/tools.ts';
import type { ImageService, PostgresService, ServiceConfig } from '../../project/tables/services.ts';
import type { ConnectedSession } from '../../session/connect.ts';
import { pathWith } from '../../toolchains/toolchain.ts';
import { condaSpec, SERVER_TIMEOUT, type Server } from './server.ts';

const USER = 'postgres';
const CLUSTER = '/var/lib/postgresql/data';
const NEWEST = 18;

export function postgresServer(service: PostgresService): Server {
  const specs = specsOf(service);
  // pgvector 0.8 needs 13.
  const isPackaged = majorOf(service.postgres) >= (service.extensions.includes('vector') ? 13 : 10);
  return {
    name: 'postgres',
    condaSpecs: isPackaged ? specs : undefined,
    build: isPackaged ? (session) => clusterImage(session, service, specs) : undefined,
    official: officialService(service),
    user: USER,
    dataFolder: CLUSTER,
    command: (folder) => ['/opt/postgres/bin/postgres', '-D', folder],
    readyLine: /database system is ready to accept connections$/,
  };
}

/** The variables with which plain `psql` reaches the first PostgreSQL of these. For a person's shell, never for tests. */
export function psqlVariables(services: Record<string, ServiceConfig>): Record<string, string> {
  const service = Object.values(services).find((candidate) => 'postgres' in candidate);
  if (!service) return {};
  const { port, user, password, databases } = service;
  const login: Record<string, string> = password ? { PGPASSWORD: password } : {};
  return { PGHOST: 'localhost', PGPORT: `${port}`, PGUSER: user, PGDATABASE: databases[0] ?? user, ...login };
}

function majorOf(version: string): number {
  return version === 'latest' ? NEWEST : Number.parseInt(version, 10);
}

/** conda-forge builds pgvector only for the PostgreSQL that is newest at the time, and Debian's is too old for 18. */
export function compilesPgvector(version: string): boolean {
  return majorOf(version) < 18;
}

function specsOf({ postgres, extensions, postgis }: PostgresService): string[] {
  return [
    condaSpec('postgresql', postgres, NEWEST),
    ...(extensions.includes('vector') && !compilesPgvector(postgres) ? ['pgvector'] : []),
    ...(postgis ? [`postgis=${postgis}`] : extensions.includes('postgis') ? ['postgis'] : []),
  ];
}

async function programsImage(session: ConnectedSession, service: PostgresService, specs: string[]): Promise<Image> {
  const title = `PostgreSQL ${service.postgres}`;
  const tools = await toolsImage(session);
  const env = { PATH: pathWith(tools, '/opt/postgres/bin') };
  const from = await condaImage(session, { kind: 'postgres', title, from: tools, specs, labels: ['postgres'], env });
  if (!service.extensions.includes('vector') || specs.includes('pgvector')) return from;
  const scripts = ['recipes/pgvector.sh', 'recipes/apt.sh'];
  const recipe = { kind: 'pgvector', title: `pgvector for ${title}`, from, scripts, inputs: [] };
  return makeImage(session, { ...recipe, downloads: 'shared' }, async (builder) => {
    await builder.run(['sh', `${RECIPES}/pgvector.sh`]);
    return {};
  });
}

/** PostgreSQL with its cluster and databases already made. */
async function clusterImage(session: ConnectedSession, service: PostgresService, specs: string[]): Promise<Image> {
  const databases = databasesOf(service);
  const settings = {
    DB_USER: service.user,
    DB_PASSWORD: service.password ?? '',
    DB_EXTENSIONS: service.extensions.join(' '),
    DB_POSTGIS: service.postgis ?? '',
    DB_INITDB_ARGS: initdbArguments(service),
    PGPORT: `${service.port}`,
    TZ: service.timezone ?? 'Etc/UTC',
  };
  const recipe = {
    kind: 'cluster',
    title: `PostgreSQL ${service.postgres} databases`,
    from: await programsImage(session, service, specs),
    scripts: ['recipes/cluster.sh'],
    inputs: [databases, settings],
    // For the clients in the service's own container.
    env: { PGPORT: settings.PGPORT },
  };
  return makeImage(session, { ...recipe, downloads: 'none' }, async (builder): Promise<Record<string, string>> => {
    await builder.run(['bash', `${RECIPES}/cluster.sh`, ...databases], { user: USER, env: settings });
    if (!service.extensions.includes('vector')) return {};
    const control = 'cut -s -d\\\' -f2 "$(pg_config --sharedir)/extension/vector.control" | grep "^[0-9]"';
    return { pgvector: await builder.capture(['sh', '-c', control]) };
  });
}

/** As in the official image, the user has a database of its own name. */
function databasesOf({ user, databases }: PostgresService): string[] {
  return [...new Set([user, ...databases])];
}

function initdbArguments({ locale = 'en_US.utf8', initdb_args = [] }: PostgresService): string {
  return [`--locale=${locale}`, '--encoding=UTF8', ...initdb_args].join(' ');
}

function officialService(service: PostgresService): ImageService | undefined {
  const image = officialImage(service);
  if (!image) return undefined;
  const { user, password, port, timezone } = service;
  const [first = user, ...others] = [...new Set([...service.databases, user])];
  const statements = others
    .filter((name) => name !== 'postgres')
    .map(
      (name) =>
        `CREATE DATABASE "${name.replaceAll('"', '""')}"${service.postgis ? ' TEMPLATE template_postgis' : ''};`,
    );
  const start = 'printf %s "$0" >/docker-entrypoint-initdb.d/zz-databases.sql && exec docker-entrypoint.sh "$@"';
  const env = {
    POSTGRES_USER: user,
    POSTGRES_DB: first,
    ...(password ? { POSTGRES_PASSWORD: password } : { POSTGRES_HOST_AUTH_METHOD: 'trust' }),
    // The image trusts its own localhost, which is here the tests' too.
    POSTGRES_INITDB_ARGS: `${password ? '--auth-host=md5 ' : ''}${initdbArguments(service)}`,
    PGPORT: `${port}`,
    ...(timezone && { TZ: timezone }),
  };
  const command = ['sh', '-c', start, statements.join('\n'), 'postgres', '-c', 'listen_addresses=localhost'];
  return { image, env, command, port, timeout: SERVER_TIMEOUT };
}

function officialImage({ postgres, extensions, postgis }: PostgresService): string | undefined {
  const [hasVector, hasPostgis] = [extensions.includes('vector'), postgis || extensions.includes('postgis')];
  if (!hasVector && !hasPostgis) return `postgres:${postgres}`;
  // The extensions' images are named by the major version only.
  if (!/^\d+$/.test(postgres) || (hasVector && hasPostgis)) return undefined;
  return hasVector ? `pgvector/pgvector:pg${postgres}` : postgis && `postgis/postgis:${postgres}-${postgis}`;
}
