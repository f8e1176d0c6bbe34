import path from 'node:path';
import type { Session } from '../session/session.ts';
import type { ProjectSnapshot } from '../snapshots/types.ts';
import type { DriftFinding } from '../workflows/drift.ts';
import type { ProjectFiles } from '../workflows/files.ts';

const MAX_FILE_BYTES = 64 * 2 ** 20;

/** Where the project's suites, or some of them, disagree with its workflows. */
export async function driftOf({ project, snapshot }: Session, suites?: string[]): Promise<DriftFinding[]> {
  const { findDrift } = await import('../workflows/drift.ts');
  const { config, configFile, configText } = project;
  const shownFile = project.profile === 'own' ? path.basename(configFile) : configFile;
  return findDrift(config, filesOf(await snapshot), { configFile: shownFile, configText, suites });
}

export function filesOf(snapshot: ProjectSnapshot): ProjectFiles {
  return {
    subfolder: snapshot.subfolder,
    read: (file) => snapshot.read(file, MAX_FILE_BYTES),
    list: async (folder) => {
      const files = [...(await snapshot.entries()).keys()];
      return files
        .filter((file) => path.posix.dirname(file) === (folder || '.'))
        .map((file) => path.posix.basename(file));
    },
  };
}
