import manifest from '../../package.json' with { type: 'json' };
import { OLDEST_GIT } from '../git/version.ts';
import { hostAdvice } from './advice.ts';
import type { Finding } from './finding.ts';

const OLDEST = { node: manifest.engines.node.replace('>=', ''), git: OLDEST_GIT };

/** `version` is undefined for a program that does not run. */
export function judgeVersion(check: 'node' | 'git', version: string | undefined, platform: NodeJS.Platform): Finding {
  const fix = hostAdvice(platform)[check];
  if (!version) return { check, status: 'problem', message: 'not installed, or not on PATH', fix };
  if (version.localeCompare(OLDEST[check], 'en', { numeric: true }) >= 0)
    return { check, status: 'ok', message: version };
  return { check, status: 'problem', message: `${version} is too old: ${OLDEST[check]} or newer is needed`, fix };
}
