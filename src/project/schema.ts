import * as z from 'zod';
import * as field from './fields.ts';

const list = <Item extends z.ZodType>(item: Item, description: string) =>
  z.array(item).default([]).describe(description);

const python = field.table({
  version: field.oneOrMore(field.pythonVersion).optional().describe('One version, or a list: the suite runs on each.'),
  directory: field.relativePath.optional().describe("Where the install runs. Default: the suite's directory."),
  groups: z.array(field.packageName).optional().describe('Dependency groups of uv.lock. Default: as `uv sync --dev`.'),
  locked: z.boolean().optional().describe('Fail if uv.lock is out of date, as `uv sync --locked` does.'),
  all_packages: z.boolean().optional().describe('Install every member of a uv workspace.'),
  requirements: field.oneOrMore(field.relativePath).optional().describe('Requirements files, in place of uv.lock.'),
  install: z.array(field.text).min(1).optional().describe('Shell commands that install, in place of uv.lock.'),
  inputs: z.array(field.relativePath).optional().describe('Patterns of more files whose change must install again.'),
  apt: z
    .array(z.string().regex(/^[a-z0-9][a-z0-9+.-]*[a-z0-9+]$/, 'not a Debian package name'))
    .optional()
    .describe('Debian packages.'),
});

const pinnedSource = field.table({
  repository: field.repository.describe('owner/name on GitHub, or an https or ssh URL.'),
  revision: field.commitId.describe('A full commit id.'),
});

const lockedSource = field.table({
  lock: field.relativePath.describe('A JSON file with the repository, the revision and the SHA-256 of each file.'),
});

const build = field.table({
  go: field.version(/^1\.\d+\.\d+$/, '1.26.8').describe('The exact Go version.'),
  source: field.name.optional().describe('The source to build in.'),
  path: field.relativePath
    .optional()
    .describe('The folder to build in: of the source if one is named, else of the project.'),
  package: z
    .string()
    .regex(/^[\w.][\w./-]*$/, 'not a Go package path')
    .default('.')
    .describe('The main package.'),
});

const sqlName = field.text.min(1).max(63);

const postgresService = field.table({
  postgres: z
    .union([field.version(/^\d{2}$/, '16'), z.int().min(10).max(99).transform(String)])
    .describe('The major version.'),
  extensions: list(field.packageName, 'Extensions that are made available, not created.'),
  databases: list(sqlName, 'Databases to create.'),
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

const suite = field.table({
  contracts: list(field.text, 'Obligations: each needs a passing case marked @pytest.mark.contract("...").'),
  services: list(field.name, 'Services to start, fresh for each run.'),
  env: field.variables.default({}).describe('Variables of the setup commands and the tests.'),
  extras: list(field.packageName, 'Extras of uv.lock to install.'),
  python: python.default({}).describe('Overrides keys of [python].'),
  directory: field.relativePath.default('.').describe('Where setup and pytest run, from the project.'),
  setup: list(field.text, 'Shell commands that run once the services are ready.'),
  marker: z
    .union([field.text.min(1), z.literal(false)])
    .optional()
    .describe("A marker expression, or false for every case. Default: the suite's name."),
  paths: list(field.relativePath, "What pytest collects. Default: pytest's own testpaths."),
  args: list(field.text, 'More arguments for pytest.'),
  artifacts: list(field.text, 'Patterns of files to bring back.'),
  timeout: field.duration.default('30m').describe('The limit for the tests, and for each setup command.'),
  memory: field.size.optional().describe('A memory limit for the tests.'),
  network: z.boolean().default(true).describe('False leaves only localhost.'),
  docker: z.boolean().default(false).describe('The tests start containers. Needs consent.'),
  images: list(field.imageName, 'Images to pull before tests that start containers.'),
  allow_skips: list(field.text.min(1), "Patterns on a case's id or skip reason. Such a skip meets no obligation."),
  job: z
    .string()
    .regex(/^[^/\\#]+\.ya?ml#[\w-]+$/i, 'expected a workflow file and a job id, as in "tests.yml#postgres"')
    .optional()
    .describe('The CI job that this suite mirrors.'),
  acknowledged: list(field.text, 'Unreadable steps and deliberate differences that `contract drift` accepts.'),
  policy: z.enum(['builtin', 'project']).default('builtin').describe('"project": it has its own --required-suite.'),
});

const named = <Item extends z.ZodType>(item: Item) => z.record(field.name, item).default({});

export const configSchema = field.table({
  python: python.default({}),
  sources: named(z.union([pinnedSource, lockedSource])),
  builds: named(build),
  services: named(z.union([postgresService, imageService])),
  suites: named(suite),
});

export type Config = z.output<typeof configSchema>;
/** The document as it is written, before defaults. */
export type ConfigInput = z.input<typeof configSchema>;
export type PythonConfig = z.output<typeof python>;
export type SourceConfig = Config['sources'][string];
export type BuildConfig = z.output<typeof build>;
export type PostgresService = z.output<typeof postgresService>;
export type ImageService = z.output<typeof imageService>;
export type SuiteConfig = z.output<typeof suite>;
