import { existsSync, readdirSync, readFileSync } from 'node:fs';
import path from 'node:path';
import { UsageError } from '../errors.ts';
import type { Host } from './host.ts';
import type { Settings } from './settings.ts';

const VARIABLES = ['NODE_EXTRA_CA_CERTS', 'SSL_CERT_FILE', 'REQUESTS_CA_BUNDLE', 'CURL_CA_BUNDLE', 'PIP_CERT'];
const LINUX_FOLDERS = ['/usr/local/share/ca-certificates', '/etc/pki/ca-trust/source/anchors'];
// Only certificates: such a file may also hold a private key.
const CERTIFICATE = /-----BEGIN CERTIFICATE-----[^-]+-----END CERTIFICATE-----/g;

/** The files in which the user or the administrator added certificate authorities. */
export function certificateFiles(host: Host, settings: Settings): string[] {
  const missing = settings.certificates.find((file) => !existsSync(file));
  if (missing) throw new UsageError('config', `the certificate file ${missing} in your settings does not exist`);
  const installed = (host.platform === 'linux' ? LINUX_FOLDERS : [])
    .filter((folder) => existsSync(folder))
    .flatMap((folder) => readdirSync(folder).map((name) => path.join(folder, name)))
    .filter((file) => /\.(crt|pem)$/i.test(file));
  const named = VARIABLES.flatMap((name) => host.env[name] || []);
  return [...new Set([...settings.certificates, ...named, ...installed])].filter((file) => existsSync(file));
}

export function extraCertificates(host: Host, settings: Settings): string[] {
  const texts = certificateFiles(host, settings).map((file) => readFileSync(file, 'latin1'));
  return [...new Set(texts.flatMap((text) => text.match(CERTIFICATE) ?? []))];
}

/** Everything the host trusts, as one PEM file. */
export async function certificateBundle(extra: string[]): Promise<string> {
  const { default: tls } = await import('node:tls');
  // Node reads the Windows and macOS stores from 22.15 on.
  const { getCACertificates } = tls as { getCACertificates?: (type: 'system') => string[] };
  return `${[...tls.rootCertificates, ...(getCACertificates?.('system') ?? []), ...extra].join('\n')}\n`;
}
