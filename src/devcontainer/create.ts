import path from 'node:path';
import { hasCode, UsageError } from '../errors.ts';
import { digestOf } from '../host/digest.ts';
import { planSuites } from '../project/plan.ts';
import { requireDockerConsent } from '../session/consent.ts';
import type { Session } from '../session/session.ts';
import type { DevRequest } from './contents/contents.ts';
import { folderOf, readExisting, writeFile } from './files.ts';
import { localFiles } from './local.ts';
import { MANIFEST, type Manifest, manifestOf, readManifest } from './manifest.ts';
import { renderFolder } from './render/folder.ts';

export interface CreatedDevcontainer {
  file: string;
  /** The committed files that are new, changed or removed. */
  written: string[];
  notices: string[];
}

/** Writes .devcontainer. Without `suites`, it has those that it had, or else all. */
export async function createDevcontainer(
  session: Session,
  suites: string[],
  force: boolean,
): Promise<CreatedDevcontainer> {
  const folder = folderOf(session.project.directory);
  const earlier = readManifest(folder);
  const chosen =
    suites.length > 0
      ? { suites, python: session.options.python }
      : { suites: earlier?.suites ?? [], python: session.options.python ?? earlier?.python };
  const docker = await mayUseEngine(session, chosen.suites, earlier);
  const request: DevRequest = { ...chosen, docker: docker === true };
  const { files, notices } = await renderFolder(session, request);
  if (docker === false)
    notices.push('Tests that start containers will not work in it. To give it the engine, add --allow-docker.');

  const changes = await chooseChanges(folder, files, earlier, force ? async () => true : session.options.confirm);
  const manifest = `${JSON.stringify(manifestOf(request, files), null, 2)}\n`;
  if (readExisting(folder, MANIFEST) !== manifest) changes.set(MANIFEST, manifest);
  const local = await localFiles(session, folder);
  const written = [...changes].map(([name, text]) => writeFile(folder, name, text));
  for (const [name, text] of Object.entries(local)) writeFile(folder, name, text);
  return { file: path.join(folder, 'devcontainer.json'), written, notices };
}

/** Undefined if no suite needs it. */
async function mayUseEngine(
  session: Session,
  suites: string[],
  earlier: Manifest | undefined,
): Promise<boolean | undefined> {
  const { config } = session.project;
  const names = suites.length > 0 ? suites : Object.keys(config.suites);
  const plan = names.length > 0 ? planSuites(config, names).find(({ suite }) => suite.docker) : undefined;
  if (!plan) return undefined;
  if (earlier?.docker) return true;
  return requireDockerConsent(session, plan).then(
    () => true,
    (error) => (hasCode(error, 'consent') ? false : Promise.reject(error)),
  );
}

/** A file that the user edited stays as it is, unless its own content must change and they agree. */
async function chooseChanges(
  folder: string,
  files: Record<string, string>,
  earlier: Manifest | undefined,
  confirm: Session['options']['confirm'],
): Promise<Map<string, string | undefined>> {
  const changes = new Map<string, string | undefined>();
  for (const name of new Set([...Object.keys(files), ...Object.keys(earlier?.files ?? {})])) {
    const [text, existing, ours] = [files[name], readExisting(folder, name), earlier?.files[name]];
    const isEdited = existing !== undefined && digestOf(existing) !== ours;
    if (existing === text || (isEdited && (text === undefined || digestOf(text) === ours))) continue;
    const file = path.join(folder, name);
    if (isEdited && !(await confirm?.(`Overwrite ${file}?`))) {
      throw new UsageError('consent', `${file} has content of your own, so nothing was written`, {
        fix: 'To overwrite it: contract devcontainer --force',
      });
    }
    changes.set(name, text);
  }
  return changes;
}
