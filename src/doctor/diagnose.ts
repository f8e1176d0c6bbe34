import { Interrupted } from '../errors.ts';
import { gitVersion } from '../git/version.ts';
import type { Host } from '../host/host.ts';
import { createRedactor } from '../host/secrets.ts';
import { loadSettings, type Settings } from '../host/settings.ts';
import { checkCertificates, checkProject, checkSettings } from './configuration.ts';
import { checkEngine } from './engine.ts';
import { type Finding, problemFrom } from './finding.ts';
import { judgeVersion } from './programs.ts';

export interface DiagnoseOptions {
  host: Host;
  cwd: string;
  /** `--project`. */
  project?: string | undefined;
  signal: AbortSignal;
}

/** Builds, pulls and saves nothing. A check that fails does not keep the others from running. */
export async function diagnose({ host, cwd, project: named, signal }: DiagnoseOptions): Promise<Finding[]> {
  const { settings, finding: ofSettings } = readSettings(host);
  const trust = settings && checkCertificates(host, settings);
  const project = await checkProject({ named, cwd, chosen: settings?.project });
  const [git, ofEngine] = await Promise.all([
    gitVersion({ signal, host }).catch(() => undefined),
    checkEngine({ host, settings, signal, certificates: trust?.certificates ?? [], needs: project.needs }),
  ]);
  if (signal.aborted) throw new Interrupted();
  const redact = settings ? createRedactor(settings) : String;
  return [
    judgeVersion('node', process.versions.node, host.platform),
    judgeVersion('git', git, host.platform),
    ofSettings,
    ...(trust ? [trust.finding] : []),
    project.finding,
    ...ofEngine,
  ].map((finding) => ({ ...finding, message: redact(finding.message) }));
}

function readSettings(host: Host): { settings?: Settings; finding: Finding } {
  try {
    const settings = loadSettings(host);
    return { settings, finding: checkSettings(host, settings) };
  } catch (error) {
    const finding = problemFrom('settings', error, 'Correct it, or remove it and run: contract setup');
    // A syntax error goes on to quote the file's lines, which may hold a password.
    return { finding: { ...finding, message: finding.message.split('\n\n')[0] as string } };
  }
}
