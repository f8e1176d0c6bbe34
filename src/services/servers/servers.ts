import type { ServerService } from '../../project/tables/services.ts';
import { mariadbServer } from './mariadb.ts';
import { mysqlServer } from './mysql.ts';
import { postgresServer } from './postgres.ts';
import { redisServer } from './redis.ts';
import type { Server } from './server.ts';

/** The labels that hold a server's version. */
export const SERVER_VERSIONS = ['postgres', 'pgvector', 'redis', 'valkey', 'mysql', 'mariadb'];

export function serverOf(service: ServerService): Server {
  if ('postgres' in service) return postgresServer(service);
  if ('mysql' in service) return mysqlServer(service);
  return 'mariadb' in service ? mariadbServer(service) : redisServer(service);
}
