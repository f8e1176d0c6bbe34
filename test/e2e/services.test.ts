import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import net from 'node:net';
import path from 'node:path';
import { beforeAll, describe, expect, onTestFinished, test } from 'vitest';
import { runIn } from '../support/cli.ts';
import { pythonServiceImage } from '../support/images.ts';
import { configOf, createProject } from '../support/project.ts';

const DB = 'services = ["db"]\n[services.db]\npostgres = "16"\nextensions = ["vector"]';

describe('PostgreSQL', () => {
  test("is fresh for each run, and ours on localhost:5432 although the host's port is taken", async () => {
    // If something else already has the port, that serves as well.
    const squatter = net.createServer((socket) => socket.destroy()).listen(5432, '127.0.0.1');
    await once(squatter, 'listening').catch(() => {});
    onTestFinished(() => void squatter.close());
    const project = createProject({
      'contracts.toml': configOf(`setup = ["psql -h localhost -U postgres -c 'create table notes (id int)'"]\n${DB}`),
      'test_db.py': `
import pg8000.native

def test_db():
    db = pg8000.native.Connection("postgres")
    db.run("insert into notes values (1)")
    assert db.run("select count(*) from notes") == [[1]]
    assert db.run("select extname from pg_extension where extname = 'vector'") == []
    db.run("create extension vector")
    assert db.run("select '[3,4]'::halfvec <-> '[0,0]'") == [[5]]
    assert db.run("select datcollate from pg_database where datname = 'postgres'") == [["en_US.utf8"]]
    assert db.run("select 'a' < 'B'") == [[True]]

def test_parallel_query_with_much_shared_memory():
    db = pg8000.native.Connection("postgres")
    db.run("create table points as select array[n, n % 7]::vector(2) as at from generate_series(1, 200) n")
    db.run("alter table points set (parallel_workers = 2); set maintenance_work_mem = '200MB'")
    db.run("create index on points using hnsw (at vector_l2_ops)")
    assert db.run("select count(*) from pg_indexes where tablename = 'points'") == [[1]]
`,
    });
    for (const _run of ['first', 'second']) {
      const { suite, log } = await runIn(project.root, ['unit']);
      expect(suite.verdict, log).toBe('passed');
      expect(suite.versions?.['services.db.postgres']).toMatch(/^16\./);
      expect(suite.versions?.['services.db.pgvector']).toBe('0.8.0');
      expect(readFileSync(path.join(suite.artifacts, 'service-db.log'), 'utf8')).toContain('ready to accept');
    }
  });

  test('has the user, password, port and databases that were named, taken as text', async () => {
    const project = createProject({
      'contracts.toml': configOf(
        `network = false\n${DB}\nuser = "app"\npassword = "p'w $(x)"\nport = 6543\ndatabases = ["a\\"; b"]`,
      ),
      'test_login.py': `
import pg8000.native, pytest

def test_login():
    for database in ['app', 'a"; b']:
        db = pg8000.native.Connection("app", port=6543, password="p'w $(x)", database=database)
        assert db.run("select current_database()") == [[database]]
    with pytest.raises(pg8000.native.DatabaseError, match="password authentication failed"):
        pg8000.native.Connection("app", port=6543, password="wrong")
`,
    });
    const { suite, log } = await runIn(project.root, ['unit']);
    expect(suite.verdict, log).toBe('passed');
  });

  test('an extension that it lacks is an error that names it', async () => {
    const project = createProject({ 'contracts.toml': configOf(DB.replace('"vector"', '"vector", "nonesuch"')) });
    const { exitCode, suite } = await runIn(project.root, ['unit']);
    expect([exitCode, suite.problems[0]?.message]).toEqual([3, expect.stringContaining('no extension "nonesuch"')]);
  });
});

describe('a service from an image', () => {
  let image = '';
  beforeAll(async () => {
    image = await pythonServiceImage();
  });
  const runWith = (script: string, keys: string, testCode?: string) => {
    const service = `[services.web]\nimage = "${image}"\ncommand = ["sh", "-c", ${JSON.stringify(script)}]\n${keys}`;
    const files = {
      'contracts.toml': configOf(`services = ["web"]\n${service}`),
      ...(testCode && { 'test_web.py': testCode }),
    };
    return runIn(createProject(files).root, ['unit']);
  };

  test('is waited for until its real server listens, although "ready" passes earlier', async () => {
    const { suite, log } = await runWith(
      'sleep 5; cd /tmp; echo "$GREETING" >hello; exec python -m http.server 8123',
      'port = 8123\nready = ["true"]\nenv = { GREETING = "hi" }',
      'from urllib.request import urlopen\ndef test_web():\n    assert urlopen("http://localhost:8123/hello").read() == b"hi\\n"\n',
    );
    expect(suite.verdict, log).toBe('passed');
  });

  test.each([
    ['dies at once', 'echo bad setting; exit 1', 'ready = ["false"]', /ended before it was ready\nbad setting/],
    [
      'never gets ready',
      'echo warming up; sleep 600',
      'ready = ["false"]\ntimeout = "1s"',
      /not ready after 1s\nwarming up/,
    ],
  ])('that %s is an error that shows its log', async (_name, script, keys, message) => {
    const { exitCode, suite } = await runWith(script, keys);
    expect([exitCode, suite.problems[0]?.message]).toEqual([3, expect.stringMatching(message)]);
  });

  test('that dies under passing tests is never green', async () => {
    const { exitCode, suite } = await runWith(
      'sleep 2; echo out of space',
      'ready = ["true"]',
      'import time\ndef test_waits():\n    assert time.sleep(30) is None\n',
    );
    expect([exitCode, suite.problems[0]?.message]).toEqual([
      3,
      expect.stringMatching(/"web" ended while.*\nout of space/),
    ]);
  });
});
