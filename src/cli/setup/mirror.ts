import { currentHost } from '../../host/host.ts';
import { savedSettings } from '../../host/settings.ts';
import type { Receipt } from '../../report/receipt.ts';
import type { Invocation } from '../invocation.ts';

/** After a failed pull, asks for a registry mirror. True if one was chosen, so that the run is worth repeating. */
export async function offerRegistry(
  { isInteractive, flags, signal }: Invocation,
  { suites }: Receipt,
): Promise<boolean> {
  const problems = suites.flatMap((suite) => suite.problems);
  const isWanted = problems.some(({ code, fix }) => code === 'pull' && fix?.includes('--registry'));
  if (!isWanted || !isInteractive || flags.json) return false;
  const [{ ask }, { editSetting }] = await Promise.all([import('../prompts.ts'), import('./network.ts')]);
  const host = currentHost();
  const before = savedSettings(host).registry;
  await editSetting({ host, cwd: process.cwd() }, (question) => ask(question, signal), 'registry');
  return savedSettings(host).registry !== before;
}
