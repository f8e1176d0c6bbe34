import { pinSource } from '../../run/pin.ts';
import { type Invocation, present, print, refuseFlags } from '../invocation.ts';
import { showVerdict } from '../verdict.ts';

export async function pin(invocation: Invocation, source: string, ref: string): Promise<number> {
  refuseFlags(invocation, 'pin', ['ref', 'collectOnly', 'python', 'shellOnFailure']);
  const { options, progress } = present(invocation);
  const { receipt, ...result } = await pinSource(source, ref, options).finally(progress.settle);
  showVerdict(invocation, receipt);
  const outcome = result.written
    ? `Pinned ${source} to ${result.to} in ${result.file}`
    : `${source} stays at ${result.from}. No file was changed.`;
  print(invocation, { ...receipt, pin: result }, `${outcome}\n`);
  return receipt.exitCode;
}
