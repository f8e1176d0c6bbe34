import type { Host } from '../host/host.ts';
import { withoutCredentials } from '../host/secrets.ts';
import { loadSettings, savedSettings } from '../host/settings.ts';

export const NETWORK_SETTINGS = ['registry', 'base', 'apt', 'conda', 'pypi', 'npm', 'go', 'proxy', 'no_proxy'] as const;

export type NetworkSetting = (typeof NETWORK_SETTINGS)[number];

/** Each mirror and proxy setting that is in force, safe to show. */
export function describeSettings(host: Host): Map<NetworkSetting | 'certificates', string> {
  const [saved, inForce] = [savedSettings(host), loadSettings(host)];
  const described = new Map<NetworkSetting | 'certificates', string>();
  for (const name of NETWORK_SETTINGS) {
    const value = inForce[name];
    if (!value) continue;
    const origin = saved[name] ? ' (from the environment, which overrides the saved value)' : ' (from the environment)';
    // The @ in an image's name starts its digest.
    described.set(name, `${name === 'base' ? value : showAddress(value)}${value === saved[name] ? '' : origin}`);
  }
  if (saved.certificates.length > 0) described.set('certificates', saved.certificates.join(', '));
  return described;
}

/** A password with a slash in it cannot be told from a path, so such an address is not shown at all. */
export function showAddress(address: string): string {
  const shown = withoutCredentials(address);
  return shown.includes('@') ? '(hidden)' : shown;
}
