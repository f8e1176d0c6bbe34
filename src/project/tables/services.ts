import * as z from 'zod';
import * as field from '../fields.ts';

const sqlName = field.text.min(1).max(63);

const version = (example: string) =>
  z
    .union([field.version(/^(latest|\d+(\.\d+){0,2})$/, example), z.int().min(1).max(99).transform(String)])
    .describe('A major version, a more exact one, or "latest".');

const ports = (usual: number) => ({
  port: field.port.default(usual).describe('The port on localhost.'),
  name_port: field.port.optional().describe("The port under the service's name. Default: the same."),
});

const postgresService = field.table({
  postgres: version('16'),
  extensions: field.list(field.packageName, 'Extensions that are made available, not created.'),
  postgis: field
    .version(/^\d+\.\d+$/, '3.5')
    .optional()
    .describe('A version of PostGIS, which is then created in each database.'),
  databases: field.list(sqlName, 'Databases to create.'),
  user: sqlName.default('postgres').describe('The superuser.'),
  password: field.text.min(1).optional().describe('Without one, every connection is trusted.'),
  locale: z
    .enum(['en_US.utf8', 'C.UTF-8'])
    .optional()
    .describe('How text sorts. Default: en_US.utf8. The Alpine images sort as C.UTF-8.'),
  timezone: z
    .string()
    .regex(/^\w[\w/+-]*$/, 'expected a time zone such as "Europe/Paris"')
    .optional()
    .describe('Default: UTC.'),
  initdb_args: z
    .array(z.string().regex(/^[\w=.,@-]+$/, 'expected one word, such as "--data-checksums"'))
    .optional()
    .describe('More arguments for initdb.'),
  ...ports(5432),
});

/** The official images read these, and ours do not. */
export const UNREAD_MYSQL_VARIABLE = /^(MYSQL|MARIADB)_(.*_(FILE|HASH)|ONETIME_PASSWORD|(REPLICATION|MASTER)_.*)$/;

const mysqlVariables = field.variables
  .refine((env) => !Object.keys(env).some((name) => UNREAD_MYSQL_VARIABLE.test(name)), {
    error: 'passwords in files, hashed or for one time, and replication need a service with an "image"',
  })
  .default({})
  .describe("The official image's variables, such as MYSQL_DATABASE.");

const redisService = field.table({ redis: version('7'), ...ports(6379) });
const valkeyService = field.table({ valkey: version('9'), ...ports(6379) });
const mysqlService = field.table({ mysql: version('8.4'), env: mysqlVariables, ...ports(3306) });
const mariadbService = field.table({ mariadb: version('11.8'), env: mysqlVariables, ...ports(3306) });

const imageService = field.table({
  image: field.imageName.describe('Any image, as under `services:` in a workflow.'),
  env: field.variables.default({}).describe('Variables of the service.'),
  command: z.array(field.text).min(1).optional().describe("Replaces the image's command."),
  platform: z
    .string()
    .regex(/^linux\/(amd64|arm64)$/, 'expected linux/amd64 or linux/arm64')
    .optional(),
  ready: z.array(field.text).min(1).optional().describe('A command in the service that succeeds once it is ready.'),
  port: field.port.optional().describe('The port to wait for. Default: one that the image exposes.'),
  publish: z
    .array(z.tuple([field.port, field.port]))
    .optional()
    .describe("More ports on localhost, each with the service's own port that it leads to."),
  timeout: field.duration.default('60s').describe('How long it may take to get ready.'),
});

export const serviceTable = z.union([
  postgresService,
  imageService,
  redisService,
  valkeyService,
  mysqlService,
  mariadbService,
]);

export type ServiceConfig = z.output<typeof serviceTable>;
export type PostgresService = z.output<typeof postgresService>;
export type RedisService = z.output<typeof redisService> | z.output<typeof valkeyService>;
export type MysqlService = z.output<typeof mysqlService>;
export type MariadbService = z.output<typeof mariadbService>;
export type ImageService = z.output<typeof imageService>;
/** One that we build from packages where we can. */
export type ServerService = Exclude<ServiceConfig, ImageService>;
