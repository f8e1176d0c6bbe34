import { describeSettings, type NetworkSetting } from '../../doctor/settings.ts';
import { savedSettings, saveSettings } from '../../host/settings.ts';
import { alignColumns } from '../../report/summary.ts';
import { changesFrom, maskLogin, mistakeIn } from './answers.ts';
import type { Ask, Wizard } from './wizard.ts';

type Name = NetworkSetting | 'certificates';

const LABELS: Record<Name, [title: string, form: string]> = {
  registry: ['Registry mirror', 'its host, as HOST or HOST:PORT'],
  base: ['Base image', 'the name of a Debian 13 image'],
  apt: ['Debian mirror', 'a URL, which usually ends in /debian'],
  conda: ['conda mirror', 'a URL, which usually ends in /conda-forge'],
  pypi: ['Python index', 'a URL, which usually ends in /simple'],
  npm: ['npm registry', 'a URL, as in "npm config get registry"'],
  go: ['Go proxy', 'a URL, as in GOPROXY'],
  proxy: ['HTTP proxy', 'a URL'],
  no_proxy: ['Proxy bypass', 'hosts, separated by commas'],
  certificates: ['Certificates', 'a PEM file to add'],
};

const CLEAR = '-';

export function showNetwork({ host, say }: Wizard): void {
  const rows = [...describeSettings(host)].map(([name, value]) => [`  ${LABELS[name][0]}`, value]);
  if (rows.length > 0) say(alignColumns(rows).join('\n'));
}

/** One question for someone whose network is ordinary. */
export async function offerNetwork(wizard: Wizard, ask: Ask): Promise<void> {
  showNetwork(wizard);
  const message = 'Set a mirror, a proxy or a certificate? Most networks need none.';
  if (await ask({ type: 'confirm', message, default: false })) await editNetwork(wizard, ask);
}

export async function editNetwork(wizard: Wizard, ask: Ask): Promise<void> {
  for (;;) {
    const described = describeSettings(wizard.host);
    const names = Object.keys(LABELS) as Name[];
    const rows = alignColumns(names.map((name) => [LABELS[name][0], described.get(name) ?? '']));
    const settings = names.map((name, index) => ({ name: rows[index], short: LABELS[name][0], value: name }));
    const choices = [{ name: 'Done', value: undefined }, ...settings];
    const name = await ask<Name | undefined>({ type: 'select', message: 'Which setting?', choices, pageSize: 11 });
    if (!name) return;
    await editSetting(wizard, ask, name);
  }
}

/** Saves at once, so that stopping loses nothing. The old value is no default, since that would show its password. */
export async function editSetting(wizard: Pick<Wizard, 'host' | 'cwd'>, ask: Ask, name: Name): Promise<void> {
  const [title, form] = LABELS[name];
  const isSaved = savedSettings(wizard.host)[name]?.length;
  const typed = await ask<string>({
    type: 'input',
    message: `${title} (${form}${isSaved ? `; Enter keeps it, ${CLEAR} clears it` : ''}):`,
    validate: (text: string) => ['', CLEAR].includes(text.trim()) || (mistakeIn(wizard, name, text.trim()) ?? true),
    transformer: (text: string) => (['base', 'certificates', 'no_proxy'].includes(name) ? text : maskLogin(text)),
  });
  const value = typed.trim();
  if (value === '') return;
  const changes =
    value === CLEAR
      ? { [name]: undefined }
      : name === 'certificates'
        ? changesFrom(wizard, { certificate: [value] })
        : { [name]: value };
  await saveSettings(wizard.host, changes);
}
