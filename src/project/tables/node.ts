import path from 'node:path';
import * as z from 'zod';
import * as field from '../fields.ts';

export const nodeTable = field.table({
  version: field
    .version(/^\d+(\.\d+){0,2}$/, '24')
    .optional()
    .describe('A major version, or a more exact one.'),
  directory: field.relativePath.optional().describe("Where package.json is. Default: the suite's directory."),
  install: z.boolean().optional().describe('False gives Node alone, and installs nothing.'),
});

export type NodeConfig = z.output<typeof nodeTable>;

export interface NodePlan {
  version: string;
  /** Where the install runs, from the project. */
  directory: string;
  install: boolean;
}

export function planNode(
  config: { node: NodeConfig },
  suite: { node: NodeConfig | false; directory: string },
): NodePlan | undefined {
  if (suite.node === false) return undefined;
  const { version, directory = suite.directory, install = true } = { ...config.node, ...suite.node };
  return version ? { version, directory: path.posix.normalize(directory), install } : undefined;
}
