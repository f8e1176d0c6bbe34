import { chmod, mkdtemp, rm, writeFile } from 'node:fs/promises';
import os from 'node:os';
import path from 'node:path';
import { execa } from 'execa';
import { importImage, removeImage } from '../engine/images.ts';
import { EnvironmentError } from '../errors.ts';
import { certificateBundle } from '../host/certificates.ts';
import { hintFor } from '../host/hints.ts';
import { findProgram, installSystemPackages } from '../host/system-packages.ts';
import { Tail } from '../host/tail.ts';
import type { ConnectedSession } from '../session/connect.ts';
import { mayInstall } from '../session/engine.ts';
import { downloadVariables } from '../session/network.ts';

const END_WITH_US = [
  // When our end of the pipe closes, even by kill -9, this removes the folder $0 and ends all that mmdebstrap started.
  'exec 3<&0; (cat <&3; rm -rf "$0"; kill -TERM 0) >/dev/null 2>&1 &',
  // Its log needs a reader that outlives us, or it dies of a broken pipe before it has undone its mounts.
  `exec "$@" </dev/null 3<&- 2> >(trap '' TERM; exec tee -p /dev/null >&2)`,
].join('\n');
// The mirror may hold a password, so only the shell's built-in commands see it: arguments show in the process list.
// It gets a list of its own, and the image keeps Debian's sources.
const USE_MIRROR = [
  `--setup-hook=cd "$1"/etc/apt && umask 077 && read -r line <sources.list && printf '%s%s trixie main\\n' "\${line%%http://*}" "$APT_MIRROR" >mirror.list`,
  '--aptopt=Dir::Etc::sourcelist "mirror.list"',
];
const FORGET_SETTINGS = '--customize-hook=cd "$1"/etc/apt && rm -f mirror.list apt.conf.d/99mmdebstrap';

/** Makes a Debian 13 image on this Linux machine, with no registry, and returns its id. */
export async function bootstrapDebian(session: ConnectedSession, log: (line: string) => void): Promise<string> {
  const { engine, platform, settings, signal } = session;
  await requireMmdebstrap(session);
  const certificates = await publishCertificates(session);
  const mmdebstrap = [
    ...['mmdebstrap', '--variant=minbase', '--format=tar', `--architectures=${platform.split('/')[1]}`],
    ...['--aptopt=Acquire::Languages "none"', `--aptopt=Acquire::https::CaInfo "${certificates}"`],
    ...(settings.apt ? USE_MIRROR : []),
    ...[FORGET_SETTINGS, 'trixie', '-'],
  ];
  const tail = new Tail(log);
  const child = execa('bash', ['-c', END_WITH_US, path.dirname(certificates), ...mmdebstrap], {
    detached: true,
    buffer: false,
    reject: false,
    cwd: '/',
    env: downloadVariables(settings),
  });
  child.stderr.pipe(tail);
  try {
    const [imported] = await Promise.allSettled([importImage(engine, child.stdout, signal, platform)]);
    if (imported.status === 'rejected') child.stdin.destroy();
    child.stdout.resume();
    const { failed } = await child;
    if (imported.status === 'fulfilled' && (failed || signal.aborted)) await removeImage(engine, imported.value);
    signal.throwIfAborted();
    if (imported.status === 'fulfilled' && !failed) return imported.value;
    const output = `${tail.text()}${imported.status === 'rejected' ? `\n${imported.reason}` : ''}`;
    throw new EnvironmentError('provision', `mmdebstrap could not make the base image\n${output}`, {
      fix: hintFor(output),
    });
  } finally {
    child.stdin.destroy();
    await rm(path.dirname(certificates), { recursive: true, force: true });
  }
}

/** Where all can read them: apt downloads as another user, who cannot enter our home. */
async function publishCertificates({ certificates }: ConnectedSession): Promise<string> {
  const bundle = await certificateBundle(certificates);
  const folder = await mkdtemp(path.join(os.tmpdir(), 'contract-certificates-'));
  const file = path.join(folder, 'bundle.pem');
  await writeFile(file, bundle);
  await Promise.all([chmod(folder, 0o755), chmod(file, 0o644)]);
  return file;
}

async function requireMmdebstrap({ host, options, signal }: ConnectedSession): Promise<void> {
  if (host.platform !== 'linux') {
    throw new EnvironmentError('base', 'only Linux can make the base image without a registry', {
      fix: 'Choose a registry mirror with: contract setup',
    });
  }
  // Without root, it needs a user namespace.
  const needed = process.getuid?.() === 0 ? ['mmdebstrap'] : ['mmdebstrap', 'newuidmap'];
  if (needed.every((program) => findProgram(host, program))) return;
  const packages = ['mmdebstrap', 'uidmap', 'debian-archive-keyring'];
  if (await mayInstall(options, 'mmdebstrap, to make the base image'))
    return installSystemPackages(host, packages, signal);
  throw new EnvironmentError('base', 'making the base image without a registry needs mmdebstrap', {
    fix: `Run again with --setup, or install it: sudo apt-get install ${packages.join(' ')}`,
  });
}
