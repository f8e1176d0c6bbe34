import { rename, writeFile } from 'node:fs/promises';
import path from 'node:path';
import { formatLock, LOCK_FILE, type Lock } from '../../project/lock.ts';
import { planSuites } from '../../project/plan.ts';
import { resolveLock } from '../../provision/resolve-lock.ts';
import { inSession } from '../../run/session.ts';
import { workshopOf } from '../../run/workshop.ts';
import { type Invocation, present, print, refuseFlags } from '../invocation.ts';

export async function lock(invocation: Invocation): Promise<number> {
  refuseFlags(invocation, 'lock', ['ref', 'python']);
  const { options, progress } = present(invocation);
  const result = await inSession(options, async (session) => {
    const { project } = session;
    const workshop = await workshopOf(session);
    const resolved = await resolveLock(workshop, planSuites(project.config, ['all']));
    const next: Lock = { format: 1, platforms: { ...project.lock?.platforms, [workshop.platform]: resolved } };
    const file = path.join(project.directory, LOCK_FILE);
    // A rename replaces a link, where a write would follow it.
    await writeFile(`${file}.${process.pid}.tmp`, formatLock(next), { flag: 'wx' });
    await rename(`${file}.${process.pid}.tmp`, file);
    return { file, platform: workshop.platform, ...resolved };
  }).finally(progress.settle);
  print(invocation, result, `Locked ${result.platform} in ${result.file}\n`);
  return 0;
}
