import path from 'node:path';
import { pythonVersion } from '../../project/fields.ts';
import { readText } from '../project-files.ts';
import { pathWithin, quoteForUser } from '../syntax/markers.ts';
import type { Sourced } from '../unread.ts';
import { type Draft, noteGap } from './draft.ts';

/** The version that the tests run on. Undefined, with the reason recorded, when the job names none that we can use. */
export async function findPythonVersion(draft: Draft): Promise<Sourced<string> | undefined> {
  const { python, installs } = draft.call.machine;
  const sync = installs.find((install) => install.sync);
  // uv takes a request first, then the project's pin, then a Python of its own, and only then the one on PATH.
  const chosen = sync
    ? (python.uvRequest ?? (await readPin(draft, sync.cwd)) ?? python.uvInstall ?? python.action)
    : (python.action ?? python.uvRequest ?? python.uvInstall);
  if (!chosen) {
    noteGap(draft, 'Python version', "the job names none, so CI uses the runner's own");
    return undefined;
  }
  const value = chosen.value.replace(/^python(?=3)|(?<=\.\d+)\.x$/, '');
  if (/^3\.[12]$/.test(value)) {
    const reason = `YAML reads an unquoted ${value}0 as the number ${value}: put the Python version in quotes`;
    draft.unread.push({ ...chosen.origin, reason });
  } else if (!pythonVersion.safeParse(value).success) {
    draft.unread.push({ ...chosen.origin, reason: `${quoteForUser(value)} is not a CPython version such as "3.12"` });
  } else return { ...chosen, value };
  return undefined;
}

async function readPin({ files, call }: Draft, cwd: string): Promise<Sourced<string> | undefined> {
  const folders = pathWithin(call.machine.root, cwd)?.split('/') ?? [];
  for (let depth = folders.length; depth >= 0; depth--) {
    const file = path.posix.join(...folders.slice(0, depth), '.python-version');
    const lines = (await readText(files, file))?.split('\n').map((line) => line.trim()) ?? [];
    const at = lines.findIndex((line) => /^[^#]/.test(line));
    const value = lines[at];
    if (value) return { value, origin: { ...call.origin, file, line: at + 1 } };
  }
  return undefined;
}
