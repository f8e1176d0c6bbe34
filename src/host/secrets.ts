import { unescape as decodePercents } from 'node:querystring';
import type { Settings } from './settings.ts';

const CREDENTIALS = /(^|:\/\/)([^\s/]+)@/g;

export function withoutCredentials(url: string): string {
  return url.replace(CREDENTIALS, '$1');
}

/** Hides the passwords of the user's proxy and mirrors, wherever a tool prints them. */
export function createRedactor(settings: Settings): (text: string) => string {
  const urls = [settings.apt, settings.conda, settings.pypi, settings.go, settings.proxy];
  // A name with no password is a token.
  const passwords = urls.flatMap((url) =>
    [...(url ?? '').matchAll(CREDENTIALS)].map(([, , login = '']) => login.slice(login.indexOf(':') + 1)),
  );
  const secrets = passwords.filter(Boolean).flatMap((password) => [password, decodePercents(password)]);
  return (text) => secrets.reduce((safe, secret) => safe.replaceAll(secret, '***'), text);
}
