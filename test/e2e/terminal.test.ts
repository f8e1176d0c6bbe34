import { readFileSync } from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { contract, printed } from '../support/cli.ts';
import { configOf, createProject, PASSING_TEST } from '../support/project.ts';
import { contractOnTerminal, KEYS, type TestTerminal, warmHome } from '../support/terminal.ts';

const PROMPT = /workspace\$ /;
const FAILING_TEST = 'def test_answer():\n    answer = 41\n    assert answer == 42\n';
const [HIDE_CURSOR, SHOW_CURSOR] = ['\x1b[?25l', '\x1b[?25h'];

function enter(terminal: TestTerminal, line: string): Promise<void> {
  return terminal.answer(PROMPT, line + KEYS.enter);
}

test('the picker runs the suite that was chosen, or several under a live line', async () => {
  const cwd = createProject({ 'contracts.toml': configOf('[suites.other]\nmarker = false') }).root;
  const one = contractOnTerminal([], { cwd, env: warmHome() });
  await one.answer(/other +(warm|cold) +Python 3.12/, KEYS.down + KEYS.enter);
  await one.waitFor('✓ other passed in');
  expect(await one.exitCode).toBe(0);

  const several = contractOnTerminal([], { cwd, env: warmHome() });
  await several.answer('Several…', KEYS.down.repeat(2) + KEYS.enter);
  await several.answer('Which ones?', `a${KEYS.enter}`);
  await several.waitFor(/[⠀-⣿] (unit|other)/);
  await several.waitFor('✓ 2 suites passed in');
  expect(await several.exitCode).toBe(0);
});

test('progress shows the latest line of an install, and Ctrl-C gives the cursor back', async () => {
  const python = '[python]\nversion = "3.12"\ninstall = ["echo step $((6 * 7)); sleep 60"]\n';
  const cwd = createProject({ 'contracts.toml': configOf('', python) }).root;
  const terminal = contractOnTerminal(['unit'], { cwd, env: warmHome() });
  await terminal.answer('› step 42', KEYS.interrupt);

  await terminal.waitFor('interrupted');
  expect(await terminal.exitCode).toBe(130);
  expect(terminal.raw().lastIndexOf(SHOW_CURSOR)).toBeGreaterThan(terminal.raw().lastIndexOf(HIDE_CURSOR));
});

test('consent to the engine is asked until it is given, and is kept outside the project', async () => {
  const project = createProject({ 'contracts.toml': configOf('docker = true') });
  const options = { cwd: project.root, env: warmHome() };
  const refused = contractOnTerminal(['unit'], options);
  await refused.answer('(y/N)', KEYS.enter);
  expect(await refused.exitCode).toBe(2);

  const given = contractOnTerminal(['unit'], options);
  await given.answer('(y/N)', `y${KEYS.enter}`);
  expect(await given.exitCode).toBe(0);
  expect((await contract(['unit'], options)).exitCode).toBe(0);
  expect((await contract(['unit'], { ...options, env: warmHome() })).exitCode).toBe(2);
  expect(project.git('status', '--porcelain')).toBe('');
});

test('a shell follows the size of the terminal, takes Ctrl-C and --pdb, and ends with its own status', async () => {
  const cwd = createProject({ 'test_unit.py': FAILING_TEST }).root;
  const terminal = contractOnTerminal(['shell', 'unit'], { cwd, env: warmHome() });
  await enter(terminal, 'stty size');
  await terminal.waitFor('40 120');
  await enter(terminal, 'until [ "$(stty size)" = "30 100" ]; do sleep 0.05; done; echo $((6 * 7)) resized');
  terminal.resize(100, 30);
  await terminal.waitFor('42 resized');

  await enter(terminal, `python -c 'import time; print(6 * 7, "asleep"); time.sleep(60)'`);
  await terminal.answer('42 asleep', KEYS.interrupt);
  await terminal.waitFor('KeyboardInterrupt');

  await enter(terminal, 'pytest --pdb');
  await terminal.answer('(Pdb)', `p answer * 1000${KEYS.enter}`);
  await terminal.answer('41000', `quit${KEYS.enter}`);
  await enter(terminal, 'exit 7');
  expect(await terminal.exitCode).toBe(7);
});

test('a command knows the size of the terminal from its start', async () => {
  const terminal = contractOnTerminal(['shell', 'unit', 'stty', 'size'], {
    cwd: createProject().root,
    env: warmHome(),
  });
  expect(await terminal.exitCode).toBe(0);
  expect(terminal.text()).toMatch(/^40 120$/m);
});

test('edits go in, even an undone one, and what the shell made comes out', async () => {
  const project = createProject();
  const terminal = contractOnTerminal(['shell', 'unit'], { cwd: project.root, env: warmHome() });
  await enter(terminal, 'echo made | tee stays.txt >"$CONTRACT_OUT/report.txt"');
  await enter(terminal, 'until grep -q edited test_unit.py; do sleep 0.05; done; echo $((6 * 7)) in');
  project.write({ 'test_unit.py': `${PASSING_TEST}# edited\n` });
  await terminal.waitFor('42 in');
  await enter(
    terminal,
    'until [ "$(grep -c . test_unit.py)" = 2 ]; do sleep 0.05; done; echo $(cat stays.txt) $((6 * 7))',
  );
  project.write({ 'test_unit.py': PASSING_TEST });
  await terminal.waitFor('made 42');
  await enter(terminal, 'exit');
  await terminal.waitFor(/changed 1 file:\s+new +stays.txt/);
  await terminal.answer('(y/N)', `y${KEYS.enter}`);

  expect(await terminal.exitCode).toBe(0);
  const [, folder = ''] = /are now in (.+)/.exec(terminal.text()) ?? [];
  expect(readFileSync(path.join(folder, 'report.txt'), 'utf8')).toBe('made\n');
  expect(project.git('status', '--porcelain')).toBe('?? stays.txt');
});

test('without a terminal, input is piped in and the two outputs stay apart and unchanged', async () => {
  const options = { cwd: createProject().root, env: warmHome(), input: 'one\r\ntwö\n' };
  const result = await contract(['shell', 'unit', 'sh', '-c', 'cat; printf end; echo aside >&2; exit 5'], options);
  expect(result).toMatchObject({ exitCode: 5, stdout: 'one\r\ntwö\nend', stderr: expect.stringMatching(/aside$/) });
});

test('a reader that leaves early ends the command, as in a pipeline', async () => {
  const running = contract(['shell', 'unit', 'sh', '-c', 'while echo more; do sleep 0.05; done'], {
    cwd: createProject().root,
    env: warmHome(),
  });
  await printed(running, /^more$/m);
  running.stdout.destroy();
  expect((await running).exitCode).toBe(141);
});

test('--shell-on-failure opens on the database as the tests left it, and the verdict stays red', async () => {
  const suite = 'services = ["db"]\nenv = { DB = "postgresql://postgres@localhost" }\n[services.db]\npostgres = "16"';
  const sql = "create table crumbs as select 'left' || 'over' as what";
  const test = `import os, subprocess\n\ndef test_writes():\n    subprocess.run(["psql", os.environ["DB"], "-c", "${sql}"], check=True)\n    assert False\n`;
  const cwd = createProject({ 'contracts.toml': configOf(suite), 'test_unit.py': test }).root;
  const terminal = contractOnTerminal(['unit', '--shell-on-failure'], { cwd, env: warmHome() });
  await terminal.waitFor('as unit left them');
  await enter(terminal, 'psql -Atc "select what from crumbs"');
  await terminal.waitFor('leftover');
  await enter(terminal, 'exit 0');

  await terminal.waitFor('✗ unit failed in');
  expect(await terminal.exitCode).toBe(1);
});
