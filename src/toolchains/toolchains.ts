import type { SuitePlan } from '../project/plan.ts';
import { pythonToolchain } from './python/python.ts';
import type { Toolchain } from './toolchain.ts';

/** In the order in which they are added and installed. */
export function toolchainsOf({ python }: SuitePlan): Toolchain[] {
  return [python && pythonToolchain(python)].filter((toolchain) => toolchain !== undefined);
}
