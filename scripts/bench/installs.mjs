import { readFileSync } from 'node:fs';
import path from 'node:path';
import { contract, createProject, PYTHON, receiptOf, write } from '../lib/projects.mjs';
import { report } from './measure.mjs';

/** Well-known packages whose lock has about 250 entries. */
const DEPENDENCIES =
  `pytest jupyterlab pandas matplotlib django djangorestframework fastapi uvicorn flask celery boto3 sphinx
  sqlalchemy alembic aiohttp scrapy pylint mypy black httpx rich typer redis pymongo openai anthropic paramiko openpyxl
  hypothesis faker gunicorn structlog sentry-sdk twine mkdocs tox`.split(/\s+/);

const manifest = (/** @type {string} */ pinned) => ({
  'pyproject.toml': `[project]\nname = "large"\nversion = "1"\nrequires-python = "==3.12.*"\ndependencies = ${JSON.stringify([...DEPENDENCIES, pinned])}\n`,
});

export async function benchPinChange() {
  const locker = createProject({ 'contracts.toml': `${PYTHON}[suites.unit]\n` });
  const lockFor = async (/** @type {string} */ pinned) => {
    write(locker, manifest(pinned));
    const files = {
      ...manifest(pinned),
      'uv.lock': (await contract(locker, 'shell', 'unit', 'sh', '-c', 'uv lock -q && cat uv.lock')).stdout,
    };
    write(locker, files);
    return files;
  };
  const project = createProject({
    'contracts.toml': '[python]\nversion = "3.12"\n[suites.unit]\nmarker = false\n',
    'test_unit.py': 'import tabulate\ndef test_imports():\n    assert tabulate.__version__\n',
    ...(await lockFor('tabulate==0.8.10')),
  });
  const provisioning = async () => (await receiptOf(project, 'unit')).suites[0]?.phases[0]?.seconds ?? Number.NaN;
  const cold = await provisioning();
  write(project, await lockFor('tabulate==0.9.0'));
  const count = readFileSync(path.join(project, 'uv.lock'), 'utf8').split('[[package]]').length - 1;
  report(
    `One pin changed among ${count} ÷ the cold install's ${cold.toFixed(0)} s`,
    (await provisioning()) / cold,
    '×',
    1 / 3,
  );
}
