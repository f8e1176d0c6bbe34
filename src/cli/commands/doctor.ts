import { diagnose } from '../../doctor/diagnose.ts';
import type { Finding } from '../../doctor/finding.ts';
import { currentHost } from '../../host/host.ts';
import { alignColumns, printable } from '../../report/summary.ts';
import { type Invocation, print, refuseFlags } from '../invocation.ts';
import { startSpinner } from '../spinner.ts';

const SYMBOLS: Record<Finding['status'], string> = { ok: '✓', warning: '!', problem: '✗', unchecked: '-' };

export async function doctor(invocation: Invocation): Promise<number> {
  refuseFlags(invocation, 'doctor', ['setup', 'ref', 'python', 'platform', 'collectOnly', 'shellOnFailure']);
  const { flags, signal, out } = invocation;
  const spinner = out.isTTY ? startSpinner('Checking', out) : undefined;
  const options = { host: currentHost(), cwd: process.cwd(), project: flags.project, signal };
  const findings = await diagnose(options).finally(spinner?.stop);
  const problems = findings.filter(({ status }) => status === 'problem').map(({ check }) => check);
  const exitCode = problems.length > 0 ? 3 : 0;
  const result = exitCode
    ? `✗ A run would be stopped by: ${problems.join(', ')}`
    : '✓ Found nothing that would stop a run';
  const text = [...alignColumns(findings.flatMap(rowsOf)), '', result, ''].join('\n');
  print(invocation, { format: 1, exitCode, findings }, printable(text));
  return exitCode;
}

function rowsOf({ check, status, message, fix }: Finding): string[][] {
  const lines = [...`${status === 'unchecked' ? 'not checked: ' : ''}${message}`.split('\n'), ...(fix ? [fix] : [])];
  return lines.map((line, index) => [index === 0 ? `${SYMBOLS[status]} ${check}` : '', line]);
}
