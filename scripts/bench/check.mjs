import { readFileSync } from 'node:fs';
import path from 'node:path';
import { contract, createProject, receiptOf } from '../lib/projects.mjs';
import { root } from '../lib/root.mjs';
import { $ } from '../lib/zx.mjs';
import { edit } from './edits.mjs';
import { race, report, timeInside } from './measure.mjs';
import { act, derive } from './peers.mjs';

const WORKFLOW = '.github/workflows/ci.yml';
const CHECKS = ['ruff check .', 'pytest'];
const steps = [
  { uses: 'actions/checkout@v4' },
  { run: 'pip install -r requirements.txt -r lint.txt' },
  ...CHECKS.map((run) => ({ run })),
];

/** One job of install, lint and test, after an edit. */
export async function benchCheck() {
  const project = createProject({
    [WORKFLOW]: JSON.stringify({ on: ['push', 'pull_request'], jobs: { test: { 'runs-on': 'ubuntu-latest', steps } } }),
    'lint.txt': readFileSync(path.join(root, 'test/tooling/requirements.txt'), 'utf8'),
    'test_unit.py': 'def test_adds():\n    assert 1 + 1 == 2\n',
    // The image for act: Python and pip, with nothing installed.
    'contracts.toml': '[python]\nversion = "3.12"\ninstall = ["true"]\n[suites.bare]\nrun = ["true"]\n',
  });
  const image = await derive('bare', (await receiptOf(project, 'bare')).suites[0]?.images?.tests, '');
  const certificates = ['--env', 'PIP_CERT=/opt/contract/certificates.pem'];
  const times = await race(
    {
      check: () => contract(project, 'check'),
      act: () => act(project, path.join(project, WORKFLOW), image, ...certificates),
      list: () => contract(project, 'check', '--list'),
    },
    () => edit(path.join(project, 'test_unit.py')),
  );
  const alone = await timeInside(project, 'test', CHECKS.join(' && '));
  report(`A warm job, over its checking steps' ${alone.toFixed(2)} s`, times.check - alone, 's', 1);
  report(
    `A warm job's ${times.check.toFixed(2)} s ÷ act's ${times.act.toFixed(2)} s`,
    times.check / times.act,
    '×',
    1 / 3,
  );
  report('check --list', times.list, 's', 0.3);
  await $`docker rmi ${image}`;
}
