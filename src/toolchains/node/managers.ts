import path from 'node:path';
import { messageOf, UsageError } from '../../errors.ts';
import { decodeText } from '../../host/text.ts';
import type { Snapshot } from '../../snapshots/types.ts';

/** A package manager. Without a version, it is the npm that comes with Node. */
export interface Manager {
  name: 'npm' | 'pnpm' | 'yarn';
  version?: string | undefined;
}

type Files = Pick<Snapshot, 'entries' | 'read'>;

export const LOCK_FILES = new Map<string, Manager['name']>([
  ['npm-shrinkwrap.json', 'npm'],
  ['package-lock.json', 'npm'],
  ['pnpm-lock.yaml', 'pnpm'],
  ['yarn.lock', 'yarn'],
]);

const MAX_LOCK_BYTES = 64 * 2 ** 20;
const NEEDS_INSTALL = ['dependencies', 'devDependencies', 'optionalDependencies', 'workspaces'];

/** Reads "pnpm@9.1.0", with or without Corepack's "+sha512..." after it. */
export function parseManager(text: unknown, where: string): Manager {
  const [, name, version] = /^(npm|pnpm|yarn)@(latest|[\^~]?\d[\w.-]*)(?:\+[\w.]+)?$/.exec(String(text)) ?? [];
  if (name) return { name: name as Manager['name'], version };
  throw new UsageError('config', `${where} is ${JSON.stringify(text)}: expected npm, pnpm or yarn, as in "pnpm@9.1.0"`);
}

/** Yarn 2 and later are another program, in another package. */
export function isBerry({ name, version = '' }: Manager): boolean {
  return name === 'yarn' && Number(/\d+/.exec(version)?.[0]) >= 2;
}

/** The manager of a folder's package.json, and whether there is a lock file to install. */
export async function chooseManager(files: Files, folder: string): Promise<{ manager: Manager; hasLock: boolean }> {
  const file = path.posix.join(folder, 'package.json');
  const manifest = parseManifest(await files.read(file), file);
  const named = manifest.packageManager ? parseManager(manifest.packageManager, `${file}: packageManager`) : undefined;
  const entries = await files.entries();
  const locks = [...LOCK_FILES].filter(
    ([lock, name]) => entries.has(path.posix.join(folder, lock)) && name === (named?.name ?? name),
  );
  if (new Set(locks.map(([, name]) => name)).size > 1) {
    throw new UsageError('config', `${file} has several lock files: ${locks.map(([lock]) => lock).join(', ')}`, {
      fix: 'Delete those that are not used, or name the manager in its "packageManager" field.',
    });
  }
  const [lock, name] = locks[0] ?? [];
  if (lock && name) {
    const readLock = async () => String(await files.read(path.posix.join(folder, lock), MAX_LOCK_BYTES));
    return { manager: named ?? { name, version: versionFor(name, await readLock()) }, hasLock: true };
  }
  if (NEEDS_INSTALL.every((key) => Object.keys(manifest[key] ?? {}).length === 0)) {
    return { manager: named ?? { name: 'npm' }, hasLock: false };
  }
  const message = `there is no lock file${named ? ` of ${named.name}` : ''} beside ${file}`;
  throw new UsageError('config', `${message} among the files that Git would commit`, {
    fix: 'Commit one. Or, under [node], set "directory" to the folder that has it, or set install = false.',
  });
}

function parseManifest(bytes: Buffer | undefined, file: string): Record<string, unknown> {
  const text = decodeText(bytes ?? Buffer.alloc(0), file);
  try {
    return { ...JSON.parse(text) };
  } catch (error) {
    throw new UsageError('config', `${file} is not valid JSON: ${messageOf(error)}`);
  }
}

/** The major version that writes this format, since a frozen install refuses to convert one. */
function versionFor(name: Manager['name'], lock: string): string | undefined {
  if (name === 'npm') return undefined;
  if (name === 'pnpm') {
    // Newer ones keep their own version in a document of its own, and switch to it.
    if (/^\uFEFF?---/.test(lock)) return '12';
    const format = Number(/^\uFEFF?lockfileVersion: ['"]?([\d.]+)/m.exec(lock)?.[1] ?? 9);
    return format >= 7 ? '10' : format >= 6 ? '8' : format >= 5.4 ? '7' : '6';
  }
  const format = Number(/^__metadata:\s+version: (\d+)/m.exec(lock)?.[1] ?? 0);
  return format >= 7 ? '4' : format >= 5 ? '3' : format > 0 ? '2' : '1';
}
