import path from 'node:path';
import * as z from 'zod';

export { table } from '../host/documents.ts';
export { duration, size } from '../host/units.ts';

export const oneOrMore = (item: z.ZodString) =>
  z.union([item.transform((value) => [value]), z.array(item).min(1, 'the list is empty')]);

export const text = z.string().regex(/^[^\0]*$/, 'must not contain a NUL character');

export const name = z.string().regex(/^[A-Za-z_][\w-]{0,63}$/, 'a name has letters, digits, "_" and "-" only');

export const packageName = z
  .string()
  .regex(/^[A-Za-z0-9][\w.-]*$/, 'a name has letters, digits, ".", "_" and "-" only');

export const variables = z.record(
  z.string().regex(/^[A-Za-z_][\w.-]*$/, 'not a valid name for a variable'),
  z.union([text, z.int().transform(String), z.boolean().transform(String)]),
);

/** TOML reads an unquoted 3.10 as the number 3.1, so a number is never accepted as a dotted version. */
export const version = (pattern: RegExp, example: string) =>
  z
    .string({ error: `put the version in quotes, as in "${example}": unquoted, 3.10 is read as the number 3.1` })
    .regex(pattern, `expected a version such as "${example}"`);

export const pythonVersion = version(/^3\.\d+(\.\d+)?$/, '3.12');

/** Whether it stays in the repository is known only once it is joined to a folder: see `repositoryPath`. */
export const relativePath = text
  .min(1, 'the path is empty')
  .refine((value) => !path.win32.isAbsolute(value) && !/^[A-Za-z]:/.test(value), 'the path must be relative')
  .refine((value) => !value.includes('\\'), 'separate folders with "/"')
  .refine((value) => !value.startsWith('-'), 'a path cannot start with "-"');

export const commitId = z
  .string()
  .regex(/^[0-9a-fA-F]{40}$/, 'expected a full commit id of 40 hex digits: a branch or tag can move')
  .toLowerCase();

export const sha256 = z
  .string()
  .regex(/^[0-9a-fA-F]{64}$/, 'expected a SHA-256 of 64 hex digits')
  .toLowerCase();

export const repository = z
  .string()
  .regex(
    /^(\w[\w.-]*\/\w[\w.-]*|https:\/\/[\w[]\S*|ssh:\/\/[\w[]\S*|\w[\w.-]*@\w[\w.-]*:[\w~/]\S*)$/,
    'expected owner/name on GitHub, or an https or ssh URL',
  );

export const imageName = z
  .string()
  .regex(/^[a-zA-Z0-9][\w.:/@-]*$/, 'not a valid image name')
  // Another project's environment holds that project's code.
  .refine((value) => !/(^|\/)contractbox[/-]|^(sha256:)?[0-9a-f]+$/.test(value), 'name a published image');

export const port = z.int().min(1).max(65535);

export const list = <Item extends z.ZodType>(item: Item, description: string) =>
  z.array(item).default([]).describe(description);
