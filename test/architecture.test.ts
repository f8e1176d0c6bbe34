import { readdirSync, readFileSync } from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { toolkitRoot } from '../src/host/folders.ts';

/** From the bottom up. A folder of src may import only those before it. docs/architecture.md lists the same. */
const ORDER = [
  ...['errors', 'host', 'policy', 'project', 'engine', 'git', 'snapshots', 'sources', 'report'],
  ...['session', 'artifacts', 'cache', 'images', 'toolchains', 'services', 'steps', 'runners', 'environment'],
  ...['workflows', 'run', 'jobs', 'check', 'interactive', 'doctor', 'devcontainer', 'index', 'cli'],
];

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
    return target.endsWith('.ts') && !ORDER.slice(0, ORDER.indexOf(from) + 1).includes(to);
  });
  expect(wrong).toEqual([]);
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
