import { connectEngine, type Engine } from '../engine/engine.ts';
import { hasCode } from '../errors.ts';
import type { Host } from '../host/host.ts';
import type { SessionOptions } from './options.ts';

/** The engine that runs, or with consent one that we install and start. A working engine is never touched. */
export async function obtainEngine(host: Host, options: SessionOptions, signal: AbortSignal): Promise<Engine> {
  try {
    return await connectEngine(host);
  } catch (error) {
    const canStart = hasCode(error, 'no-engine') && host.platform === 'linux';
    if (!canStart || !(await mayInstall(options, 'and start Docker, since no container engine is running')))
      throw error;
    options.onEvent?.({ type: 'notice', message: 'Installing Docker if it is missing, and starting it' });
    const { startEngine } = await import('../engine/connection/start.ts');
    return startEngine(host, signal);
  }
}

export async function mayInstall({ setup, confirm }: SessionOptions, what: string): Promise<boolean> {
  return setup || ((await confirm?.(`Install ${what}? This needs root.`)) ?? false);
}
