import { JUNIT } from '../../artifacts/receive.ts';
import { RECORDS, RESULTS, SCRIPTS } from '../../host/container-paths.ts';
import { scriptsIn } from '../../images/scripts.ts';
import type { Runner } from '../runner.ts';
import { readEvents } from './events.ts';
import { findFilter } from './filters.ts';
import { pytestInvocation } from './invocation.ts';

const SUMMARY = /(^|= )\d+ [a-z ]+(, \d+ [a-z ]+)* in \d+\.\d+s\b/;

export const pytest: Runner = {
  name: 'pytest',
  wording: {
    tool: 'pytest',
    statusNames: { 2: 'interrupted', 3: 'internal error', 4: 'usage error', 5: 'no tests collected' },
    fixes: {
      deselected:
        'Only the marker may deselect. Look for a filter in addopts, or a pytest_collection_modifyitems hook.',
      filtered: 'Remove it from the arguments, addopts or PYTEST_ADDOPTS. The paths of a suite go under "paths".',
      missingObligation: (name) => `Run a case that is marked @pytest.mark.contract(${JSON.stringify(name)}).`,
    },
  },
  get scripts() {
    return scriptsIn('pytest');
  },
  install: (builder) => builder.run(['sh', `${SCRIPTS}/pytest/install.sh`]),
  findFilter,
  stepFor({ cwd, seconds, ...request }) {
    const { args, env } = pytestInvocation({ ...request, records: RECORDS, junitFile: `${RESULTS}/${JUNIT}` });
    const command = ['/opt/venv/bin/python', `${SCRIPTS}/pytest/contractbox_launch.py`, '--wait', cwd, ...args];
    return { name: 'pytest', command, cwd, env, seconds, waits: true };
  },
  recordingFiles: ({ judged }) => ({ [`${RESULTS}/pytest.json`]: JSON.stringify({ records: RECORDS, judged }) }),
  isUncleanSummary: (line) => SUMMARY.test(line) && /\d (failed|errors?|skipped|xfailed|xpassed|rerun)\b/.test(line),
  readEvents,
};
