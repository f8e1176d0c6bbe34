import type { Image } from '../../engine/images.ts';
import { EnvironmentError, UsageError } from '../../errors.ts';
import { USER } from '../../host/container-paths.ts';
import { condaImage, isUnresolvable } from '../../images/conda.ts';
import { aptImage } from '../../images/tools.ts';
import { LOCK_FILE } from '../../project/lock.ts';
import { type PythonPlan, whyPythonIsUnsupplied } from '../../project/tables/python.ts';
import type { ConnectedSession } from '../../session/connect.ts';
import { pathWith, type Toolchain } from '../toolchain.ts';
import { VENV_PRECOMPILER } from './bytecode.ts';
import { installedImage } from './install.ts';

export function pythonToolchain(plan: PythonPlan): Toolchain {
  return {
    versions: ['python', 'uv'],
    condaSpecs: pythonSpecs(plan.version),
    add: async (session, from) =>
      aptImage(session, await supplied(plan.version, () => pythonImage(session, from, plan.version)), plan.apt),
    install: (session, from) => installedImage(session, from, plan),
    precompile: VENV_PRECOMPILER,
  };
}

export function pythonSpecs(version: string): string[] {
  return [`python=${version}`];
}

async function supplied(version: string, make: () => Promise<Image>): Promise<Image> {
  const reason = whyPythonIsUnsupplied(version);
  if (reason) throw new UsageError('unsupplied', reason);
  return make().catch((cause: unknown) => {
    if (!isUnresolvable(cause)) throw cause;
    const message = `Python ${version} cannot be supplied: conda-forge has no such version for this platform`;
    throw new EnvironmentError('unsupplied', message, { fix: 'Name another version.', cause });
  });
}

async function pythonImage(session: ConnectedSession, from: Image, version: string): Promise<Image> {
  const specs = pythonSpecs(version);
  // `--python` may name a version that the lock has never heard of. That run is not locked, and says so.
  const isUnlocked = session.options.python && !session.lock?.conda[specs.join(' ')];
  const image = await condaImage(isUnlocked ? { ...session, lock: undefined } : session, {
    kind: 'python',
    title: `Python ${version}`,
    from,
    specs,
    user: USER,
    scripts: ['recipes/pip-requirements.txt'],
    labels: ['python', 'uv'],
    env: {
      PATH: pathWith(from, '/opt/venv/bin', '/opt/python/bin'),
      VIRTUAL_ENV: '/opt/venv',
      UV_PROJECT_ENVIRONMENT: '/opt/venv',
      UV_PYTHON: '/opt/venv/bin/python',
      UV_PYTHON_DOWNLOADS: 'never',
      PIP_DISABLE_PIP_VERSION_CHECK: '1',
    },
  });
  if (`${image.labels.python}.`.startsWith(`${version}.`)) return image;
  const message = `${LOCK_FILE} gives Python ${image.labels.python} where ${version} is asked for`;
  throw new UsageError('stale-lock', message, { fix: 'Write it again with: contract lock' });
}
