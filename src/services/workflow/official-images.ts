import { type ServerService, serviceTable } from '../../project/tables/services.ts';
import { compilesPgvector } from '../servers/postgres.ts';
import { type DeclaredContainer, wordsOf } from './container.ts';

/** A container that one of our servers can stand for. The config's port is the container's own. */
export interface Recognised {
  config: ServerService;
  /** An entrypoint that changes nothing. */
  program?: string | undefined;
  /** Why CI's container would end at once. */
  refusal?: string | undefined;
}

type Env = Record<string, string>;
/** Its `table` is as in contracts.toml. If the schema refuses it, the image is pulled. */
type Reading = Omit<Recognised, 'config'> & { table: object };

/** A version, then the system that the image is built on, as in "7", "16.4-alpine3.20" or "bookworm". */
const TAG =
  /^(?:(latest|\d+(?:\.\d+){0,2})(?:-|$))?(alpine[\d.]*|bullseye|bookworm|trixie|debian|oracle\w*|jammy|noble|ubi\d*)?$/;
/** Docker Hub, and the mirrors of its official images. */
const HUB = /^(?:(?:index\.)?docker\.io\/|public\.ecr\.aws\/docker\/|mirror\.gcr\.io\/)?(?:library\/)?/;
const POSTGRES_VARIABLES = /^POSTGRES_(.*_FILE|INITDB_WALDIR)$|^LC_/;

export function recognise({ image, env }: DeclaredContainer): Recognised | undefined {
  // A digest names exact bytes, and a tag beside it says which version they are.
  const [, repository = '', tag, digest] = /^([^:@]+)(?::([^@]+))?(@.+)?$/.exec(image.replace(HUB, '')) ?? [];
  const reading = digest && (tag ?? 'latest') === 'latest' ? undefined : read(repository, tag ?? 'latest', env);
  const config = reading && serviceTable.safeParse(reading.table).data;
  return config && !('image' in config) ? { config, program: reading.program, refusal: reading.refusal } : undefined;
}

function read(repository: string, tag: string, env: Env): Reading | undefined {
  if (repository === 'pgvector/pgvector') {
    const [, pgvector, major] = /^(?:([\d.]+)-)?pg(\d+)(?:-[a-z]+)?$/.exec(tag) ?? [];
    const isOurs = major && (!pgvector || (pgvector === '0.8.0' && compilesPgvector(major)));
    return isOurs ? readPostgres({ postgres: major, extensions: ['vector'] }, false, env) : undefined;
  }
  if (repository === 'postgis/postgis') {
    const [, postgres, postgis, alpine] = /^(\d+)-(\d+\.\d+)(-alpine)?$/.exec(tag) ?? [];
    return postgres ? readPostgres({ postgres, postgis }, Boolean(alpine), env) : undefined;
  }
  const [matched, version = 'latest', system = ''] = TAG.exec(tag) ?? [];
  if (!matched) return undefined;
  if (repository === 'postgres') return readPostgres({ postgres: version }, system.startsWith('alpine'), env);
  if (repository === 'mysql' || repository === 'mariadb') return readMysql(repository, version, env);
  if (repository === 'redis') return { table: { redis: version }, program: 'redis-server' };
  if (repository !== 'valkey/valkey' || env.VALKEY_EXTRA_FLAGS) return undefined;
  return { table: { valkey: version }, program: 'valkey-server' };
}

function readPostgres(versions: object, isAlpine: boolean, env: Env): Reading | undefined {
  const { POSTGRES_PASSWORD: password, POSTGRES_HOST_AUTH_METHOD: method, POSTGRES_INITDB_ARGS: more = '' } = env;
  const [isKnownLocale, language] = /^(en_US|C)\.utf-?8$/i.exec(env.LANG ?? 'en_US.utf8') ?? [];
  const isKnownMethod = !method || ['trust', 'md5', 'scram-sha-256', 'password'].includes(method);
  // Alpine's C library sorts by code point whatever the locale, where ours would follow the one that is named.
  if (!isKnownLocale || !isKnownMethod || (isAlpine && /[a-z]_[A-Z]/.test(more))) return undefined;
  if (Object.keys(env).some((name) => POSTGRES_VARIABLES.test(name))) return undefined;
  const user = env.POSTGRES_USER || 'postgres';
  const database = env.POSTGRES_DB || user;
  const table = {
    ...versions,
    databases: database === 'postgres' ? [] : [database],
    user,
    ...(method !== 'trust' && password && { password }),
    ...((isAlpine || language === 'C') && { locale: 'C.UTF-8' }),
    ...(env.TZ && { timezone: env.TZ }),
    ...(more.trim() && { initdb_args: wordsOf(more) }),
    port: Number(env.PGPORT || 5432),
  };
  return { table, refusal: password || method === 'trust' ? undefined : 'without POSTGRES_PASSWORD' };
}

function readMysql(name: string, version: string, env: Env): Reading {
  const isSet = (...names: string[]) =>
    names.some((suffix) => env[`MYSQL_${suffix}`] || (name === 'mariadb' && env[`MARIADB_${suffix}`]));
  const hasRoot = isSet('ROOT_PASSWORD', 'RANDOM_ROOT_PASSWORD', 'ALLOW_EMPTY_PASSWORD', 'ALLOW_EMPTY_ROOT_PASSWORD');
  const isRootTwice = name === 'mysql' && env.MYSQL_USER === 'root';
  return {
    table: { [name]: version, env, port: Number(env.MYSQL_TCP_PORT || 3306) },
    refusal: isRootTwice ? 'with MYSQL_USER=root' : hasRoot ? undefined : 'without MYSQL_ROOT_PASSWORD',
  };
}
