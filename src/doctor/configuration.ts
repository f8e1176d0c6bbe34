import { hasCode } from '../errors.ts';
import { extraCertificates } from '../host/certificates.ts';
import type { Host } from '../host/host.ts';
import { type Settings, settingsFile } from '../host/settings.ts';
import { findProject, type Whereabouts } from '../project/discover.ts';
import { planSuites } from '../project/plan.ts';
import { loadProject } from '../project/project.ts';
import { type Finding, problemFrom } from './finding.ts';
import type { Needs } from './probe.ts';
import { describeSettings } from './settings.ts';

export function checkSettings(host: Host, { base }: Settings): Finding {
  const check = 'settings';
  if (base === 'bootstrap' && host.platform !== 'linux') {
    const fix = 'Unset CONTRACT_BASE, and name a mirror: contract setup --clear base --registry HOST';
    return { check, status: 'problem', message: 'the base is "bootstrap", which only Linux can make', fix };
  }
  const lines = [...describeSettings(host)].map(([name, value]) => `${name} = ${value}`);
  return { check, status: 'ok', message: lines.join('\n') || `no mirror or proxy in ${settingsFile(host)}` };
}

export function checkCertificates(host: Host, settings: Settings): { finding: Finding; certificates: string[] } {
  const check = 'certificates';
  try {
    const certificates = extraCertificates(host, settings);
    const message = `Node's own authorities, and ${certificates.length || 'no'} more from this machine`;
    return { finding: { check, status: 'ok', message }, certificates };
  } catch (error) {
    const fix = 'Restore the file, or run: contract setup --clear certificates';
    return { finding: problemFrom(check, error, fix), certificates: [] };
  }
}

export async function checkProject(whereabouts: Whereabouts): Promise<{ finding: Finding; needs: Needs }> {
  const check = 'project';
  try {
    const { name, directory, config, missingSuites } = await loadProject(findProject(whereabouts));
    const plans = Object.keys(config.suites).length > 0 ? planSuites(config, ['all']) : [];
    const needs = {
      go: plans.some(({ builds }) => Object.keys(builds).length > 0),
      npm: plans.some(({ node }) => node),
    };
    const message = `${name} (${directory}): ${Object.keys(config.suites).join(', ')}`;
    if (missingSuites.length === 0) return { finding: { check, status: 'ok', message }, needs };
    const lacking = `${message}\nThe built-in profile lacks ${missingSuites.join(', ')}`;
    const fix = 'Update contractbox, or describe the suites yourself: contract init';
    return { finding: { check, status: 'warning', message: lacking, fix }, needs };
  } catch (error) {
    const finding = problemFrom(check, error, 'Correct that file, then run again.');
    // A machine can be examined from any folder.
    const isElsewhere = hasCode(error, 'no-project') && whereabouts.named === undefined;
    return { finding: isElsewhere ? { ...finding, status: 'warning' } : finding, needs: { go: false, npm: false } };
  }
}
