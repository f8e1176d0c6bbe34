import { UsageError } from '../../errors.ts';
import { SCRIPTS, SYSTEM_PYTHON } from '../../host/container-paths.ts';
import { DEBIAN_IMAGE } from '../../images/base.ts';
import { CERTIFICATE_ENV } from '../../session/network.ts';
import type { Contents } from '../contents/contents.ts';
import type { RecordedRecipe } from '../contents/recorder.ts';
import { DOWNLOAD_VARIABLES } from '../contents/variables.ts';

export const DEV_STAGE = 'dev';

const SYSTEM_BUNDLE = '/etc/ssl/certs/ca-certificates.crt';
// Docker has the proxy's variables built in, and keeps them out of an image's history.
const MIRRORS = DOWNLOAD_VARIABLES.filter((name) => !name.endsWith('_proxy')).map((name) => `ARG ${name}`);

export function stageOf(service: string): string {
  return `service-${service.toLowerCase()}`;
}

/** `scripts` and `own` are the folders, in the build's context, of our scripts and of the Dockerfile. */
export function renderDockerfile(contents: Contents, scripts: string, own: string): string {
  const { tools, toolchains, go, services } = contents;
  const stage = (name: string, recipes: RecordedRecipe[]) => [
    `FROM tools AS ${name}`,
    ...MIRRORS,
    ...recipes.flatMap(renderRecipe),
  ];
  const stages = [
    [
      `ARG BASE_IMAGE=${DEBIAN_IMAGE}`,
      'FROM ${BASE_IMAGE} AS tools',
      ...MIRRORS,
      `COPY ${scripts} ${SCRIPTS}`,
      `COPY ${own}locks.json ${SCRIPTS}/devcontainer/`,
      `COPY ${own}certificates ${SCRIPTS}/certificates`,
      `RUN chmod -R a+rX ${SCRIPTS} && sh ${SCRIPTS}/devcontainer/certificates.sh ${SCRIPTS}/certificates`,
      renderEnv(Object.fromEntries(Object.keys(CERTIFICATE_ENV).map((name) => [name, SYSTEM_BUNDLE]))),
      ...tools.flatMap(renderRecipe),
    ],
    ...services.flatMap((service) => ('recipes' in service ? [stage(stageOf(service.name), service.recipes)] : [])),
    ...(go.length > 0 ? [stage('go', go)] : []),
    [
      ...stage(DEV_STAGE, toolchains),
      '',
      '# Everyday tools',
      ...(go.length > 0 ? ['COPY --from=go /opt/go /opt/go', 'ENV PATH="$PATH:/opt/go/bin"'] : []),
      renderEnv({ UV_CACHE_DIR: '/cache/uv', UV_LINK_MODE: 'copy', pnpm_config_store_dir: '/cache/pnpm' }),
      `RUN sh ${SCRIPTS}/devcontainer/everyday.sh`,
    ],
  ];
  return `${stages.map((lines) => lines.join('\n')).join('\n\n')}\n`;
}

function renderRecipe({ title, kind, scripts, commands, env }: RecordedRecipe): string[] {
  const isLocked = kind === 'go' || scripts.includes('recipes/conda.py');
  const lines = commands.flatMap(({ words, user, env: variables = {}, input }) => {
    const assignments = Object.entries(variables).flatMap(([name, value]) =>
      name === 'CONDA_LOCKED' ? [] : `${name}=${value}`,
    );
    // As a JSON list, no text of contracts.toml is read by a shell or by Docker.
    const list = [
      ...(input ? ['sh', '-c', 'printf %s "$0" | "$@"', `${input}`] : []),
      ...(assignments.length > 0 ? ['env', ...assignments] : []),
      ...(isLocked && words[0] === 'sh' ? [SYSTEM_PYTHON, `${SCRIPTS}/devcontainer/locked.py`] : []),
      ...words,
    ];
    const run = `RUN [${list.map((word) => JSON.stringify(word)).join(', ')}]`;
    return user ? [`USER ${user}`, run, 'USER root'] : [run];
  });
  return ['', `# ${title}`, ...lines, ...(env ? [renderEnv(env)] : [])];
}

function renderEnv(env: Record<string, string>): string {
  const assignments = Object.entries(env).map(([name, value]) => {
    if (/\p{Cc}/u.test(value))
      throw new UsageError('config', `the value of ${name} cannot go in a Dockerfile: it has a line break`);
    return `${name}="${value.replace(/["$\\]/g, '\\$&')}"`;
  });
  return `ENV ${assignments.join(' \\\n    ')}`;
}
