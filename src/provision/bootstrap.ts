import { mkdir, rm, writeFile } from 'node:fs/promises';
import path from 'node:path';
import { execa } from 'execa';
import { importImage, removeImage } from '../engine/images.ts';
import { EnvironmentError } from '../errors.ts';
import { certificateBundle } from '../host/certificates.ts';
import { findProgram, installSystemPackages } from '../host/system-packages.ts';
import { Tail } from '../host/tail.ts';
import { hintFor } from './hints.ts';
import { downloadVariables } from './network.ts';
import type { Workshop } from './workshop.ts';

// When our end of the pipe closes, even by kill -9, this ends mmdebstrap and all that it started.
const TETHER = 'exec 3<&0; (cat <&3; kill -TERM 0) >/dev/null 2>&1 & exec "$@" </dev/null 3<&-';
// mmdebstrap leaves the mirror's URL and our settings in the image.
const FORGET_SETTINGS = `sed -i -E 's#//[^/ ]*@#//#' "$1"/etc/apt/sources.list; rm -f "$1"/etc/apt/apt.conf.d/99mmdebstrap`;

/** Makes a Debian 13 image on this Linux machine, with no registry, and returns its id. */
export async function bootstrapDebian(workshop: Workshop, log: (line: string) => void): Promise<string> {
  const { engine, settings, signal } = workshop;
  await requireMmdebstrap(workshop);
  const certificates = path.join(workshop.cacheFolder, 'locks', `certificates-${process.pid}.pem`);
  await mkdir(path.dirname(certificates), { recursive: true });
  await writeFile(certificates, await certificateBundle(workshop.certificates));
  const mmdebstrap = [
    ...['mmdebstrap', '--variant=minbase', '--format=tar', `--architectures=${workshop.platform.split('/')[1]}`],
    ...['--aptopt=Acquire::Languages "none"', `--customize-hook=${FORGET_SETTINGS}`],
    ...(settings.apt?.startsWith('https') ? [`--aptopt=Acquire::https::CaInfo "${certificates}"`] : []),
    ...['trixie', '-', ...(settings.apt ? [settings.apt] : [])],
  ];
  const tail = new Tail(log);
  const child = execa('sh', ['-c', TETHER, 'sh', ...mmdebstrap], {
    ...{ detached: true, buffer: false, reject: false, cwd: '/' },
    env: downloadVariables(settings),
  });
  child.stderr.pipe(tail);
  try {
    const [imported] = await Promise.allSettled([importImage(engine, child.stdout, signal)]);
    if (imported.status === 'rejected') child.stdin.destroy();
    child.stdout.resume();
    const { failed } = await child;
    signal.throwIfAborted();
    if (imported.status === 'fulfilled' && !failed) return imported.value;
    if (imported.status === 'fulfilled') await removeImage(engine, imported.value);
    const output = `${tail.text()}${imported.status === 'rejected' ? `\n${imported.reason}` : ''}`;
    throw new EnvironmentError('provision', `mmdebstrap could not make the base image\n${output}`, {
      fix: hintFor(output),
    });
  } finally {
    child.stdin.destroy();
    await rm(certificates, { force: true });
  }
}

async function requireMmdebstrap({ host, mayInstall, signal }: Workshop): Promise<void> {
  if (host.platform !== 'linux') {
    throw new EnvironmentError('base', 'only Linux can make the base image without a registry', {
      fix: 'Choose a registry mirror with: contract setup',
    });
  }
  // Without root, it needs a user namespace.
  const needed = process.getuid?.() === 0 ? ['mmdebstrap'] : ['mmdebstrap', 'newuidmap'];
  if (needed.every((program) => findProgram(host, program))) return;
  const packages = ['mmdebstrap', 'uidmap', 'debian-archive-keyring'];
  if (await mayInstall('mmdebstrap, to make the base image')) return installSystemPackages(host, packages, signal);
  throw new EnvironmentError('base', 'making the base image without a registry needs mmdebstrap', {
    fix: `Run again with --setup, or install it: sudo apt-get install ${packages.join(' ')}`,
  });
}
