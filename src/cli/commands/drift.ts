import { devcontainerDrift } from '../../devcontainer/drift.ts';
import { formatProblem } from '../../report/summary.ts';
import { driftOf } from '../../run/drift.ts';
import { inSession } from '../../session/session.ts';
import { type Invocation, present, print } from '../invocation.ts';

export function drift(invocation: Invocation): Promise<number> {
  return inSession(present(invocation).options, async (session) => {
    const findings = [...(await driftOf(session)), ...(await devcontainerDrift(session))];
    const suites = Object.entries(session.project.config.suites);
    const compared = suites.flatMap(([name, { job }]) => (job ? [name] : []));
    const notCompared = suites.flatMap(([name, { job }]) => (job ? [] : [name]));
    const lines = [
      ...findings.map((finding) => `${formatProblem(finding)}\n`),
      ...(notCompared.length > 0 ? [`Not compared, since they name no "job": ${notCompared.join(', ')}`] : []),
      ...(findings.length === 0 && compared.length > 0 ? [`✓ Same as CI: ${compared.join(', ')}`] : []),
    ];
    print(invocation, { findings, compared, notCompared }, `${lines.join('\n')}\n`);
    return findings.length > 0 ? 1 : 0;
  });
}
