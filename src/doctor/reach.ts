import { SYSTEM_PYTHON } from '../host/container-paths.ts';
import type { Settings } from '../host/settings.ts';
import { hostAdvice } from './advice.ts';
import type { Finding } from './finding.ts';
import type { Needs, Probe } from './probe.ts';
import { showAddress } from './settings.ts';

interface Index {
  setting: 'apt' | 'conda' | 'pypi' | 'npm' | 'go';
  variable: string;
  /** Prints the address that the tool uses when it is given none. */
  askDefault: string;
  /** What every such index has. */
  file: string;
  /** Debian's security updates, which not every mirror has. */
  besideMirror?: string;
  /** Only curl can stop after the first bytes. */
  isLarge?: boolean;
}

export interface ReachContext {
  settings: Settings;
  platform: NodeJS.Platform;
  needs: Needs;
}

const INDEXES: Index[] = [
  {
    setting: 'apt',
    variable: 'APT_MIRROR',
    file: '/dists/trixie/InRelease',
    besideMirror: '-security/dists/trixie-security/InRelease',
    askDefault: "apt-get indextargets --no-release-info --format '$(REPO_URI)' 'Release: trixie' | head -n 1",
  },
  {
    setting: 'conda',
    variable: 'CONDA_MIRROR',
    file: '/noarch/repodata.json',
    isLarge: true,
    askDefault: `PYTHONPATH=/opt/tools ${SYSTEM_PYTHON} -c 'import rattler; print(rattler.Channel("conda-forge").base_url)'`,
  },
  {
    setting: 'pypi',
    variable: 'PIP_INDEX_URL',
    file: '/pip/',
    askDefault: `PYTHONPATH=$(echo /usr/share/python-wheels/pip-*.whl) ${SYSTEM_PYTHON} -c 'from pip._internal.models.index import PyPI; print(PyPI.simple_url)'`,
  },
  { setting: 'npm', variable: 'npm_config_registry', file: '/semver', askDefault: 'npm config get registry' },
  { setting: 'go', variable: 'GOPROXY', file: '/golang.org/x/mod/@v/list', askDefault: '/opt/go/bin/go env GOPROXY' },
];

const SECONDS = 15;
// Status 63 says that the server has the file, and that it is larger than the one byte we would take.
const CURL = `curl --silent --show-error --fail --location --globoff --max-time ${SECONDS} --max-filesize 1 --output /dev/null --url "$URL" || [ $? = 63 ]`;
const APT_HELPER = `timeout ${SECONDS} /usr/lib/apt/apt-helper -qq -o Acquire::Retries=0 -o Acquire::https::CaInfo="$SSL_CERT_FILE" download-file "$URL" "$(mktemp -u)"`;

/** Whether a container reaches each place that provisioning downloads from. */
export async function checkReach(probe: Probe, context: ReachContext): Promise<Finding[]> {
  const { succeeded: hasCurl } = await probe.run('command -v curl');
  const indexes = INDEXES.filter(({ setting }) => setting !== 'npm' || context.needs.npm || context.settings.npm);
  return Promise.all(indexes.map((index) => checkIndex(probe, index, hasCurl, context)));
}

async function checkIndex(probe: Probe, index: Index, hasCurl: boolean, context: ReachContext): Promise<Finding> {
  const check = index.setting;
  const mirror = context.settings[check];
  const address = firstUrlIn(probe.env[index.variable] ?? (await askDefault(probe, index)));
  if (mirror && !address) return { check, status: 'unchecked', message: `${showAddress(mirror)} names no server` };
  if (!address || (index.isLarge && !hasCurl))
    return { check, status: 'unchecked', message: 'the image that was used has no tool to check it with' };

  const shown = showAddress(firstUrlIn(mirror ?? '') ?? address);
  for (const file of [index.file, ...(mirror && index.besideMirror ? [index.besideMirror] : [])]) {
    const { succeeded, output } = await probe.run(hasCurl ? CURL : APT_HELPER, { URL: address + file });
    if (succeeded) continue;
    if (file === index.besideMirror) {
      const fix = 'To get them, choose a mirror that has them: contract setup --apt URL';
      return { check, status: 'warning', message: `images get no security updates: there is no ${shown}${file}`, fix };
    }
    // A URL in it would be the container's form of the address, with the login.
    const reason = output.split('\n')[0]?.replace(/^curl: \(\d+\) |\w+:\/\/\S+\s*/g, '') || 'no answer';
    return {
      check,
      status: (check === 'go' || check === 'npm') && !context.needs[check] ? 'warning' : 'problem',
      message: `a container cannot get ${shown}${file}\n${reason}`,
      fix: fixFor(output, check, context),
    };
  }
  return { check, status: 'ok', message: `a container reaches ${shown}` };
}

async function askDefault(probe: Probe, index: Index): Promise<string> {
  const { succeeded, output } = await probe.run(index.askDefault);
  return succeeded ? output : '';
}

/** GOPROXY is a list. */
function firstUrlIn(text: string): string | undefined {
  return /^https?:\/\/[^\s,|]+/i.exec(text)?.[0].replace(/\/+$/, '');
}

export function fixFor(output: string, setting: Index['setting'], { settings, platform }: ReachContext): string {
  if (/certificate/i.test(output)) return hostAdvice(platform).certificate;
  if (/\b407\b/.test(output)) return 'The proxy wants a login: contract setup --proxy http://USER:PASSWORD@HOST:PORT';
  if (settings.proxy && /proxy|tunnel/i.test(output))
    return 'Check the proxy, or change it: contract setup --proxy URL';
  if (settings[setting]) return `Check the address and its login, or change it: contract setup --${setting} URL`;
  return `Name a mirror or a proxy: contract setup --${setting} URL, or contract setup --proxy URL`;
}
