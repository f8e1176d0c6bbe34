import path from 'node:path';
import { receiveArtifacts } from '../../artifacts/receive.ts';
import { exec } from '../../engine/exec.ts';
import type { Environment } from '../../environment/environment.ts';
import { messageOf } from '../../errors.ts';
import { SCRIPTS, SYSTEM_PYTHON } from '../../host/container-paths.ts';
import { Tail } from '../../host/tail.ts';
import type { Session } from '../../session/session.ts';
import { checkoutLike } from '../../snapshots/base.ts';
import { takeSnapshot } from '../../snapshots/snapshot.ts';
import { watchTree } from '../watch-tree.ts';
import { type ChangeTracker, trackChanges } from './changes.ts';
import { type PublishedPort, publish } from './publish.ts';
import { OUTBOX, runAttached } from './terminal.ts';
import { settleChanges } from './write-back.ts';

export interface ShellRequest {
  /** The command. Default: bash. */
  words?: string[];
  /** Applies its changes to the checkout without asking. */
  writeBack?: boolean | undefined;
  ports?: PublishedPort[];
  /** Resolves when the terminal is free of our own messages. */
  settle(): Promise<void>;
}

/** A shell in an environment, with edits going in and its changes coming out. Returns its exit status. */
export async function attachShell(session: Session, environment: Environment, request: ShellRequest): Promise<number> {
  const tracker = await trackChanges(environment, environment.snapshot);
  for (const port of request.ports ?? []) await publish(session, environment, port);
  // The working tree must not replace a commit or a merge that was tested.
  const isWorkingTree =
    session.options.ref === undefined && environment.snapshot.tree === (await session.snapshot).tree;
  if (isWorkingTree) syncEdits(session, environment, tracker).catch(() => {});
  await request.settle();
  const settle = async () =>
    settleChanges(session, await tracker.end(), path.dirname(environment.folder), request.writeBack ?? false);
  const status = await runAttached(environment, request.words ?? []).catch(async (error: unknown) => {
    await settle().catch(() => {});
    throw error;
  });
  await bringOutFiles(session, environment).finally(settle);
  return status;
}

async function syncEdits(session: Session, environment: Environment, tracker: ChangeTracker): Promise<void> {
  const context = { ...session, signal: environment.command.signal };
  const first = await session.snapshot;
  let { tree } = first;
  const sync = async () => {
    const next = await takeSnapshot(session.project.directory, {
      ...context,
      exclude: [path.dirname(environment.folder)],
    });
    try {
      if (next.tree !== tree) await tracker.sync(await checkoutLike(environment.snapshot, next));
      tree = next.tree;
    } finally {
      await next.dispose();
    }
  };
  const onError = (error: unknown) =>
    session.emit({ type: 'notice', message: `An edit was not synced: ${messageOf(error)}` });
  await watchTree(first.root, context, sync, onError);
}

async function bringOutFiles({ emit }: Session, { container, command, folder }: Environment): Promise<void> {
  const { tar, received } = receiveArtifacts(folder, [OUTBOX]);
  const collect = [SYSTEM_PYTHON, '-E', '-S', `${SCRIPTS}/run/collect.py`, OUTBOX];
  const sending = exec(container.handle, collect, { ...command, cwd: '/', stdout: tar, stderr: new Tail() });
  const [{ files }] = await Promise.all([received, sending.finally(() => tar.end())]);
  if (files > 0)
    emit({ type: 'notice', message: `The files in $CONTRACT_OUT are now in ${path.join(folder, 'files')}` });
}
