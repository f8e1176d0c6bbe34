import { unescape as decodePercents } from 'node:querystring';
import type { Settings } from './settings.ts';

const CREDENTIALS = /(^|:\/\/)([^\s/]+)@/g;
// Hiding every "x" would garble a message, and so give the password away.
const SHORTEST_HIDDEN_ALONE = 4;

export function withoutCredentials(url: string): string {
  return url.replace(CREDENTIALS, '$1');
}

/** Hides the passwords of the user's proxy and mirrors, wherever a tool prints them. */
export function createRedactor(settings: Settings): (text: string) => string {
  const urls = [settings.apt, settings.conda, settings.pypi, settings.go, settings.proxy, settings.registry];
  const logins = urls.flatMap((url) => [...(url ?? '').matchAll(CREDENTIALS)].map(([, , login = '']) => login));
  // The longest first: one secret may be part of another.
  const replacements = logins.flatMap(replacementsOf).sort(([a], [b]) => b.length - a.length);
  return (text) => replacements.reduce((safe, [secret, mask]) => safe.replaceAll(secret, mask), text);
}

function replacementsOf(login: string): [secret: string, mask: string][] {
  const [name = '', ...rest] = login.split(':');
  // A name with no password is a token.
  const secret = rest.join(':') || name;
  const plain = decodePercents(secret);
  if (plain.length < SHORTEST_HIDDEN_ALONE) return [[`${login}@`, '***@']];
  const header = Buffer.from(decodePercents(`${name}:${rest.join(':')}`)).toString('base64');
  return [secret, plain, encodeURIComponent(plain), secret.replaceAll('%', '%25'), header].map((form) => [form, '***']);
}
