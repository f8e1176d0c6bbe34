import { readFileSync } from 'node:fs';
import path from 'node:path';
import { parse } from 'smol-toml';
import { describe, expect, test } from 'vitest';
import * as z from 'zod';
import { toolkitRoot } from '../../src/host/folders.ts';
import { configSchema } from '../../src/project/schema.ts';

const read = (file: string) => readFileSync(path.join(toolkitRoot, file), 'utf8');

describe('contracts.schema.json', () => {
  const shipped = JSON.parse(read('contracts.schema.json'));
  const validator = z.fromJSONSchema(shipped);

  test('is current; if not, run "npm run build"', () => {
    expect(shipped).toEqual(configSchema.toJSONSchema({ io: 'input', target: 'draft-07' }));
  });

  test.each(['examples/notes', 'profiles/langbot', '.devcontainer'])('accepts %s', (project) => {
    expect(validator.safeParse(parse(read(`${project}/contracts.toml`))).error).toBeUndefined();
  });

  test.each([
    '[suites.a]\nservice = ["db"]',
    '[python]\nversion = 3.10',
    '[sources.cli]\nrepository = "a/b"\nrevision = "main"',
  ])('refuses %j', (toml) => {
    expect(validator.safeParse(parse(toml)).success).toBe(false);
  });
});

test('package-lock.json names no registry, so each user installs from their own', () => {
  expect(read('package-lock.json')).not.toContain('"resolved"');
});
