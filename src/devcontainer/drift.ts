import { ContractError } from '../errors.ts';
import { digestOf } from '../host/digest.ts';
import type { Session } from '../session/session.ts';
import type { DriftFinding } from '../workflows/drift.ts';
import { FOLDER, folderOf } from './files.ts';
import { readManifest } from './manifest.ts';
import { renderFolder } from './render/folder.ts';

/** Whether `contract devcontainer` would now write something else. The user's own edits do not count. */
export async function devcontainerDrift(session: Session): Promise<DriftFinding[]> {
  const folder = folderOf(session.project.directory);
  const reason = await Promise.resolve()
    .then(() => whyOutOfDate(session, folder))
    .catch((error) => (error instanceof ContractError && error.exitCode === 2 ? error.message : Promise.reject(error)));
  if (!reason) return [];
  return [
    {
      suite: undefined,
      kind: 'different',
      key: 'devcontainer',
      message: `${FOLDER} is out of date: ${reason}`,
      fix: 'Write it again: contract devcontainer',
    },
  ];
}

async function whyOutOfDate(session: Session, folder: string): Promise<string | undefined> {
  const manifest = readManifest(folder);
  if (!manifest) return undefined;
  const { files } = await renderFolder(session, manifest);
  const stale = Object.keys({ ...files, ...manifest.files }).filter(
    (name) => (files[name] === undefined ? undefined : digestOf(files[name])) !== manifest.files[name],
  );
  return stale.length > 0 ? `${stale.join(', ')} would change` : undefined;
}
