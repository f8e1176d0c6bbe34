import { Writable } from 'node:stream';
import { execOrThrow } from '../../engine/exec-or-throw.ts';
import type { Environment } from '../../environment/environment.ts';
import { EnvironmentError } from '../../errors.ts';
import { SCRIPTS } from '../../host/container-paths.ts';
import { Tail } from '../../host/tail.ts';
import type { Snapshot } from '../../snapshots/types.ts';

const MAX_PATCH_BYTES = 200_000_000;

/** What a shell did to the checkout in its container, as Git patches. */
export interface ShellChanges {
  current: Buffer;
  /** Its changes to files that were then edited on the host, oldest first. */
  replaced: Buffer[];
}

export interface ChangeTracker {
  /** Brings the host's edits in, without losing what the shell did to the same files. */
  sync(snapshot: Snapshot): Promise<void>;
  end(): Promise<ShellChanges>;
}

/** Tracks the files that Git does not ignore, from now on. */
export async function trackChanges(environment: Environment, first: Snapshot): Promise<ChangeTracker> {
  let entries = first.entries();
  let syncing: Promise<unknown> = Promise.resolve();
  let hasEnded = false;
  const replaced: Buffer[] = [];
  const sync = async (snapshot: Snapshot) => {
    const [before, after] = await Promise.all([entries, snapshot.entries()]);
    const edited = [...new Set([...before.keys(), ...after.keys()])].filter((file) => {
      const [old, next] = [before, after]
        .map((files) => files.get(file))
        .map((entry) => (entry?.mode === '040000' ? undefined : entry));
      return old?.id !== next?.id || old?.mode !== next?.mode;
    });
    const paths = edited.map((file) => `${file}\0`).join('');
    const patch = await runScript(environment, 'save', paths);
    if (patch.length > 0) replaced.push(patch);
    await environment.sync(snapshot);
    await runScript(environment, 'accept', paths);
    entries = Promise.resolve(after);
  };
  await Promise.all([entries, runScript(environment, 'start')]);
  return {
    async sync(snapshot) {
      if (!hasEnded) syncing = sync(snapshot);
      await syncing;
    },
    async end() {
      hasEnded = true;
      await syncing.catch(() => {});
      return { current: await runScript(environment, 'end'), replaced };
    },
  };
}

async function runScript({ container, command }: Environment, action: string, input?: string): Promise<Buffer> {
  const chunks: Buffer[] = [];
  let size = 0;
  const stdout = new Writable({
    write(chunk: Buffer, _encoding, done) {
      chunks.push(chunk);
      size += chunk.length;
      done(
        size > MAX_PATCH_BYTES
          ? new EnvironmentError('shell', "the shell's changes are larger than the limit of 200 MB")
          : null,
      );
    },
  }).on('error', () => {});
  // Not the environment's signal: the changes are also wanted after Ctrl-C, and after a service has died.
  const options = { user: command.user, signal: new AbortController().signal, input, stdout };
  const failure = { code: 'shell', what: "listing the shell's changes", tail: new Tail() };
  await execOrThrow(container, ['sh', `${SCRIPTS}/run/changes.sh`, action], options, failure);
  return Buffer.concat(chunks);
}
