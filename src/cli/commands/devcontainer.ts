import { createDevcontainer } from '../../devcontainer/create.ts';
import { printable } from '../../report/summary.ts';
import { inSession } from '../../session/session.ts';
import { type Invocation, present, print, refuseFlags } from '../invocation.ts';

export async function devcontainer(
  invocation: Invocation,
  suite: string,
  options: { force?: boolean },
): Promise<number> {
  // The editor runs this command again each time, without them.
  refuseFlags(invocation, 'devcontainer', ['ref', 'env', 'platform', 'artifacts', 'collectOnly', 'shellOnFailure']);
  const { options: sessionOptions, progress } = present(invocation);
  const created = await inSession(sessionOptions, (session) =>
    createDevcontainer(session, suite, options.force ?? false),
  ).finally(progress.settle);
  const lines =
    created.written.length > 0
      ? [
          ...created.written.map((file) => `Wrote ${file}`),
          'Next, in VS Code: "Dev Containers: Reopen in Container"',
          `The editor first runs "${created.command}", so that must work for everyone who opens it.`,
        ]
      : [`The image of ${created.file} is up to date. To write that file anew, add --force.`];
  print(invocation, created, `${printable(lines.join('\n'))}\n`);
  return 0;
}
