import { randomBytes } from 'node:crypto';
import path from 'node:path';
import { nameImage } from '../engine/images.ts';
import { provision } from '../environment/provision.ts';
import { isInside, toolkitRoot } from '../host/folders.ts';
import { planOne } from '../interactive/find.ts';
import type { SuitePlan } from '../project/plan.ts';
import { trimAfterBuilding } from '../run/suites.ts';
import { connect } from '../session/connect.ts';
import { requireDockerConsent } from '../session/consent.ts';
import type { Session } from '../session/session.ts';
import { CONFIG_NAME, renderFiles } from './config.ts';
import { configFolder, readExisting, requireConsent, writeAll } from './files.ts';
import { devImage } from './image.ts';
import { idIn, imageAlias } from './names.ts';
import { splitServices } from './services.ts';
import { describeSurroundings } from './surroundings.ts';

export interface CreatedDevcontainer {
  file: string;
  /** Empty when the project already had this suite's dev container. */
  written: string[];
  image: string;
  /** What the editor runs on the host before it opens the container. */
  command: string;
}

/**
 * Provisions a suite's images under names that are the same on every machine, and writes the files that refer to them.
 * Those files run this again on each machine, so once they exist they are kept, with the user's edits.
 */
export async function createDevcontainer(session: Session, name: string, force: boolean): Promise<CreatedDevcontainer> {
  const plan = planOne(session, name);
  const folder = configFolder(session.project.directory);
  const file = path.join(folder, CONFIG_NAME);
  const earlierId = idIn(readExisting(file) ?? '', name);
  const id = earlierId ?? randomBytes(4).toString('hex');
  const { root, subfolder } = await session.snapshot;
  const command = commandFor(plan, root, session.options.python);
  const files = earlierId && !force ? {} : renderFiles({ plan, id, command, subfolder });
  await requireConsent(folder, files, force ? async () => true : session.options.confirm);

  await requireDockerConsent(session, plan);
  const connected = await connect(session);
  const provisioned = await provision(connected, plan);
  const image = await devImage(connected, plan, provisioned, await describeSurroundings(connected, plan, id));
  await nameImage(connected.engine, image.id, imageAlias(name, id));
  const { beside } = splitServices(plan);
  for (const [service, { id: serviceImage }] of Object.entries(provisioned.services))
    if (Object.hasOwn(beside, service)) await nameImage(connected.engine, serviceImage, imageAlias(name, id, service));
  await trimAfterBuilding(session);
  return { file, written: writeAll(folder, files), image: imageAlias(name, id), command };
}

/** Both sh and cmd.exe read it, so it holds only names and versions, which need no quotes. */
function commandFor({ name, suite }: SuitePlan, repository: string, python: string | undefined): string {
  const isDependency = isInside(repository, toolkitRoot) && toolkitRoot.split(path.sep).includes('node_modules');
  return [
    ...(isDependency ? ['npx --no --'] : []),
    `contract devcontainer ${name}`,
    ...(python ? [`--python ${python}`] : []),
    // An editor may have no terminal to ask on, and the same file gives the container the engine's socket.
    ...(suite.docker ? ['--allow-docker'] : []),
  ].join(' ');
}
