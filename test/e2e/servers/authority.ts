import { readFileSync } from 'node:fs';
import path from 'node:path';
import { execa } from 'execa';
import { temporaryFolder } from '../../support/repository.ts';

export interface Authority {
  /** Holds ca.pem, cert.pem and key.pem, as DOCKER_CERT_PATH does. */
  folder: string;
  caFile: string;
  tls: { ca: Buffer; cert: Buffer; key: Buffer };
}

/** A private certificate authority, and one certificate from it that serves both a loopback server and its client. */
export async function createAuthority(): Promise<Authority> {
  const folder = temporaryFolder();
  const request = (...words: string[]) =>
    execa({ cwd: folder })`openssl req -x509 -days 2 -nodes -newkey ec -pkeyopt ec_paramgen_curve:P-256 ${words}`;
  const extensions = (...lines: string[]) => lines.flatMap((line) => ['-addext', line]);
  await request(
    ...['-subj', '/CN=Test authority', '-keyout', 'ca.key', '-out', 'ca.pem'],
    ...extensions('keyUsage=critical,keyCertSign'),
  );
  await request(
    ...['-subj', '/CN=Test server', '-keyout', 'key.pem', '-out', 'cert.pem', '-CA', 'ca.pem', '-CAkey', 'ca.key'],
    ...extensions('basicConstraints=CA:FALSE', 'subjectAltName=IP:127.0.0.1,DNS:host.docker.internal'),
  );
  const read = (name: string) => readFileSync(path.join(folder, name));
  return {
    folder,
    caFile: path.join(folder, 'ca.pem'),
    tls: { ca: read('ca.pem'), cert: read('cert.pem'), key: read('key.pem') },
  };
}
