import path from 'node:path';
import * as z from 'zod';
import { parseToml, validate } from '../host/documents.ts';
import { decodeText } from '../host/text.ts';
import type { ProjectFiles } from './files.ts';

const lists = z.record(z.string(), z.array(z.unknown())).default({});
const pyprojectShape = z.object({
  project: z.object({ 'optional-dependencies': lists }).optional(),
  'dependency-groups': lists,
  tool: z
    .object({
      uv: z
        .object({
          'default-groups': z.union([z.literal('all'), z.array(z.string())]).optional(),
          'dev-dependencies': z.array(z.unknown()).optional(),
        })
        .optional(),
    })
    .optional(),
});

export interface Pyproject {
  extras: string[];
  groups: string[];
  /** What a plain `uv sync` installs. */
  defaultGroups: string[];
  /** What `uv sync --dev` installs, and so a suite without `groups`. */
  devGroups: string[];
}

export async function readText(files: ProjectFiles, ...segments: string[]): Promise<string | undefined> {
  const file = path.posix.join(...segments);
  const bytes = await files.read(file);
  return bytes && decodeText(bytes, file);
}

export async function readPyproject(files: ProjectFiles, folder: string): Promise<Pyproject> {
  const file = path.posix.join(folder, 'pyproject.toml');
  const bytes = await files.read(file);
  const { project, tool, ...rest } = validate(pyprojectShape, bytes ? parseToml(bytes, file) : {}, file);
  const groups = [...Object.keys(rest['dependency-groups']), ...(tool?.uv?.['dev-dependencies'] ? ['dev'] : [])];
  const dev = groups.filter((group) => group === 'dev');
  const chosen = tool?.uv?.['default-groups'] ?? dev;
  const defaultGroups = normalNames(chosen === 'all' ? groups : chosen);
  return {
    extras: normalNames(Object.keys(project?.['optional-dependencies'] ?? {})),
    groups: normalNames(groups),
    defaultGroups,
    devGroups: normalNames([...defaultGroups, ...dev]),
  };
}

/** A folder and each one above it, ending with the repository's root. */
export function foldersUpFrom(folder: string): string[] {
  const names = folder.split('/').filter(Boolean);
  return [...names.map((_, cut) => names.slice(0, names.length - cut).join('/')), ''];
}

export async function existsAbove(files: ProjectFiles, folder: string, name: string): Promise<boolean> {
  const listings = await Promise.all(foldersUpFrom(folder).map((each) => files.list(each)));
  return listings.some((names) => names.includes(name));
}

/** Names of extras or groups as installers compare them, sorted and once each. */
export function normalNames(names: string[]): string[] {
  return [...new Set(names.map((name) => name.toLowerCase().replace(/[-_.]+/g, '-')))].toSorted();
}

/** A matrix asks for the same few files once for each combination. */
export function withMemory(files: ProjectFiles): ProjectFiles {
  return {
    subfolder: files.subfolder,
    list: remember((folder) => files.list(folder)),
    read: remember((file) => files.read(file)),
  };
}

export function remember<Result>(compute: (key: string) => Promise<Result>): (key: string) => Promise<Result> {
  const results = new Map<string, Promise<Result>>();
  return (key) => {
    const result = results.get(key) ?? compute(key);
    results.set(key, result);
    return result;
  };
}
