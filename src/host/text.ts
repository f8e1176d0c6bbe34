import { UsageError } from '../errors.ts';

export const MAX_FILE_BYTES = 1024 * 1024;
export const MAX_NESTING = 32;

/** The text of a file that a person wrote: UTF-8, with or without a BOM. */
export function decodeText(bytes: Uint8Array, file: string): string {
  refuseOversize(bytes.length, file);
  try {
    return new TextDecoder('utf-8', { fatal: true }).decode(bytes);
  } catch (cause) {
    throw new UsageError('config', `${file} is not UTF-8 text`, { fix: 'Save it with the UTF-8 encoding.', cause });
  }
}

export function refuseOversize(size: number, file: string): void {
  if (size > MAX_FILE_BYTES) throw new UsageError('config', `${file} is larger than the limit of 1 MiB`);
}
