import { describeEndpoint } from '../../engine/engine.ts';
import { EnvironmentError } from '../../errors.ts';
import { formatProblem } from '../../report/summary.ts';
import { obtainEngine } from '../../session/engine.ts';
import type { Wizard } from './wizard.ts';

/** Finds an engine, or starts one on Linux. Elsewhere only the user can, so it says how and looks again. */
export async function ensureEngine({ host, options, signal, ask, say }: Wizard): Promise<void> {
  for (;;) {
    try {
      const engine = await obtainEngine(host, options, signal);
      engine.close();
      return say(`✓ ${engine.description} at ${describeEndpoint(engine.endpoint)}`);
    } catch (error) {
      if (!ask || !(error instanceof EnvironmentError)) throw error;
      say(formatProblem(error));
      if (await ask({ type: 'confirm', message: 'Once that is done: look again?', default: true })) continue;
      throw new EnvironmentError(error.code, 'setup cannot go on without an engine', {
        fix: 'Run it again once there is one.',
      });
    }
  }
}
