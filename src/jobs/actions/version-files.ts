import path from 'node:path';
import { parse } from 'smol-toml';
import { type ActionContext, linesOf, StepFailure } from './action.ts';

type Reader = Pick<ActionContext, 'read'>;

export async function requireFile({ read }: Reader, file: string): Promise<string> {
  const text = await read(file);
  if (text === undefined) throw new StepFailure(`the file ${file} does not exist, or is empty`);
  return text;
}

/** The text at the first of these dotted keys that a TOML or JSON file has. */
export async function settingIn({ read }: Reader, file: string, ...keys: string[]): Promise<string | undefined> {
  const text = (await read(file))?.replace(/^\uFEFF/, '');
  let document: unknown;
  try {
    document = text && (file.endsWith('.json') ? JSON.parse(text) : parse(text));
  } catch {
    // The tool that the file is for reports it.
    return undefined;
  }
  const at = (key: string) => key.split('.').reduce((table, name) => Object(table)[name], document);
  return keys.map(at).find((value) => typeof value === 'string');
}

/** The versions in a file such as .python-version or .nvmrc, or those of `tool` in a .tool-versions. */
export async function versionsIn(reader: Reader, file: string, tool: string): Promise<string[]> {
  const lines = linesOf(await requireFile(reader, file));
  if (path.posix.basename(file) !== '.tool-versions') return lines;
  return lines.flatMap((text) => new RegExp(`^(?:${tool})\\s+(\\S+)`).exec(text)?.[1] ?? []);
}
