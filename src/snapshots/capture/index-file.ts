import { createHash } from 'node:crypto';
import { closeSync, fstatSync, openSync, readFileSync, utimesSync, writeFileSync } from 'node:fs';
import { EnvironmentError, hasCode } from '../../errors.ts';

// Git's index, versions 2 to 4 (gitformat-index). No Git command drops an entry's stat data, and printing that data
// takes longer than the rest of a snapshot.

export const GITLINK = 0o160000;

const STAT_BYTES = 40;
const ASSUME_UNCHANGED = 0x8000;
const EXTENDED = 0x4000;
const STAGE = 0x3000;
const SKIP_WORKTREE = 0x4000;

export interface IndexEntry {
  /** A raw name. */
  name: string;
  mode: number;
  offset: number;
  isUnmerged: boolean;
  isAssumedUnchanged: boolean;
  isSkipped: boolean;
}

export interface IndexFile {
  bytes: Buffer;
  objectFormat: string;
  entries: IndexEntry[];
  /** False for a split or sparse index, which keeps some of its entries elsewhere. */
  isComplete: boolean;
}

export interface DatedIndex extends IndexFile {
  writtenNs: bigint;
}

/** Through one descriptor, since Git may replace the index at any moment. */
export function readIndex(file: string, objectFormat: string): DatedIndex | undefined {
  let descriptor: number;
  try {
    descriptor = openSync(file, 'r');
  } catch (error) {
    if (hasCode(error, 'ENOENT')) return undefined;
    throw error;
  }
  try {
    const writtenNs = fstatSync(descriptor, { bigint: true }).mtimeNs;
    return { ...parseIndex(readFileSync(descriptor), objectFormat), writtenNs };
  } finally {
    closeSync(descriptor);
  }
}

/** Git reads a file again if it is as new as the index, so a copy must not look newer than its original. */
export function writeIndex(file: string, { bytes, writtenNs }: DatedIndex): void {
  writeFileSync(file, bytes);
  const second = Number(writtenNs / 1_000_000_000n);
  utimesSync(file, second, second);
}

export function parseIndex(bytes: Buffer, objectFormat: string): IndexFile {
  const text = bytes.toString('latin1');
  const version = text.startsWith('DIRC') && bytes.length >= 12 ? bytes.readUInt32BE(4) : 0;
  if (version < 2 || version > 4) throw unreadable();
  const idBytes = idBytesOf(objectFormat);
  const entries: IndexEntry[] = [];
  let offset = 12;
  let name = '';
  for (let left = bytes.readUInt32BE(8); left > 0; left--) {
    let cursor = offset + STAT_BYTES + idBytes;
    if (cursor + 4 > bytes.length) throw unreadable();
    const flags = bytes.readUInt16BE(cursor);
    const moreFlags = flags & EXTENDED ? bytes.readUInt16BE(cursor + 2) : 0;
    cursor += flags & EXTENDED ? 4 : 2;
    // Version 4 says how much of the previous name to drop, and has no padding.
    let dropped = name.length;
    if (version === 4) [dropped, cursor] = readVarint(bytes, cursor);
    const end = text.indexOf('\0', cursor);
    if (end < 0) throw unreadable();
    name = name.slice(0, name.length - dropped) + text.slice(cursor, end);
    entries.push({
      name,
      mode: bytes.readUInt32BE(offset + 24),
      offset,
      isUnmerged: (flags & STAGE) !== 0,
      isAssumedUnchanged: (flags & ASSUME_UNCHANGED) !== 0,
      isSkipped: (moreFlags & SKIP_WORKTREE) !== 0,
    });
    offset = version === 4 ? end + 1 : offset + ((end - offset + 8) & ~7);
  }
  let isComplete = true;
  for (; offset + 8 <= bytes.length - idBytes; offset += 8 + bytes.readUInt32BE(offset + 4)) {
    if (['link', 'sdir'].includes(text.slice(offset, offset + 4))) isComplete = false;
  }
  return { bytes, objectFormat, entries, isComplete };
}

export function timesOf({ bytes }: IndexFile, { offset }: IndexEntry) {
  return {
    changedSecond: bytes.readUInt32BE(offset),
    changedNanosecond: bytes.readUInt32BE(offset + 4),
    modifiedSecond: bytes.readUInt32BE(offset + 8),
  };
}

/** Edits the index so that Git has to read these files again. */
export function forgetStats({ bytes, objectFormat }: IndexFile, entries: IndexEntry[]): void {
  if (entries.length === 0) return;
  const idBytes = idBytesOf(objectFormat);
  for (const { offset, isSkipped } of entries) {
    const flags = offset + STAT_BYTES + idBytes;
    bytes.fill(0, offset, offset + 16);
    bytes.writeUInt16BE(bytes.readUInt16BE(flags) & ~ASSUME_UNCHANGED, flags);
    if (isSkipped) bytes.writeUInt16BE(bytes.readUInt16BE(flags + 2) & ~SKIP_WORKTREE, flags + 2);
  }
  const checksum = createHash(objectFormat).update(bytes.subarray(0, -idBytes)).digest();
  checksum.copy(bytes, bytes.length - idBytes);
}

function idBytesOf(objectFormat: string): number {
  return objectFormat === 'sha256' ? 32 : 20;
}

function readVarint(bytes: Buffer, start: number): [value: number, end: number] {
  let value = -1;
  for (let cursor = start; ; ) {
    const byte = bytes[cursor++] ?? 0;
    value = (value + 1) * 128 + (byte & 0x7f);
    if (byte < 0x80) return [value, cursor];
  }
}

function unreadable(): EnvironmentError {
  return new EnvironmentError('git', "the repository's index is damaged, or has a format that is too new", {
    fix: 'See what `git status` says.',
  });
}
