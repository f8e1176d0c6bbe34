import { cpSync, readFileSync } from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { EXAMPLE_PROJECT } from '../../src/project/discover.ts';
import { runIn } from '../support/cli.ts';
import { createRepository } from '../support/repository.ts';

const RELEASED = path.join(import.meta.dirname, '..', 'released');

/** The same keys, with any value of the same type. A list stands for its first item. */
function shapeOf(value: unknown): unknown {
  if (Array.isArray(value)) return expect.arrayContaining(value.slice(0, 1).map(shapeOf));
  if (typeof value !== 'object' || value === null) return expect.any(Object(value).constructor);
  return expect.objectContaining(Object.fromEntries(Object.entries(value).map(([key, item]) => [key, shapeOf(item)])));
}

test('the configuration and lock of release 0.1.0 pass, with every key of its receipt', async () => {
  const project = createRepository();
  cpSync(EXAMPLE_PROJECT, project.root, { recursive: true, filter: (file) => path.basename(file) !== '.contract' });
  cpSync(path.join(RELEASED, 'example'), project.root, { recursive: true });
  project.commit();
  const { receipt, log } = await runIn(project.root, ['postgres']);

  expect(receipt.verdict, log).toBe('passed');
  expect(receipt).toEqual(shapeOf(JSON.parse(readFileSync(path.join(RELEASED, 'receipt.json'), 'utf8'))));
});
