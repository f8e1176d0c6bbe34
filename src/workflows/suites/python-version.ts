import path from 'node:path';
import { pythonVersion } from '../../project/fields.ts';
import { whyPythonIsUnsupplied } from '../../project/tables/python.ts';
import { foldersUpFrom, readText } from '../project-files.ts';
import { forUser, pathWithin } from '../steps/markers.ts';
import type { Sourced } from '../unread.ts';
import { type Draft, noteGap } from './draft.ts';

/** The version that the tests run on. Undefined, with the reason recorded, when the job names none that we can use. */
export async function findPythonVersion(draft: Draft): Promise<Sourced<string> | undefined> {
  const { python, uvFolder, installs } = draft.call.runner;
  // uv takes a request first, then the project's pin, then a Python of its own, and only then the one on PATH.
  const chosen = uvFolder
    ? (python.uvRequest ?? (await readPin(draft, uvFolder)) ?? python.uvInstall ?? python.action)
    : (python.action ?? python.uvRequest ?? python.uvInstall);
  if (!chosen) {
    const usesPython = draft.isPytest || installs.length > 0;
    if (usesPython) noteGap(draft, 'Python version', "the job names none, so CI uses the runner's own");
    return undefined;
  }
  const value = chosen.value.replace(/^python(?=3)|(?<=\.\d+)\.x$/, '');
  const reason = /^3\.[12]$/.test(value)
    ? `YAML reads an unquoted ${value}0 as the number ${value}: put the Python version in quotes`
    : whyPythonIsUnsupplied(value);
  if (!reason && pythonVersion.safeParse(value).success) return { ...chosen, value };
  draft.unread.push({
    ...chosen.origin,
    reason: forUser(reason ?? `Python ${value} is whichever is newest, and a suite names one`),
  });
  return undefined;
}

async function readPin({ files, call }: Draft, cwd: string): Promise<Sourced<string> | undefined> {
  for (const folder of foldersUpFrom(pathWithin(call.runner.root, cwd) ?? '')) {
    const file = path.posix.join(folder, '.python-version');
    const lines = (await readText(files, file))?.split('\n').map((line) => line.trim()) ?? [];
    const at = lines.findIndex((line) => /^[^#]/.test(line));
    const value = lines[at];
    if (value) return { value, origin: { ...call.origin, file, line: at + 1 } };
  }
  return undefined;
}
