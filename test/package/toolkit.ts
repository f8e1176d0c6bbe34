import { cpSync, existsSync } from 'node:fs';
import path from 'node:path';
import { execaSync } from 'execa';
import { toolkitRoot } from '../../src/host/folders.ts';
import { createRepository, type TestRepository } from '../support/repository.ts';

/** A repository of this working tree as Git would commit it: nothing is installed or built. */
export function copyToolkit(root?: string): TestRepository {
  const copy = createRepository({}, root);
  const { stdout } = execaSync('git', ['ls-files', '-z', '--cached', '--others', '--exclude-standard'], {
    cwd: toolkitRoot,
  });
  for (const file of stdout.split('\0').filter((name) => name && existsSync(path.join(toolkitRoot, name))))
    cpSync(path.join(toolkitRoot, file), copy.path(file));
  copy.commit();
  return copy;
}
