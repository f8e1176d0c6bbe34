import type { SuitePlan } from '../project/plan.ts';
import { nodeToolchain } from './node/node.ts';
import { pythonToolchain } from './python/python.ts';
import type { Toolchain } from './toolchain.ts';

/** In the order in which they are added and installed. */
export function toolchainsOf({ python, node }: SuitePlan): Toolchain[] {
  return [python && pythonToolchain(python), node && nodeToolchain(node)].filter(
    (toolchain) => toolchain !== undefined,
  );
}
