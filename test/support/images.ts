import { nameImage } from '../../src/engine/images.ts';
import { runIn } from './cli.ts';
import { withEngine } from './containers.ts';
import { createProject } from './project.ts';

/** An image with `python` that stands for a published one, without a registry. Call it before `createProject`. */
export async function pythonServiceImage(): Promise<string> {
  const { suite } = await runIn(createProject().root, ['unit', '--collect-only']);
  const name = `contract-tests/python:worker-${process.env.VITEST_POOL_ID}`;
  await withEngine((engine) => nameImage(engine, suite.images?.tests as string, name));
  return name;
}
