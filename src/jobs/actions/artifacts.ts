import path from 'node:path';
import { Writable } from 'node:stream';
import { exec } from '../../engine/exec.ts';
import { NotCovered } from '../../errors.ts';
import { SYSTEM_PYTHON, USER } from '../../host/container-paths.ts';
import { Tail } from '../../host/tail.ts';
import { HOME, JOB_SCRIPTS, UPLOADS } from '../machine/paths.ts';
import { type Action, type ActionPlan, type HostPlace, type Inputs, isOn, line, StepFailure } from './action.ts';

/** It stays a tar, in memory, and is only ever unpacked in another job's container. */
interface Artifact {
  tar: Buffer;
  /** The label of the job that uploaded it. */
  uploader: string;
}

const MAX_ARTIFACT_BYTES = 256 * 2 ** 20;

export const uploadArtifact: Action = {
  inputs: ['name', 'path', 'if-no-files-found', 'include-hidden-files', 'overwrite'],
  ignores: ['retention-days', 'compression-level'],
  plan: upload,
};

export function upload(inputs: Inputs): ActionPlan {
  const { name = 'artifact', path: patterns } = inputs;
  if (!patterns) throw new StepFailure('the input "path" is required');
  if (/["\\/:<>|*?\r\n]|^\.\.?$/.test(name)) throw new StepFailure(`"${name}" is not a valid name for an artifact`);
  const folder = `${UPLOADS}/${name}`;
  const hidden = String(isOn(inputs['include-hidden-files']));
  return {
    effect: 'checks',
    script: line(SYSTEM_PYTHON, '-I', `${JOB_SCRIPTS}/files.py`, 'copy', folder, hidden, patterns),
    async onHost(place) {
      const tar = await pack(place, folder);
      if (!tar && inputs['if-no-files-found'] === 'error') throw new StepFailure(`no file matches ${patterns}`);
      if (!tar) return undefined;
      const artifacts = await artifactsOf(place);
      const uploader = place.job.label;
      // A job that runs again, as under `watch`, replaces its own.
      if ((artifacts.get(name)?.uploader ?? uploader) !== uploader && !isOn(inputs.overwrite)) {
        throw new StepFailure(`another job has already uploaded an artifact named "${name}"`);
      }
      artifacts.set(name, { tar, uploader });
      return undefined;
    },
  };
}

export const downloadArtifact: Action = {
  inputs: ['name', 'path', 'pattern', 'merge-multiple'],
  plan(inputs, { github, major }) {
    const { name, pattern = '*' } = inputs;
    const folder = path.posix.resolve(github.workspace, (inputs.path ?? '.').replace(/^~(?=\/|$)/, HOME));
    const onHost = async (place: HostPlace) => {
      const { default: picomatch } = await import('picomatch');
      const isWanted = name ? (other: string) => other === name : picomatch(pattern, { dot: true });
      const found = [...(await artifactsOf(place))].filter(([other]) => isWanted(other));
      if (name && found.length === 0) {
        const message = `no job that ran here uploaded the artifact "${name}"`;
        // One of the combinations that are left to CI may upload it.
        throw place.job.job.needs.length > 0 ? new NotCovered(message) : new StepFailure(message);
      }
      const isFlat = name || isOn(inputs['merge-multiple']) || (major >= 5 && found.length === 1);
      for (const [other, { tar }] of found) await unpack(place, tar, isFlat ? folder : `${folder}/${other}`);
      return { 'download-path': folder };
    };
    return { effect: 'checks', onHost };
  },
};

/** Those of one run of a workflow, which includes the workflows that it calls. */
function artifactsOf({ session, job }: HostPlace): Promise<Map<string, Artifact>> {
  return session.once(`artifacts ${job.contexts.github.workflow_ref}`, async () => new Map());
}

/** Undefined if no file matched. */
async function pack({ container, signal }: HostPlace, folder: string): Promise<Buffer | undefined> {
  const chunks: Buffer[] = [];
  let size = 0;
  const stdout = new Writable({
    write(chunk: Buffer, _encoding, done) {
      size += chunk.length;
      if (size <= MAX_ARTIFACT_BYTES) chunks.push(chunk);
      done();
    },
  });
  const stderr = new Tail();
  const command = ['sh', '-c', '[ ! -d "$0" ] || tar --create --directory "$0" .', folder];
  const status = await exec(container.handle, command, { user: USER, signal, stdout, stderr });
  if (status !== 0) throw new StepFailure(`the artifact cannot be packed\n${stderr.text()}`);
  if (size > MAX_ARTIFACT_BYTES) throw new NotCovered('it uploads an artifact past the limit of 256 MiB');
  return size > 0 ? Buffer.concat(chunks) : undefined;
}

async function unpack({ container, signal }: HostPlace, input: Buffer, folder: string): Promise<void> {
  const stdout = new Tail();
  const command = ['sh', '-c', 'mkdir -p "$0" && tar --extract --touch --no-overwrite-dir --directory "$0"', folder];
  const status = await exec(container.handle, command, { user: USER, signal, stdout, input });
  if (status !== 0) throw new StepFailure(`the artifact cannot be unpacked\n${stdout.text()}`);
}
