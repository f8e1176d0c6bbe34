import { unescape as decodePercents } from 'node:querystring';
import type { Settings } from './settings.ts';

export type Replacement = [secret: string, mask: string];

const CREDENTIALS = /(^|:\/\/)([^\s/]+)@/g;
// Hiding every "x" would garble a message, and so give the password away.
const SHORTEST_HIDDEN_ALONE = 4;
// Shorter values of --env are switches, such as "1" and "false".
const SHORTEST_HIDDEN_VALUE = 6;
// Test runners shorten a long value to its start and end, of at most this length each.
const LONGEST_PIECE = 120;

export function withoutCredentials(url: string): string {
  return url.replace(CREDENTIALS, '$1');
}

/** Hides the passwords of the user's proxy and mirrors, and the values of `--env`, wherever a tool prints them. */
export function createRedactor(settings: Settings, env?: Record<string, string>): (text: string) => string {
  const replacements = replacementsOf(settings, env);
  return (text) => replaceEach(text, replacements);
}

export function replacementsOf(settings: Settings, env: Record<string, string> = {}): Replacement[] {
  const { apt, conda, pypi, npm, go, goVariables, proxy, registry } = settings;
  const urls = [apt, conda, pypi, npm, go, goVariables?.GOSUMDB?.split(' ')[1], proxy, registry];
  const logins = urls.flatMap((url) => [...(url ?? '').matchAll(CREDENTIALS)].map(([, , login = '']) => login));
  const all = [...logins.flatMap(loginReplacements), ...Object.values(env).flatMap(valueReplacements)];
  // The longest first: one secret may be part of another.
  return [...new Map(all)].sort(([a], [b]) => b.length - a.length);
}

export function replaceEach(text: string, replacements: Replacement[]): string {
  return replacements.reduce((safe, [secret, mask]) => safe.replaceAll(secret, mask), text);
}

function loginReplacements(login: string): Replacement[] {
  const [name = '', ...rest] = login.split(':');
  // A name with no password is a token.
  const secret = rest.join(':') || name;
  const plain = decodePercents(secret);
  if (plain.length < SHORTEST_HIDDEN_ALONE) return [[`${login}@`, '***@']];
  const header = Buffer.from(decodePercents(`${name}:${rest.join(':')}`)).toString('base64');
  return [secret, plain, encodeURIComponent(plain), secret.replaceAll('%', '%25'), header].map((form) => [form, '***']);
}

function valueReplacements(value: string): Replacement[] {
  const parts = [value, ...value.split('\n').map((line) => line.trim())].filter(
    (part) => part.length >= SHORTEST_HIDDEN_VALUE,
  );
  const written = parts.flatMap(writtenForms);
  const encoded = parts.flatMap((part) => [encodeURIComponent(part), Buffer.from(part).toString('base64')]);
  return [...[...written, ...encoded].map((form): Replacement => [form, '***']), ...written.flatMap(pieceReplacements)];
}

/** As it is and as a quoted string of Python, each also inside JSON and XML. */
function writtenForms(value: string): string[] {
  const inJson = (text: string) => JSON.stringify(text).slice(1, -1);
  const asAscii = (text: string) =>
    text.replace(/[^\0-\x7f]/g, (unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, '0')}`);
  const inXml = (text: string) => text.replaceAll('&', '&amp;').replaceAll('<', '&lt;').replaceAll('>', '&gt;');
  const quoted = inJson(value).replaceAll('\\"', '"');
  const forms = [value, quoted, quoted.replaceAll("'", "\\'")].flatMap((text) => [
    text,
    inJson(text),
    asAscii(inJson(text)),
    inXml(text),
    inXml(text).replaceAll('"', '&quot;'),
  ]);
  return [...new Set(forms)];
}

function pieceReplacements(form: string): Replacement[] {
  const lengths = Array.from({ length: Math.min(form.length, LONGEST_PIECE) }, (_, length) => length);
  return lengths.slice(SHORTEST_HIDDEN_VALUE).flatMap((length): Replacement[] => [
    [`${form.slice(0, length)}...`, '***...'],
    [`...${form.slice(-length)}`, '...***'],
  ]);
}
