import path from 'node:path';
import { UsageError } from '../errors.ts';
import { toolkitRoot } from '../host/folders.ts';
import { type ReadFile, readProjectFile } from './files.ts';

export const LANGBOT_PROFILE = path.join(toolkitRoot, 'profiles', 'langbot');
export const LANGBOT_REPOSITORY = 'https://github.com/langbot-app/LangBot.git';

const POLICY_FILE = 'tests/utils/required_suites.py';

export function isLangBot(folder: string): boolean {
  const manifest = readProjectFile(folder, 'pyproject.toml')?.toString() ?? '';
  const projectTable = manifest.split(/^\uFEFF?\[project\]/m)[1]?.split(/^\[/m)[0] ?? '';
  return /^name\s*=\s*["']langbot["']/im.test(projectTable);
}

/** The suites that the checkout's own policy knows, if it has one. Its source is read as text, never run. */
export async function registeredSuites(read: ReadFile): Promise<string[] | undefined> {
  const source = await read(POLICY_FILE);
  if (!source) return undefined;
  const table = /^REQUIRED_CONTRACTS\b.*?^\}/ms.exec(new TextDecoder().decode(source))?.[0] ?? '';
  return [...table.matchAll(/^ {4}["']([\w-]+)["']\s*:/gm)].map(([, name]) => name as string);
}

export function olderThanPolicy(directory: string): UsageError {
  return new UsageError('config', `the LangBot checkout in ${directory} is older than its required suites`, {
    fix: `It has no ${POLICY_FILE}. Update the checkout, or run its workflows' jobs with: contract check`,
  });
}
