import { existsSync, readFileSync } from 'node:fs';
import path from 'node:path';
import { EnvironmentError, messageOf } from '../../errors.ts';
import type { Host } from '../../host/host.ts';
import { decodeText } from '../../host/text.ts';

export function dockerFolder({ env, home }: Host): string {
  return env.DOCKER_CONFIG || path.join(home, '.docker');
}

/** One of the Docker CLI's JSON files. It accepts an empty one. */
export function readDockerFile<Shape>(host: Host, name: string): Shape | undefined {
  const file = path.join(dockerFolder(host), name);
  if (!existsSync(file)) return undefined;
  try {
    return JSON.parse(decodeText(readFileSync(file), file).trim() || '{}');
  } catch (cause) {
    // A syntax error quotes the text, which may be a login.
    const reason = cause instanceof SyntaxError ? 'it is not valid JSON' : messageOf(cause);
    throw new EnvironmentError('engine', `cannot read ${file}: ${reason}`);
  }
}
