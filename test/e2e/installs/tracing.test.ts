import { chmodSync } from 'node:fs';
import { expect, test } from 'vitest';
import { lockOf } from '../../../scripts/differential/index.mjs';
import { commandConfig, projectOf, see } from './support.ts';

const SCRIPT = 'install = ["sh -e install.sh"]';

test('a script runs again for a file that it only tested for, and not for others', async () => {
  const project = projectOf(commandConfig('echo $(ls ~/made)', SCRIPT), {
    // The server that it leaves running must keep nobody waiting.
    'install.sh': `mkdir ~/made; sleep 600 >/dev/null 2>&1 &
[ ! -x tool ] || touch ~/made/executable
cd deps; [ ! -f dev.txt ] || uv pip install --no-index -r dev.txt`,
    tool: '#',
    'deps/README': '',
    'app.py': '1',
  });
  expect((await see(project)).suite.verdict).toBe('passed');
  expect((await see(project.write({ 'app.py': '2', 'new.py': '', 'deps/other.txt': '' }))).installs).toEqual([]);
  chmodSync(project.path('tool'), 0o755);
  project.git('update-index', '--chmod=+x', 'tool');
  expect((await see(project)).said).toBe('executable');
  expect((await see(project.write({ 'deps/dev.txt': 'not-there' }))).said).toMatch(/^error: .*not-there/s);
});

test('what an install rewrote, linked, moved or deleted is tested as the install left it', async () => {
  const project = projectOf(commandConfig('echo $(cat settings ~/linked ~/assets/*) $(ls removed*)', SCRIPT), {
    'install.sh': 'echo generated >new; mv new settings; ln linked ~/linked; mv assets ~/assets; rm removed',
    settings: 'committed\n',
    linked: 'link1\n',
    'assets/a': 'asset1\n',
    removed: '1',
    'removed-not': '',
  });
  const after = async (edits = {}) => (await see(project.write(edits))).said;
  expect(await after()).toBe('generated link1 asset1 removed-not');
  expect(await after({ settings: 'edited\n' })).toBe('generated link1 asset1 removed-not');
  expect(await after({ linked: 'link2\n' })).toBe('generated link2 asset1 removed-not');
  expect(await after({ 'assets/a': 'asset2\n' })).toBe('generated link2 asset2 removed-not');
  expect(await after({ removed: '2' })).toBe('generated link2 asset2 removed-not');
});

test('installs stack, and two contents of one length never share a time', async () => {
  const manifest = { name: 'web', scripts: { postinstall: 'cat settings page > built' } };
  const command = 'echo $(cat built settings page) $(stat -c %Y page)';
  const project = projectOf(commandConfig(command, SCRIPT, '[node]\nversion = "24"'), {
    'install.sh': 'sed -i s/raw/cooked/ settings',
    'package.json': JSON.stringify(manifest),
    'package-lock.json': JSON.stringify({ lockfileVersion: 3, packages: { '': { name: 'web' } } }),
    settings: 'raw1\n',
    page: 'page1\n',
  });
  const first = await see(project);
  expect(first.said).toMatch(/^cooked1 page1 cooked1 page1 \d+$/);
  const second = await see(project.write({ page: 'page2\n' }));
  expect(second.installs).toEqual(['install package.json']);
  expect(second.said).toMatch(/^cooked1 page2 cooked1 page2 \d+$/);
  expect(second.said.split(' ').at(-1)).not.toBe(first.said.split(' ').at(-1));
  expect((await see(project.write({ settings: 'raw2\n' }))).said).toMatch(/^cooked2 page2 cooked2 page2 /);
});

test("uv_build's package, once renamed, no longer installs", async () => {
  const project = projectOf(commandConfig('python -c "import app; print(app.VALUE)"'), {
    'pyproject.toml': `[project]\nname = "app"\nversion = "1.0"\nrequires-python = ">=3.12"
[build-system]\nrequires = ["uv_build"]\nbuild-backend = "uv_build"\n`,
    'uv.lock': lockOf([], 'version = "1.0"\nsource = { editable = "." }'),
    'src/app/__init__.py': 'VALUE = 1\n',
  });
  expect((await see(project)).said).toBe('1');
  expect(await see(project.write({ 'src/app/__init__.py': 'VALUE = 2\n' }))).toMatchObject({ said: '2', installs: [] });
  project.git('mv', 'src/app', 'src/shop');
  expect((await see(project)).said).toMatch(/^error: .*src\/app\/__init__\.py/s);
});

test('a script that asks Git runs again for a first edit, and for any edit if it asks for more', async () => {
  const project = projectOf(commandConfig('cat ~/said', SCRIPT), {
    'install.sh': 'git describe --always --dirty --abbrev=40 >~/said',
    'app.py': '1\n',
  });
  const head = project.git('rev-parse', 'HEAD');
  expect((await see(project)).said).toBe(head);
  expect((await see(project.write({ 'app.py': '2\n' }))).said).toBe(`${head}-dirty`);
  expect((await see(project.write({ 'app.py': '3\n' }))).installs).toEqual([]);

  expect((await see(project.write({ 'install.sh': 'git show :app.py >~/said' }))).said).toBe('3');
  expect((await see(project.write({ 'app.py': '4\n' }))).said).toBe('4');
});

test('an install that asks only for the size of a module runs again when that changes', async () => {
  const project = projectOf(commandConfig('cat ~/total', 'install = ["python measure.py >~/total"]'), {
    'measure.py': 'import glob, os\nprint(sum(map(os.path.getsize, glob.glob("app/*.py"))))\n',
    'app/one.py': '1\n',
    'app/two.py': '22\n',
  });
  expect((await see(project)).said).toBe('5');
  expect((await see(project.write({ 'app/two.py': '2222\n' }))).said).toBe('7');
});
