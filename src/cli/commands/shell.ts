import { enterSuite } from '../../interactive/enter.ts';
import { parsePort } from '../../interactive/shell/publish.ts';
import { attachShell } from '../../interactive/shell/shell.ts';
import { inSession } from '../../session/session.ts';
import { type Invocation, present, refuseFlags } from '../invocation.ts';

export interface ShellFlags {
  writeBack?: boolean;
  publish?: string[];
}

export function shell(invocation: Invocation, suite: string, { writeBack, publish = [] }: ShellFlags): Promise<number> {
  refuseFlags(invocation, 'shell', ['json', 'collectOnly', 'shellOnFailure']);
  // Standard output is the command's alone, so that it can be redirected to a file.
  const { options, progress } = present({ ...invocation, out: process.stderr });
  const request = { words: invocation.passed, writeBack, ports: publish.map(parsePort), settle: progress.settle };
  return inSession({ ...options, forJobs: true }, async (session) =>
    attachShell(session, await enterSuite(session, suite), request),
  ).finally(progress.settle);
}
