import { existsSync } from 'node:fs';
import path from 'node:path';
import { resolveLock } from '../../environment/resolve-lock.ts';
import { writeAtomically } from '../../host/atomic-write.ts';
import { requireInRepository } from '../../project/files.ts';
import { formatLock, LOCK_FILE, type Lock } from '../../project/lock.ts';
import { planSuites } from '../../project/plan.ts';
import { connect } from '../../session/connect.ts';
import { inSession } from '../../session/session.ts';
import { type Invocation, present, print, refuseFlags } from '../invocation.ts';

export async function lock(invocation: Invocation): Promise<number> {
  refuseFlags(invocation, 'lock', ['ref', 'python']);
  const { options, progress } = present(invocation);
  const result = await inSession(options, async (opened) => {
    const session = await connect(opened);
    const { project, platform } = session;
    const resolved = await resolveLock(session, planSuites(project.config, ['all']));
    const next: Lock = { format: 1, platforms: { ...project.lock?.platforms, [platform]: resolved } };
    const file = path.join(project.directory, LOCK_FILE);
    // The write follows a link.
    writeAtomically(existsSync(file) ? requireInRepository(project.directory, file) : file, formatLock(next));
    return { file, platform, ...resolved };
  }).finally(progress.settle);
  print(invocation, result, `Locked ${result.platform} in ${result.file}\n${describeRest(result)}`);
  return 0;
}

function describeRest({ platform, unlocked }: { platform: string; unlocked?: string[] | undefined }): string {
  if (!unlocked) return '';
  const emulate = platform === 'linux/amd64' ? '' : ' If it finds no build either, it needs --platform linux/amd64.';
  return `Not found for ${platform}, so not locked: ${unlocked.join(', ')}\nA run there looks again.${emulate}\n`;
}
