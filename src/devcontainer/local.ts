import { formatReference, parseReference, throughMirror } from '../engine/reference.ts';
import { certificateBundle, extraCertificates } from '../host/certificates.ts';
import { withoutCredentials } from '../host/secrets.ts';
import { baseImage, DEBIAN_IMAGE } from '../images/base.ts';
import { connect } from '../session/connect.ts';
import { downloadVariables } from '../session/network.ts';
import type { Session } from '../session/session.ts';
import { DOWNLOAD_VARIABLES } from './contents/variables.ts';
import { readExisting } from './files.ts';

const LOOPBACK = /\/\/(localhost|127(\.\d+){3}|\[::1\])([:/]|$)/;

/** The files that Git ignores: this user's base image, mirrors and certificates. Their own lines in .env stay. */
export async function localFiles(session: Session, folder: string): Promise<Record<string, string>> {
  const { settings, host } = session;
  // An image's history keeps its arguments, so no password goes there. The host's loopback is out of a build's reach.
  const mirrors = Object.entries(downloadVariables(settings)).filter(
    ([name, value]) => DOWNLOAD_VARIABLES.includes(name) && !LOOPBACK.test(withoutCredentials(value)),
  );
  const base = await baseOf(session);
  const lines = [...(base ? [['BASE_IMAGE', base]] : []), ...mirrors].map(
    ([name, value = '']) => `${name}=${withoutCredentials(value)}`,
  );
  const isReplaced = (line: string) => lines.some((own) => own.split('=')[0] === line.split('=')[0]);
  const kept = (readExisting(folder, '.env') ?? '').split('\n').filter((line) => line && !isReplaced(line));
  const certificates = extraCertificates(host, settings);
  return {
    ...(lines.length > 0 && { '.env': `${[...lines, ...kept].join('\n')}\n` }),
    ...(certificates.length > 0 && { 'certificates/host.pem': await certificateBundle(certificates) }),
  };
}

async function baseOf(session: Session): Promise<string | undefined> {
  const { base, registry } = session.settings;
  if (base === 'bootstrap') return (await baseImage(await connect(session))).image.name;
  return base || registry ? formatReference(throughMirror(parseReference(base ?? DEBIAN_IMAGE), registry)) : undefined;
}
