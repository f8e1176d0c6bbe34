import { stringify } from 'smol-toml';
import * as z from 'zod';
import { parseToml, table, validate } from '../host/documents.ts';
import { sha256 } from './fields.ts';

export const LOCK_FILE = 'contracts.lock';

const packageFile = z.string().regex(/^[\w-]+\/\w[\w.+!-]*\.(conda|tar\.bz2)$/, 'not the file of a conda package');
const digest = z
  .string()
  .regex(/^sha256:[0-9a-fA-F]{64}$/, 'expected "sha256:" and 64 hex digits')
  .toLowerCase();

const platformLock = table({
  /** What could not be resolved for this platform when the lock was written. A run resolves it afresh. */
  unlocked: z.array(z.string()).optional(),
  /** By what was asked for: each package's file, which names its version and build, and its SHA-256. */
  conda: z.record(z.string(), z.record(packageFile, sha256)).default({}).transform(withoutOldPgvector),
  go: z.record(z.string(), sha256).default({}),
  /** Without this table, images are not locked. `contract lock` always writes it. */
  images: z.record(z.string(), digest).optional(),
});

const lockSchema = table({
  format: z.literal(1, 'expected 1. A higher number is from a newer contractbox'),
  platforms: z.record(z.string(), platformLock),
});

export type Lock = z.output<typeof lockSchema>;
export type PlatformLock = z.output<typeof platformLock>;
export type LockSection = 'conda' | 'go' | 'images';

export function parseLock(bytes: Uint8Array, file: string): Lock {
  return validate(lockSchema, parseToml(bytes, file), file);
}

/** Earlier locks hold conda-forge's pgvector, which is older than 0.8 before PostgreSQL 18. Their server stays locked. */
function withoutOldPgvector(conda: Record<string, Record<string, string>>): typeof conda {
  return Object.fromEntries(
    Object.entries(conda).map(([request, packages]) => {
      if (!/^postgresql=1[0-7] pgvector\b/.test(request)) return [request, packages];
      const others = Object.entries(packages).filter(([file]) => !file.includes('/pgvector-'));
      return [request.replace(' pgvector', ''), Object.fromEntries(others)];
    }),
  );
}

export function formatLock(lock: Lock): string {
  return `# Written by \`contract lock\`. Commit it.\n${stringify(lock)}`;
}
