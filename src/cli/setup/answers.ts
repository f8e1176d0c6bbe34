import { readFileSync, statSync } from 'node:fs';
import path from 'node:path';
import { NETWORK_SETTINGS, type NetworkSetting } from '../../doctor/settings.ts';
import { UsageError } from '../../errors.ts';
import { suggestName } from '../../host/nearest.ts';
import { withoutCredentials } from '../../host/secrets.ts';
import { type Settings, savedSettings } from '../../host/settings.ts';
import type { SetupFlags } from './flags.ts';
import type { Wizard } from './wizard.ts';

type Place = Pick<Wizard, 'host' | 'cwd'>;

const CLEARABLE = [...NETWORK_SETTINGS, 'certificates', 'project', 'docker_projects'];
const PEM_HEADER = '-----BEGIN CERTIFICATE-----';
const WEB_ADDRESS = 'a URL that starts with http:// or https://';

const FORMS: Record<NetworkSetting, [fits: (value: string) => boolean, expected: string]> = {
  registry: [
    (value) => /^(https?:\/\/)?\w[\w.-]*(:\d+)?(\/[\w./-]*)?$/.test(value),
    'a host; "docker login" keeps its password',
  ],
  base: [(value) => /^\w[\w.:/-]*(@sha256:[0-9a-f]{64})?$/.test(value) && !value.includes('//'), "an image's name"],
  apt: [isWebAddress, WEB_ADDRESS],
  conda: [isWebAddress, WEB_ADDRESS],
  pypi: [isWebAddress, WEB_ADDRESS],
  npm: [isWebAddress, WEB_ADDRESS],
  go: [(value) => value.split(/[,|]/).every((part) => /^(direct|off)$/.test(part) || isWebAddress(part)), WEB_ADDRESS],
  proxy: [(value) => isAddress(value.includes('://') ? value : `http://${value}`), 'a URL, or HOST:PORT'],
  no_proxy: [(value) => !/[\s@]/.test(value), 'hosts separated by commas'],
};

/** The settings that the flags ask for, all checked before any is saved. None comes from the environment. */
export function changesFrom(place: Place, flags: SetupFlags): Partial<Settings> {
  const changes: Partial<Settings> = {};
  for (const name of flags.clear ?? []) {
    if (!CLEARABLE.includes(name))
      throw new UsageError('usage', '--clear: there is no such setting', { fix: suggestName(name, CLEARABLE) });
    Object.assign(changes, { [name]: undefined });
  }
  for (const name of NETWORK_SETTINGS) {
    const value = name === 'no_proxy' ? flags.proxyBypass : flags[name];
    if (value === undefined) continue;
    const mistake = mistakeIn(place, name, value);
    if (mistake) throw new UsageError('usage', `--${name === 'no_proxy' ? 'proxy-bypass' : name}: ${mistake}`);
    changes[name] = value;
  }
  if (flags.certificate) {
    const mistake = flags.certificate.map((file) => mistakeIn(place, 'certificates', file)).find(Boolean);
    if (mistake) throw new UsageError('usage', `--certificate: ${mistake}`);
    const kept = 'certificates' in changes ? [] : savedSettings(place.host).certificates;
    changes.certificates = [...new Set([...kept, ...flags.certificate.map((file) => resolveTyped(place, file))])];
  }
  return changes;
}

/** It never repeats an address, which may hold a password. */
export function mistakeIn(place: Place, name: NetworkSetting | 'certificates', value: string): string | undefined {
  if (name === 'certificates') return mistakeInCertificate(resolveTyped(place, value));
  if (name === 'base' && value === 'bootstrap' && place.host.platform !== 'linux')
    return 'only Linux can make the base image without a registry';
  if (name !== 'base' && withoutCredentials(value).includes('@')) return 'write a / in a password as %2F';
  const [fits, expected] = FORMS[name];
  return fits(value) ? undefined : `expected ${expected}`;
}

/** No shell stands between a prompt and us to take off the quotes of a pasted path, or to expand its ~. */
export function resolveTyped({ host, cwd }: Place, typed: string): string {
  const bare = typed.trim().replace(/^(["'])(.*)\1$/, '$2');
  return path.resolve(
    cwd,
    bare.replace(/^~(?=$|[\\/])/, () => host.home),
  );
}

/** What is shown of an address while it is typed. Until the @ comes, all after a colon but a port may be a password. */
export function maskLogin(typed: string): string {
  const [, scheme = '', rest = ''] = /^([a-z][a-z0-9+]*:\/\/)?(.*)$/is.exec(typed) ?? [];
  const stars = (text: string) => '*'.repeat(text.length);
  if (rest.includes('@')) return scheme + rest.replace(/^.*(?=@)/s, stars);
  return scheme + rest.replace(/(?<=^[^:/]*:)(?!\d{1,5}($|\/)|\/$).+/s, stars);
}

function mistakeInCertificate(file: string): string | undefined {
  if (!statSync(file, { throwIfNoEntry: false })?.isFile()) return `there is no file ${file}`;
  if (readFileSync(file, 'latin1').includes(PEM_HEADER)) return undefined;
  return `${file} is not a PEM certificate: it has no line ${PEM_HEADER}`;
}

function isWebAddress(value: string): boolean {
  return /^https?:\/\//i.test(value) && isAddress(value);
}

function isAddress(value: string): boolean {
  return !/\s/.test(value) && URL.canParse(value);
}
