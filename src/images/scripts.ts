import { readdirSync, readFileSync } from 'node:fs';
import path from 'node:path';
import { buffer } from 'node:stream/consumers';
import { certificateBundle } from '../host/certificates.ts';
import { CERTIFICATES } from '../host/container-paths.ts';
import { toolkitRoot } from '../host/folders.ts';

const FOLDER = path.join(toolkitRoot, 'docker');

/** A file under docker/, by its path from there. */
export function readScript(name: string): string {
  return readFileSync(path.join(FOLDER, name), 'utf8');
}

export function scriptsIn(folder: string): string[] {
  const names = readdirSync(path.join(FOLDER, folder)).filter((name) => /\.(sh|py|txt)$/.test(name));
  return names.sort().map((name) => path.posix.join(folder, name));
}

/** A tar of every script and the host's certificates. */
export async function packScripts(certificates: string[]): Promise<Buffer> {
  const { pack } = await import('tar-stream');
  const tar = pack();
  const folders = readdirSync(FOLDER, { withFileTypes: true }).filter((entry) => entry.isDirectory());
  for (const name of ['.', ...folders.map(({ name }) => name)].flatMap(scriptsIn))
    tar.entry({ name }, readScript(name));
  tar.entry({ name: path.posix.basename(CERTIFICATES) }, await certificateBundle(certificates));
  tar.finalize();
  return buffer(tar);
}
