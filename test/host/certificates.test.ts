import path from 'node:path';
import tls from 'node:tls';
import { expect, test } from 'vitest';
import { certificateBundle, extraCertificates } from '../../src/host/certificates.ts';
import type { Settings } from '../../src/host/settings.ts';
import { temporaryFolder, writeFiles } from '../support/repository.ts';

const pem = (body: string, kind = 'CERTIFICATE') => `-----BEGIN ${kind}-----\n${body}\n-----END ${kind}-----`;

function certificatesOf(env: NodeJS.ProcessEnv, certificates: string[] = []): string[] {
  return extraCertificates({ platform: 'darwin', home: '/home/ada', env }, { certificates } as Settings);
}

test('certificates come once each from the settings and the variables, and a private key never does', () => {
  const folder = temporaryFolder();
  writeFiles(folder, { a: `${pem('AAAA')}\n${pem('KEY', 'PRIVATE KEY')}`, b: `\uFEFF${pem('BBBB')}\n${pem('AAAA')}` });
  const found = certificatesOf({ PIP_CERT: path.join(folder, 'b') }, [path.join(folder, 'a')]);
  expect(found).toEqual([pem('AAAA'), pem('BBBB')]);
});

test('a variable that names a folder or nothing is passed over', () => {
  const folder = temporaryFolder();
  expect(certificatesOf({ REQUESTS_CA_BUNDLE: folder, SSL_CERT_FILE: path.join(folder, 'gone') })).toEqual([]);
});

test('a file in the settings must exist and hold a certificate', () => {
  const folder = temporaryFolder();
  writeFiles(folder, { 'notes.txt': 'not one' });
  expect(() => certificatesOf({}, [path.join(folder, 'gone.pem')])).toThrow(/gone\.pem .* does not exist/);
  expect(() => certificatesOf({}, [path.join(folder, 'notes.txt')])).toThrow(/notes\.txt .* holds no certificate/);
});

test('a certificate that Windows exported in binary form is read', () => {
  const folder = temporaryFolder();
  const body = (text = '') => text.replace(/-----[A-Z ]+-----|\s/g, '');
  writeFiles(folder, { 'office.cer': Buffer.from(body(tls.rootCertificates[0]), 'base64') });
  expect(certificatesOf({}, [path.join(folder, 'office.cer')]).map(body)).toEqual([body(tls.rootCertificates[0])]);
});

test('the bundle adds to the public authorities', async () => {
  const bundle = await certificateBundle([pem('AAAA')]);
  expect(bundle).toContain(tls.rootCertificates[0]);
  expect(bundle.endsWith(`\n${pem('AAAA')}\n`)).toBe(true);
});
