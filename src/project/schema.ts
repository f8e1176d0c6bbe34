import * as z from 'zod';
import * as field from './fields.ts';
import { nodeTable } from './tables/node.ts';
import { pythonTable } from './tables/python.ts';
import { serviceTable } from './tables/services.ts';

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

const suite = field.table({
  contracts: field.list(field.text, 'Obligations: each needs a passing case marked @pytest.mark.contract("...").'),
  services: field.list(field.name, 'Services to start, fresh for each run.'),
  env: field.variables.default({}).describe('Variables of the setup commands and the tests.'),
  extras: field.list(field.packageName, 'Extras of uv.lock to install.'),
  python: z
    .union([pythonTable, z.literal(false)])
    .default({})
    .describe('Overrides keys of [python]. False leaves Python out.'),
  node: z
    .union([nodeTable, z.literal(false)])
    .default({})
    .describe('Overrides keys of [node]. False leaves Node out.'),
  run: z
    .array(field.text.min(1))
    .min(1, 'the list is empty')
    .optional()
    .describe('Shell commands, in place of pytest.'),
  after: field.list(
    field.text.min(1),
    'Shell commands that run once the tests have passed. A failure fails the suite.',
  ),
  directory: field.relativePath.default('.').describe('Where its commands run, from the project.'),
  setup: field.list(field.text, 'Shell commands that run once the services are ready.'),
  marker: z
    .union([field.text.min(1), z.literal(false)])
    .optional()
    .describe("A marker expression, or false to select as a plain `pytest` does. Default: the suite's name."),
  paths: field.list(field.relativePath, "What pytest collects. Default: pytest's own testpaths."),
  args: field.list(field.text, 'More arguments for pytest.'),
  artifacts: field.list(field.text, 'Patterns of files to bring back.'),
  timeout: field.duration
    .default('30m')
    .describe("The limit for all of the suite's steps together, and for each setup command."),
  memory: field.size.optional().describe('A memory limit for the tests.'),
  network: z.boolean().default(true).describe('False leaves only localhost.'),
  docker: z.boolean().default(false).describe('The tests start containers. Needs consent.'),
  images: field.list(field.imageName, 'Images to pull before tests that start containers.'),
  allow_skips: field.list(
    field.text.min(1),
    "Patterns on a case's id or skip reason. Such a skip meets no obligation.",
  ),
  allow_xfails: field.list(field.text.min(1), 'As allow_skips, for expected failures and unexpected passes.'),
  job: z
    .string()
    .regex(/^[^/\\#]+\.ya?ml#[\w-]+$/i, 'expected a workflow file and a job id, as in "tests.yml#postgres"')
    .optional()
    .describe('The CI job that this suite mirrors.'),
  acknowledged: field.list(
    field.text,
    'Steps that are left to CI, and deliberate differences, that `contract drift` accepts.',
  ),
  policy: z.enum(['builtin', 'project']).default('builtin').describe('"project": it has its own --required-suite.'),
});

const check = field.table({
  leave_out: field.list(
    field.text.min(1),
    'Patterns of jobs that `contract check` neither runs nor counts as missing.',
  ),
  env: field.variables.default({}).describe('Variables of every job.'),
});

const devcontainer = field.table({
  ports: field.list(field.port, "Ports of the project's own servers, to reach from the host."),
  node: nodeTable.default({}).describe('Overrides keys of [node], for a front end that no suite names.'),
});

const named = <Item extends z.ZodType>(item: Item) => z.record(field.name, item).default({});

export const configSchema = field.table({
  python: pythonTable.default({}),
  node: nodeTable.default({}),
  sources: named(z.union([pinnedSource, lockedSource])),
  builds: named(build),
  services: named(serviceTable),
  suites: named(suite),
  check: check.prefault({}),
  devcontainer: devcontainer.prefault({}),
});

export type Config = z.output<typeof configSchema>;
/** The document as it is written, before defaults. */
export type ConfigInput = z.input<typeof configSchema>;
export type SourceConfig = Config['sources'][string];
export type BuildConfig = z.output<typeof build>;
export type SuiteConfig = z.output<typeof suite>;
