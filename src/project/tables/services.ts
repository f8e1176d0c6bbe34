import * as z from 'zod';
import * as field from '../fields.ts';

const sqlName = field.text.min(1).max(63);

const postgresService = field.table({
  postgres: z
    .union([field.version(/^\d{2}$/, '16'), z.int().min(10).max(99).transform(String)])
    .describe('The major version.'),
  extensions: field.list(field.packageName, 'Extensions that are made available, not created.'),
  databases: field.list(sqlName, 'Databases to create.'),
  user: sqlName.default('postgres').describe('The superuser.'),
  password: field.text.min(1).optional().describe('Without one, every connection is trusted.'),
  port: field.port.default(5432).describe('The port on localhost.'),
});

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
  timeout: field.duration.default('60s').describe('How long it may take to get ready.'),
});

export const serviceTable = z.union([postgresService, imageService]);

export type ServiceConfig = z.output<typeof serviceTable>;
export type PostgresService = z.output<typeof postgresService>;
export type ImageService = z.output<typeof imageService>;
