import { writeFileSync } from 'atomically';

/** Readers see the old content or the new, never a part. The file keeps its mode, unless one is given. */
export function writeAtomically(file: string, content: string | Uint8Array, mode?: number): void {
  writeFileSync(file, content, { fsync: false, mode });
}
