import path from 'node:path';

// A file's name need not be UTF-8. Between Git commands it travels as a "raw name": one character for each byte.

export function toRaw(name: string): string {
  return Buffer.from(name).toString('latin1');
}

export function fromRaw(raw: string): string {
  return /[\x80-\xff]/.test(raw) ? Buffer.from(raw, 'latin1').toString() : raw;
}

/** The standard input of a command run with `-z`. */
export function joinRecords(records: string[]): Buffer {
  return Buffer.from(records.map((record) => `${record}\0`).join(''), 'latin1');
}

export function hostPath(root: string, raw: string): Buffer {
  return Buffer.from(`${toRaw(root)}/${raw}`, 'latin1');
}

/** A name as Git reads it from a line of text. */
export function quoteRaw(raw: string): string {
  return `"${raw.replace(/[^\w./-]/g, (byte) => `\\${byte.charCodeAt(0).toString(8).padStart(3, '0')}`)}"`;
}

/** A host path as Git names it below `root`. */
export function gitPath(root: string, absolute: string): string {
  return path.relative(root, absolute).split(path.sep).join('/');
}

export function isAttributesFile(name: string): boolean {
  return name === '.gitattributes' || name.endsWith('/.gitattributes');
}

/** As in "3 untracked files: a, b, c". Nothing for no names. */
export function describeNames(noun: string, rawNames: string[], remark = ''): string[] {
  const { length } = rawNames;
  if (length === 0) return [];
  const shown = rawNames.slice(0, 5).map((raw) => JSON.stringify(fromRaw(raw)).slice(1, -1));
  const rest = length > shown.length ? ` and ${length - shown.length} more` : '';
  return [`${length} ${noun}${length === 1 ? '' : 's'}${remark}: ${shown.join(', ')}${rest}`];
}
