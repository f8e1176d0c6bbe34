import { startLeader } from '../engine/container.ts';
import type { Engine } from '../engine/engine.ts';
import { exec } from '../engine/exec.ts';
import { findImage, type Image } from '../engine/images.ts';
import { listOwnImages } from '../engine/inventory.ts';
import { formatReference, parseReference, throughMirror } from '../engine/reference.ts';
import { certificateBundle } from '../host/certificates.ts';
import type { Host } from '../host/host.ts';
import type { Settings } from '../host/settings.ts';
import { Tail } from '../host/tail.ts';
import { DEBIAN_IMAGE } from '../images/base.ts';
import { IMAGE_PREFIX } from '../images/lookup.ts';
import { CERTIFICATE_ENV, openNetwork } from '../session/network.ts';

/** Which of the registries that only some projects use this one does. */
export type Needs = Record<'go' | 'npm', boolean>;

export interface ProbeSpec {
  needs: Needs;
  engine: Engine;
  host: Host;
  settings: Settings;
  certificates: string[];
  signal: AbortSignal;
}

/** A container with the variables and certificates that a download gets. */
export interface Probe {
  /** Its mirrors, at the addresses by which it reaches them. */
  env: Record<string, string>;
  /** Values go in `env`, never into the script. */
  run(script: string, env?: Record<string, string>): Promise<{ succeeded: boolean; output: string }>;
}

// None holds a project's code, which must not see the user's passwords.
const KINDS = ['go', 'node', 'tools', 'base'];

/** Undefined when the engine has no image for it yet, since the doctor builds and pulls nothing. */
export async function withProbe<Result>(
  { engine, host, settings, certificates, needs, signal }: ProbeSpec,
  work: (probe: Probe) => Promise<Result>,
): Promise<Result | undefined> {
  const image = await findUsableImage(engine, settings, needs.npm && !settings.npm ? ['node', ...KINDS] : KINDS);
  if (!image) return undefined;
  const access = await openNetwork(engine, host.platform, settings);
  const spec = { image: image.id, platform: engine.platform, network: true, hosts: access.hosts };
  const starting = startLeader(engine, spec);
  try {
    const { handle } = await starting;
    const run = async (script: string, own: Record<string, string> = {}, input?: string) => {
      const stdout = new Tail();
      const env = { ...CERTIFICATE_ENV, ...access.env, ...own };
      const status = await exec(handle, ['sh', '-c', script], { env, stdout, input, signal });
      return { succeeded: status === 0, output: stdout.text() };
    };
    await run('install -D -m 644 /dev/stdin "$SSL_CERT_FILE"', {}, await certificateBundle(certificates));
    return await work({ env: access.env, run });
  } finally {
    access.close();
    await starting.then(({ release }) => release());
  }
}

async function findUsableImage(
  engine: Engine,
  { base, registry }: Settings,
  kinds: string[],
): Promise<Image | undefined> {
  const ours = (await listOwnImages(engine)).toSorted((first, second) => second.createdAt - first.createdAt);
  const pulled = base && base !== 'bootstrap' ? base : DEBIAN_IMAGE;
  const names = [
    ...kinds.flatMap((kind) => ours.filter(({ name }) => name.includes(`${IMAGE_PREFIX}${kind}:`)).map(({ id }) => id)),
    ...[formatReference(throughMirror(parseReference(pulled), registry)), pulled],
  ];
  for (const name of names) {
    const image = await findImage(engine, name);
    if (image?.platform === engine.platform) return image;
  }
  return undefined;
}
