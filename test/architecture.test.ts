import { readdirSync, readFileSync } from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { toolkitRoot } from '../src/host/folders.ts';

/** What each folder of src may import, besides itself, `errors` and `host`. docs/architecture.md draws the same. */
const ALLOWED: Record<string, string[]> = {
  errors: [],
  host: [],
  policy: [],
  project: [],
  engine: [],
  git: ['project'],
  workflows: ['project', 'policy', 'git'],
  report: ['policy'],
  provision: ['project', 'git', 'engine'],
  run: ['project', 'git', 'engine', 'provision', 'policy', 'report', 'workflows'],
  doctor: ['project', 'git', 'engine', 'provision', 'report', 'run'],
  devcontainer: ['project', 'git', 'engine', 'provision', 'run'],
  index: ['policy', 'report', 'run'],
  cli: ['project', 'git', 'engine', 'provision', 'policy', 'report', 'workflows', 'run', 'doctor', 'devcontainer'],
};

const source = path.join(toolkitRoot, 'src');
const partOf = (file: string) => file.split('/')[0]?.replace(/\.ts$/, '') as string;

const imports = readdirSync(source, { recursive: true, encoding: 'utf8' })
  .filter((file) => file.endsWith('.ts'))
  .flatMap((name) => {
    const file = name.replaceAll(path.sep, '/');
    const found = readFileSync(path.join(source, name), 'utf8').matchAll(/(?:from |import\()'([\w.@][^' ]*)'/g);
    return [...found].map(([, target = '']) => ({ file, target }));
  });

test('imports follow the direction of the architecture', () => {
  const wrong = imports.filter(({ file, target }) => {
    const [from, to] = [partOf(file), partOf(path.posix.join(path.posix.dirname(file), target))];
    return target.endsWith('.ts') && ![from, 'errors', 'host', ...(ALLOWED[from] ?? [])].includes(to);
  });
  expect(wrong).toEqual([]);
  expect(new Set(imports.map(({ file }) => partOf(file)))).toEqual(
    new Set(Object.keys(ALLOWED).filter((part) => part !== 'errors')),
  );
});

test("only the engine talks to the engine's libraries", () => {
  const users = imports.filter(({ target }) => /^(dockerode|testcontainers)/.test(target));
  expect(new Set(users.map(({ file }) => partOf(file)))).toEqual(new Set(['engine']));
});

test('the policy does no I/O', () => {
  expect(
    imports.filter(({ file, target }) => partOf(file) === 'policy' && /^(node:(?!path)|execa)/.test(target)),
  ).toEqual([]);
});
