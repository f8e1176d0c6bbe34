import { JUNIT } from '../../artifacts/receive.ts';
import { RECORDS, RESULTS, SCRIPTS } from '../../host/container-paths.ts';
import { scriptsIn } from '../../images/scripts.ts';
import { parseEvent, type TestEvent } from '../../policy/events.ts';
import type { Runner } from '../runner.ts';
import { findFilter } from './filters.ts';
import { pytestInvocation } from './invocation.ts';

export const pytest: Runner = {
  name: 'pytest',
  get scripts() {
    return scriptsIn('pytest');
  },
  install: (builder) => builder.run(['sh', `${SCRIPTS}/pytest/install.sh`]),
  findFilter,
  stepFor({ cwd, seconds, ...request }) {
    const { args, env } = pytestInvocation({
      ...request,
      eventsFile: `${RECORDS}/pytest-suite`,
      junitFile: `${RESULTS}/${JUNIT}`,
    });
    const command = ['/opt/venv/bin/python', `${SCRIPTS}/pytest/contractbox_launch.py`, '--wait', cwd, ...args];
    return { name: 'pytest', command, cwd, env, seconds, waits: true };
  },
  readEvents: parseEvents,
};

/** One at a time, since a large suite's events would not all fit our memory budget as objects. */
function* parseEvents(bytes: Buffer): Generator<TestEvent> {
  for (let start = 0; start < bytes.length; ) {
    const end = bytes.indexOf('\n', start) + 1 || bytes.length;
    yield parseEvent(bytes.toString('utf8', start, end).trimEnd());
    start = end;
  }
}
