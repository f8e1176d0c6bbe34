import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { runIn } from '../support/cli.ts';
import { configOf, createProject } from '../support/project.ts';
import { temporaryFolder } from '../support/repository.ts';

const SURROUNDINGS = `
import locale, os, pathlib, resource, shutil, socket, subprocess, sys, time

def test_is_like_a_runner():
    assert os.getuid() != 0
    assert (os.environ["CI"], locale.getpreferredencoding(), time.tzname[0]) == ("true", "UTF-8", "UTC")
    assert shutil.disk_usage("/dev/shm").total >= 2**30
    assert "tmpfs" not in subprocess.check_output(["stat", "-f", "-c", "%T", os.environ["TMP_FOLDER"]], text=True)
    assert sys.stdin is not None and "" not in sys.path

def test_can_use_its_home():
    folder = pathlib.Path("~/.cache/models").expanduser()
    folder.mkdir(parents=True)
    assert folder.is_dir()

def test_orphans_are_reaped():
    pid = int(subprocess.check_output("sleep 0.1 >/dev/null & echo $!", shell=True))
    time.sleep(0.6)
    assert not os.path.exists(f"/proc/{pid}")

def test_has_only_localhost():
    assert [name for _index, name in socket.if_nameindex() if name.startswith("eth")] == []

def test_binds_ipv6_loopback():
    with socket.create_server(("::1", 0), family=socket.AF_INET6) as server:
        assert socket.create_connection(server.getsockname()[:2])

def test_may_open_as_many_files():
    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    assert soft == min(hard, 65536)

def test_writes_into_the_checkout():
    assert pathlib.Path("data.txt").read_text() == "original"
    assert not pathlib.Path("new.txt").exists()
    pathlib.Path("data.txt").write_text("changed")
    pathlib.Path("new.txt").write_text("new")

def test_leaves_a_daemon_with_our_output():
    assert subprocess.Popen(["sleep", "600"], start_new_session=True).poll() is None
`;

test('tests run as on a CI runner, start clean each time, and cannot change the checkout', async () => {
  const project = createProject({
    'contracts.toml': configOf('network = false\nargs = ["-s"]\nenv = { TMP_FOLDER = "${tmp}" }'),
    'tests/test_surroundings.py': SURROUNDINGS,
    'data.txt': 'original',
  });
  for (const _run of ['first', 'second']) {
    const { suite, log } = await runIn(project.root, ['unit']);
    expect(
      suite.cases.map(({ outcome }) => outcome),
      log,
    ).toEqual(Array(8).fill('passed'));
  }
  expect([readFileSync(project.path('data.txt'), 'utf8'), existsSync(project.path('new.txt'))]).toEqual([
    'original',
    false,
  ]);
});

test('a project in a subfolder runs in its own directory, with the whole repository around it, and has ::1', async () => {
  const project = createProject({
    'api/contracts.toml': configOf('directory = "app"\npython = { directory = ".." }'),
    'api/app/test_place.py':
      'import os, socket\ndef test_place():\n    assert socket.create_server(("::1", 0), family=socket.AF_INET6)\n    assert os.getcwd().endswith("/api/app") and os.path.exists("../../requirements.txt")\n',
  });
  const { suite, log } = await runIn(project.path('api/app'), ['unit']);
  expect(suite.verdict, log).toBe('passed');
});

test('the snapshot in the image is made again once the difference has grown', async () => {
  const project = createProject();
  await runIn(project.root, ['unit']);
  project.write(
    Object.fromEntries(Array.from({ length: 150 }, (_, index) => [`data/${index}.txt`, `${Math.random()}`])),
  );
  const titlesOfRun = async () => (await runIn(project.root, ['unit'])).receipt.phases.map(({ title }) => title);
  expect([await titlesOfRun(), await titlesOfRun()]).toEqual([['checkout and bytecode'], []]);
});

test('over 50 edits and runs, disk use levels off', async () => {
  const project = createProject();
  const home = temporaryFolder();
  const filesIn = (folder: string) => readdirSync(folder, { recursive: true }).length;
  const usage = [];
  for (let cycle = 0; cycle < 50; cycle++) {
    project.write({ 'test_unit.py': `def test_cycle():\n    assert ${cycle} < 50\n` });
    const { suite } = await runIn(project.root, ['unit'], { CONTRACT_HOME: home });
    usage.push([suite.verdict, suite.images?.tests, filesIn(home), filesIn(project.path('.contract'))]);
  }
  expect(usage.slice(25)).toEqual(Array(25).fill(['passed', ...(usage[24] ?? []).slice(1)]));
});
