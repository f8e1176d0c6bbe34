import path from 'node:path';
import { createDevcontainer } from '../../devcontainer/create.ts';
import { printable } from '../../report/summary.ts';
import { inSession } from '../../session/session.ts';
import { type Invocation, present, print, refuseFlags } from '../invocation.ts';

export async function devcontainer(
  invocation: Invocation,
  suites: string[],
  { force = false }: { force?: boolean },
): Promise<number> {
  refuseFlags(invocation, 'devcontainer', ['ref', 'env', 'platform', 'artifacts', 'collectOnly', 'shellOnFailure']);
  const { options, progress } = present(invocation);
  // A LangBot checkout from before its required suites can still be worked in.
  const created = await inSession({ ...options, forJobs: true }, (session) =>
    createDevcontainer(session, suites, force),
  ).finally(progress.settle);
  const folder = path.dirname(created.file);
  const lines = [
    ...created.notices.map((notice) => `! ${notice}`),
    created.written.length > 0
      ? `Wrote ${folder}. Commit it: opening it needs only an engine and an editor.`
      : `${folder} is up to date.`,
    'Next, in VS Code: "Dev Containers: Reopen in Container"',
  ];
  print(invocation, created, `${printable(lines.join('\n'))}\n`);
  return 0;
}
