import path from 'node:path';
import { commitId } from '../../project/fields.ts';
import { serviceFromWorkflow } from '../../services/from-workflow.ts';
import { noteNode } from '../commands/installs.ts';
import { readText } from '../project-files.ts';
import { names } from '../shell/options.ts';
import { type Origin, Unreadable } from '../unread.ts';
import { isKnown, quoteForUser, WORKSPACE } from './markers.ts';
import { inRepository, type Reading, type Variables } from './state.ts';

interface Action {
  /** The inputs that `read` uses, and those that cannot matter to a test. Any other makes the step unread. */
  inputs: string[];
  read(reading: Reading, inputs: Variables, origin: Origin): void | Promise<void>;
}

const CACHING = 'token cache cache-dependency-path check-latest';

const ACTIONS = new Map<string, Action>([
  [
    'actions/checkout',
    {
      inputs: names(`
        repository ref path fetch-depth fetch-tags token persist-credentials submodules lfs clean show-progress
      `),
      read: readCheckout,
    },
  ],
  [
    'actions/setup-python',
    { inputs: names(`python-version python-version-file allow-prereleases architecture ${CACHING}`), read: readPython },
  ],
  ['actions/setup-node', { inputs: names(`node-version node-version-file ${CACHING}`), read: readNode }],
  [
    'pnpm/action-setup',
    { inputs: names('version package_json_file'), read: ({ runner }, _, origin) => noteNode(runner, origin) },
  ],
  ['supercharge/redis-github-action', { inputs: ['redis-version'], read: readRedis }],
  ['actions/setup-go', { inputs: names(`go-version ${CACHING}`), read: readGo }],
  [
    'astral-sh/setup-uv',
    {
      inputs: names(`
        python-version version version-file checksum github-token activate-environment enable-cache prune-cache
        cache-suffix cache-dependency-glob cache-local-path cache-python save-cache restore-cache
      `),
      read: ({ runner }, inputs) => {
        runner.python.uvRequest = inputs.get('python-version') ?? runner.python.uvRequest;
        if (inputs.get('activate-environment')?.value === 'true') runner.uvFolder = WORKSPACE;
      },
    },
  ],
]);

/** These only report, or only save time: a job must also work when its cache is empty. */
const BYSTANDERS = /^(actions\/(cache(\/\w+)?|upload-artifact)|codecov\/[\w-]+|coverallsapp\/github-action)$/;

const actionOf = (uses: string) => uses.replace(/@.*/, '').toLowerCase();

export const isBystander = (uses: string) => BYSTANDERS.test(actionOf(uses));

export async function readAction(reading: Reading, uses: string, inputs: Variables, origin: Origin): Promise<void> {
  const name = actionOf(uses);
  if (name === 'actions/upload-artifact') {
    const patterns = (inputs.get('path')?.value ?? '').split('\n').map((line) => line.trim());
    const usable = patterns.filter((pattern) => /^[^!#]/.test(pattern) && isKnown(pattern));
    const tests = reading.commands.findLast(({ kind }) => kind === 'pytest');
    tests?.uploads.push(...usable.map((pattern) => path.posix.resolve(WORKSPACE, pattern)));
  }
  if (isBystander(uses)) return;
  const action = ACTIONS.get(name);
  if (!action) throw new Unreadable(`the action ${quoteForUser(name)} is not one that we read`);
  await action.read(reading, inputs, origin);
  const other = [...inputs.keys()].find((input) => !action.inputs.includes(input));
  if (other) throw new Unreadable(`the input ${quoteForUser(other)} is not read`);
}

function readCheckout({ runner }: Reading, inputs: Variables): void {
  const [repository, revision] = [inputs.get('repository'), inputs.get('ref')];
  const folder = path.posix.resolve(WORKSPACE, inputs.get('path')?.value ?? '.');
  if (!isKnown(folder + (repository?.value ?? ''))) throw new Unreadable('only the runner knows what is checked out');
  const depth = Number(inputs.get('fetch-depth')?.value ?? 1);
  if (repository) {
    if (!revision || !commitId.safeParse(revision.value).success) {
      throw new Unreadable(`${quoteForUser(repository.value)} is not pinned to a full commit id`);
    }
    runner.checkouts.push({ folder, repository, revision });
    if (depth !== 1) throw new Unreadable("CI fetches that repository's history, and a source has none");
    return;
  }
  runner.root = folder;
  if (!Number.isSafeInteger(depth) || depth < 0) throw new Unreadable('fetch-depth is not a whole number');
  runner.history = { depth, tags: depth === 0 || inputs.get('fetch-tags')?.value.toLowerCase() === 'true' };
  if (revision) throw new Unreadable('CI checks out a ref of its own, and we test the working tree');
}

async function readPython({ files, runner }: Reading, inputs: Variables, origin: Origin): Promise<void> {
  const file = inputs.get('python-version-file')?.value ?? '.python-version';
  const fromFile = async () => (await readText(files, inRepository(runner, WORKSPACE, file)))?.trim();
  const version = inputs.get('python-version') ?? { value: await fromFile(), origin };
  if (version.value) runner.python.action = { ...version, value: version.value };
  if (!/^(x64|arm64|)$/.test(inputs.get('architecture')?.value ?? '')) throw new Unreadable('Python is not 64-bit');
}

async function readNode({ files, runner }: Reading, inputs: Variables, origin: Origin): Promise<void> {
  const file = inputs.get('node-version-file');
  const text = file && (await readText(files, inRepository(runner, WORKSPACE, file.value)));
  const version = inputs.get('node-version') ?? (text ? { value: text.trim(), origin } : undefined);
  noteNode(runner, origin, { version: version && { ...version, value: version.value.replace(/^v|(\.x)+$/g, '') } });
}

function readRedis({ runner }: Reading, inputs: Variables, origin: Origin): void {
  const image = `redis:${inputs.get('redis-version')?.value ?? 'latest'}`;
  runner.services.redis = { config: serviceFromWorkflow({ image, ports: ['6379:6379'] }).config, origin, places: {} };
}

function readGo({ runner }: Reading, inputs: Variables): void {
  const version = inputs.get('go-version');
  runner.go = /^1\.\d+\.\d+$/.test(version?.value ?? '') ? version : undefined;
  if (!runner.go) throw new Unreadable('go-version is not an exact version, such as "1.26.8"');
}
