import { mkdtempSync, realpathSync, rmSync } from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { prepare } from '../../scripts/lib/prepare.mjs';

export async function setup(): Promise<() => void> {
  // Tests start the bundled program, so it must be as new as its sources.
  await prepare();
  const folder = realpathSync.native(mkdtempSync(path.join(os.tmpdir(), 'contract projects ')));
  process.env.TEST_PROJECTS_FOLDER = folder;
  return () => rmSync(folder, { recursive: true, force: true });
}
