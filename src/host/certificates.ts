import { X509Certificate } from 'node:crypto';
import { existsSync, readdirSync, readFileSync, statSync } from 'node:fs';
import path from 'node:path';
import { UsageError } from '../errors.ts';
import type { Host } from './host.ts';
import type { Settings } from './settings.ts';

const VARIABLES = ['NODE_EXTRA_CA_CERTS', 'SSL_CERT_FILE', 'REQUESTS_CA_BUNDLE', 'CURL_CA_BUNDLE', 'PIP_CERT'];
const LINUX_FOLDERS = ['/usr/local/share/ca-certificates', '/etc/pki/ca-trust/source/anchors'];
// Only certificates: such a file may also hold a private key.
const CERTIFICATE = /-----BEGIN CERTIFICATE-----[^-]+-----END CERTIFICATE-----/g;

/** The files in which the user or the administrator added certificate authorities. */
function certificateFiles(host: Host, settings: Settings): string[] {
  const missing = settings.certificates.find((file) => !existsSync(file));
  if (missing) throw new UsageError('config', `the certificate file ${missing} in your settings does not exist`);
  const installed = (host.platform === 'linux' ? LINUX_FOLDERS : [])
    .filter((folder) => existsSync(folder))
    .flatMap((folder) => readdirSync(folder).map((name) => path.join(folder, name)))
    .filter((file) => /\.(crt|pem)$/i.test(file));
  const named = VARIABLES.flatMap((name) => host.env[name] || []);
  const isFile = (file: string) => existsSync(file) && statSync(file).isFile();
  return [...new Set([...settings.certificates, ...[...named, ...installed].filter(isFile)])];
}

export function extraCertificates(host: Host, settings: Settings): string[] {
  const found = certificateFiles(host, settings).flatMap((file) => {
    const certificates = certificatesIn(file);
    if (certificates.length > 0 || !settings.certificates.includes(file)) return certificates;
    throw new UsageError('config', `the file ${file} in your settings holds no certificate`);
  });
  return [...new Set(found)];
}

/** As PEM. Windows exports the binary form by default. */
function certificatesIn(file: string): string[] {
  try {
    const bytes = readFileSync(file);
    return bytes.toString('latin1').match(CERTIFICATE) ?? [new X509Certificate(bytes).toString().trim()];
  } catch {
    return [];
  }
}

/** Everything the host trusts, as one PEM file. */
export async function certificateBundle(extra: string[]): Promise<string> {
  const { default: tls } = await import('node:tls');
  // Node reads the Windows and macOS stores from 22.15 on.
  const { getCACertificates } = tls as { getCACertificates?: (type: 'system') => string[] };
  return `${[...tls.rootCertificates, ...(getCACertificates?.('system') ?? []), ...extra].join('\n')}\n`;
}
