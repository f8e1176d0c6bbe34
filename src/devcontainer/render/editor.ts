import path from 'node:path';
import { UsageError } from '../../errors.ts';
import { USER, WORKSPACE } from '../../host/container-paths.ts';
import { repositoryPath } from '../../project/paths.ts';
import type { Project } from '../../project/project.ts';
import type { ProjectSnapshot } from '../../snapshots/types.ts';
import type { Contents } from '../contents/contents.ts';
import { fillerOf } from '../contents/variables.ts';
import { DEV_STAGE } from './dockerfile.ts';

const MANIFESTS =
  /(^|\/)(pyproject\.toml|setup\.cfg|tox\.ini|package\.json|\.pre-commit-config\.yaml|requirements[^/]*\.txt)$/;
const MAX_MANIFESTS = 50;

/** Each tool's extension, for a project whose manifests or settings files name the tool. */
const EXTENSIONS = {
  ruff: 'charliermarsh.ruff',
  black: 'ms-python.black-formatter',
  flake8: 'ms-python.flake8',
  pylint: 'ms-python.pylint',
  mypy: 'ms-python.mypy-type-checker',
  eslint: 'dbaeumer.vscode-eslint',
  prettier: 'esbenp.prettier-vscode',
  biome: 'biomejs.biome',
  vitest: 'vitest.explorer',
};

/** devcontainer.json. `folder` is its own, from the repository's root. */
export async function renderEditorConfig(
  contents: Contents,
  project: Project,
  snapshot: ProjectSnapshot,
  folder: string,
): Promise<string> {
  const hasPython = contents.plans.some(({ python }) => python);
  const extensions = [
    ...(hasPython ? ['ms-python.python'] : []),
    ...(contents.go.length > 0 ? ['golang.go'] : []),
    ...(await lintersOf(snapshot)),
  ];
  const config = {
    name: project.profile === 'langbot' ? project.name : 'Development',
    dockerComposeFile: 'compose.yaml',
    service: DEV_STAGE,
    workspaceFolder: literal(path.posix.join(WORKSPACE, folder, '..')),
    remoteUser: USER,
    updateRemoteUserUID: false,
    postCreateCommand: ['bash', '.devcontainer/setup.sh'],
    waitFor: 'postCreateCommand',
    forwardPorts: [
      ...project.config.devcontainer.ports,
      ...contents.services.flatMap((service) => service.config.port ?? []),
    ],
    customizations: { vscode: { extensions, settings: hasPython ? pythonSettings(contents) : {} } },
  };
  return `${JSON.stringify(config, null, 2)}\n`;
}

async function lintersOf(snapshot: ProjectSnapshot): Promise<string[]> {
  const near = [...(await snapshot.entries()).keys()].filter(
    (file) =>
      path.posix.relative(`/${snapshot.subfolder}`, `/${file}`).split('/').length <= 2 &&
      !file.includes('.devcontainer/'),
  );
  const manifests = near.filter((file) => MANIFESTS.test(file)).slice(0, MAX_MANIFESTS);
  const texts = await Promise.all(manifests.map((file) => snapshot.read(file).catch(() => undefined)));
  const evidence = [...near.filter((file) => /\.(toml|jsonc?|ini|config\.\w+)$/.test(file)), ...texts].join('\n');
  return Object.entries(EXTENSIONS).flatMap(([tool, extension]) =>
    new RegExp(`(?<![\\w-])${tool}(?![\\w-])`).test(evidence) ? extension : [],
  );
}

/** The test explorer shows one suite's cases, or with several suites all that pytest finds. */
function pythonSettings(contents: Contents): object {
  const plans = [
    ...new Map(contents.plans.filter(({ suite }) => !suite.run).map((plan) => [plan.name, plan])).values(),
  ];
  const [first] = plans;
  const marker = first && plans.length === 1 && (first.suite.marker ?? first.name);
  const paths = plans.every(({ suite }) => suite.paths.length > 0 && suite.directory === first?.suite.directory)
    ? plans.flatMap(({ suite }) => suite.paths)
    : [];
  const args = first && plans.length === 1 ? first.suite.args.flatMap((arg) => fillerOf(contents)(arg) ?? []) : [];
  return {
    'python.defaultInterpreterPath': '/opt/venv/bin/python',
    'python.testing.pytestEnabled': true,
    'python.testing.cwd': literal(
      path.posix.join(WORKSPACE, repositoryPath(contents.subfolder, first?.suite.directory ?? '.')),
    ),
    'python.testing.pytestArgs': [...(marker ? ['-m', marker] : []), ...new Set(paths), ...args].map(literal),
  };
}

/** An editor would put a variable of the host in place of `${localEnv:NAME}`, and there is no way to escape it. */
function literal(text: string): string {
  if (!text.includes('${')) return text;
  throw new UsageError('config', `"${text}" cannot go in devcontainer.json, where "\${" starts a variable`);
}
