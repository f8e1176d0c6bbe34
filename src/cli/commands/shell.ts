import { attachShell } from '../../interactive/shell.ts';
import { enterSuite } from '../../interactive/start.ts';
import { inSession } from '../../session/session.ts';
import { type Invocation, present, refuseFlags } from '../invocation.ts';

export function shell(invocation: Invocation, suite: string): Promise<number> {
  refuseFlags(invocation, 'shell', ['json', 'collectOnly', 'shellOnFailure']);
  // Standard output is the command's alone, so that it can be redirected to a file.
  const { options, progress } = present({ ...invocation, out: process.stderr });
  return inSession(options, async (session) => {
    const environment = await enterSuite(session, suite);
    await progress.settle();
    return attachShell(session, environment, invocation.passed);
  }).finally(progress.settle);
}
