import { readFile } from 'node:fs/promises';
import path from 'node:path';
import { UsageError } from '../errors.ts';
import { writeAtomically } from '../host/atomic-write.ts';
import { suggestName } from '../host/nearest.ts';
import { requireInRepository } from '../project/files.ts';
import { repositoryPath } from '../project/paths.ts';
import { planSuites } from '../project/plan.ts';
import type { Receipt } from '../report/receipt.ts';
import { inSession } from '../session/session.ts';
import { proposePin } from '../sources/pin.ts';
import type { SuiteOptions } from './suite.ts';
import { runSuites } from './suites.ts';

export interface PinResult {
  from: string;
  to: string;
  /** The file that holds the pin. */
  file: string;
  /** False unless every suite that uses the source passed. */
  written: boolean;
  receipt: Receipt;
}

/** Moves a source's pin, only after its suites have passed on the new one. */
export function pinSource(name: string, ref: string, options: Omit<SuiteOptions, 'suites'>): Promise<PinResult> {
  return inSession(options, async (session) => {
    const { config, configFile, profile, directory } = session.project;
    const source = Object.hasOwn(config.sources, name) ? config.sources[name] : undefined;
    if (!source)
      throw new UsageError('usage', `there is no source "${name}"`, {
        fix: suggestName(name, Object.keys(config.sources)),
      });
    const users = planSuites(config, ['all']).filter((plan) =>
      Object.hasOwn({ ...plan.sources, ...plan.buildSources }, name),
    );
    if (users.length === 0)
      throw new UsageError('usage', `no suite uses the source "${name}", so nothing could prove a new pin`);

    const project = await session.snapshot;
    const ownConfig = profile === 'own' ? repositoryPath(project.subfolder, path.basename(configFile)) : undefined;
    const proposal = await proposePin({ name, ref, source, project, configFile: ownConfig }, session);
    const file = requireInRepository(directory, path.join(project.root, proposal.file));
    const before = await readFile(file);
    const receipt = await runSuites(
      { ...options, suites: users.map((plan) => plan.name), command: ['pin', name, ref] },
      { [proposal.file]: proposal.content },
    );
    const written = receipt.verdict === 'passed';
    session.signal.throwIfAborted();
    if (written) await replaceFile(file, before, proposal.content);
    return { from: proposal.from, to: proposal.to, file, written, receipt };
  });
}

async function replaceFile(file: string, before: Buffer, after: Buffer): Promise<void> {
  if (!before.equals(await readFile(file))) {
    throw new UsageError('usage', `${file} was edited while the suites ran, so the pin was not written`, {
      fix: 'Run again.',
    });
  }
  writeAtomically(file, after);
}
