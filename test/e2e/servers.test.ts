import { stringify } from 'smol-toml';
import { describe, expect, onTestFinished, test } from 'vitest';
import type { ServiceConfig } from '../../src/project/tables/services.ts';
import { servicesFromWorkflow, type WorkflowService } from '../../src/services/from-workflow.ts';
import { runIn } from '../support/cli.ts';
import { pythonServiceImage } from '../support/images.ts';
import { createProject, REQUIREMENTS } from '../support/project.ts';
import { serveRegistry } from './servers/registry.ts';

const TRUST = { POSTGRES_HOST_AUTH_METHOD: 'trust' };

function projectWith(services: Record<string, Partial<ServiceConfig>>, suite: object, files = {}) {
  const unit = { services: Object.keys(services), ...suite };
  return createProject({ 'contracts.toml': stringify({ services, suites: { unit } }), ...files }).root;
}

function asInJob(services: Record<string, WorkflowService>): Record<string, ServiceConfig> {
  return Object.fromEntries(Object.entries(servicesFromWorkflow(services)).map(([name, { config }]) => [name, config]));
}

/** A command that fails unless the other prints exactly this. */
const prints = (command: string, expected: string) => `diff <(${command}) <(echo '${expected}')`;
const query = (target: string, sql: string) => `psql -At -U postgres ${target} -c "${sql}"`;
const redis = (address: string, command: string) =>
  `exec 3<>/dev/tcp/${address}; printf '${command}\\r\\n' >&3; head -n1 <&3 | tr -d '\\r'`;

async function expectToPass(project: string) {
  const { suite, log } = await runIn(project, ['unit']);
  expect(suite.verdict, log).toBe('passed');
  return suite.versions;
}

describe("a workflow's services", () => {
  test('answer on localhost at the published port and by name at their own, although that is the same', async () => {
    const services = asInJob({
      first: { image: 'postgres:16', env: { ...TRUST, POSTGRES_DB: 'one' }, ports: ['5432:5432'] },
      second: {
        image: 'postgres:16-alpine',
        env: { ...TRUST, POSTGRES_DB: 'two', TZ: 'Asia/Tokyo' },
        ports: ['5433:5432'],
      },
      cache: { image: 'redis:7-alpine', ports: ['6380:6379'] },
      hidden: { image: 'valkey/valkey:9' },
    });
    const sorts = "select 'a' < 'B', upper('é'), current_setting('timezone')";
    const run = [
      ...['-h localhost', '-h first'].map((target) => prints(query(`${target} one`, sorts), 't|É|Etc/UTC')),
      ...['-h localhost -p 5433', '-h second'].map((target) => prints(query(`${target} two`, sorts), 'f|É|Asia/Tokyo')),
      prints(redis('localhost/6380', 'INCR n'), ':1'),
      prints(redis('cache/6379', 'INCR n'), ':2'),
      prints(redis('hidden/6379', 'INCR n'), ':1'),
      'if (: </dev/tcp/localhost/6379); then exit 1; fi',
    ];
    expect(await expectToPass(projectWith(services, { run }))).toMatchObject({
      'services.cache.redis': expect.stringMatching(/^7\.4\./),
      'services.hidden.valkey': expect.stringMatching(/^9\./),
    });
  });

  test('from any other image are published too', async () => {
    const image = await pythonServiceImage();
    const services = asInJob({ web: { image, command: 'python -m http.server 8123 -d /etc', ports: ['80:8123'] } });
    await expectToPass(projectWith(services, { run: ['curl -fsS localhost/passwd web:8123/passwd'] }));
  });
});

test('the newest PostgreSQL has pgvector 0.8, and the oldest starts', async () => {
  const services = {
    newest: { postgres: 'latest', extensions: ['vector'] },
    oldest: { postgres: '10', password: 'secret', port: 5410 },
  };
  const run = [
    query('-h newest', 'create extension vector; set hnsw.iterative_scan = strict_order'),
    `PGPASSWORD=secret ${query('-h oldest -p 5410', 'create extension hstore')}`,
  ];
  expect(await expectToPass(projectWith(services, { run }))).toMatchObject({
    'services.newest.pgvector': expect.stringMatching(/^0\.(8|9|\d\d)\./),
    'services.oldest.postgres': expect.stringMatching(/^10\./),
  });
});

test("MySQL and MariaDB have the official images' accounts and defaults", async () => {
  const [password, database] = ["p'w\\ $(x) é", 'a_`b'];
  const services = {
    mysql: {
      mysql: '8.4',
      env: { MYSQL_ROOT_PASSWORD: 'root', MYSQL_DATABASE: database, MYSQL_USER: 'app', MYSQL_PASSWORD: password },
    },
    maria: {
      mariadb: '11',
      port: 3307,
      env: { MYSQL_ROOT_PASSWORD: 'root', MARIADB_DATABASE: database, MARIADB_USER: 'app', MARIADB_PASSWORD: password },
    },
  };
  const files = {
    'requirements.txt': `${REQUIREMENTS.replace(/ \\\n\s+--hash\S+/g, '')}\npymysql==1.1.1\ncryptography==45.0.7\n`,
    'test_sql.py': `
import pymysql, pytest

MYSQL = "ONLY_FULL_GROUP_BY,STRICT_TRANS_TABLES,NO_ZERO_IN_DATE,NO_ZERO_DATE,ERROR_FOR_DIVISION_BY_ZERO,NO_ENGINE_SUBSTITUTION"
MARIADB = "STRICT_TRANS_TABLES,ERROR_FOR_DIVISION_BY_ZERO,NO_AUTO_CREATE_USER,NO_ENGINE_SUBSTITUTION"

@pytest.mark.parametrize("host, port, collation, mode", [
    ("mysql", 3306, "utf8mb4_0900_ai_ci", MYSQL), ("localhost", 3307, "utf8mb4_uca1400_ai_ci", MARIADB)])
def test_server(host, port, collation, mode):
    login = dict(host=host, port=port, user="app", password=${JSON.stringify(password)}.encode())
    db = pymysql.connect(**login, database=${JSON.stringify(database)}).cursor()
    db.execute("create table notes (id int)")
    db.execute("select @@collation_database, @@global.sql_mode, @@lower_case_table_names, @@system_time_zone, hour(convert_tz('2020-01-01', 'UTC', 'Asia/Tokyo'))")
    assert db.fetchone() == (collation, mode, 0, "UTC", 9)
    with pytest.raises(pymysql.OperationalError, match="denied"):
        db.execute("create database other")
    pymysql.connect(host=host, port=port, user="root", password="root").query("create database other")
    with pytest.raises(pymysql.OperationalError, match="denied"):
        pymysql.connect(host=host, port=port, user="root")
`,
  };
  const project = projectWith(
    services,
    { marker: false, python: { version: '3.12', requirements: 'requirements.txt' } },
    files,
  );
  for (const _run of ['first', 'fresh again']) {
    expect(await expectToPass(project)).toMatchObject({
      'services.mysql.mysql': expect.stringMatching(/^8\.4\./),
      'services.maria.mariadb': expect.stringMatching(/^11\.8\./),
    });
  }
});

test('a version that no package has is pulled, and no other runs in its place', async () => {
  const registry = await serveRegistry();
  onTestFinished(registry.close);
  // It stands for the official image, and serves its arguments.
  const serve = `use IO::Socket; $s = IO::Socket::INET->new(LocalPort => $ARGV[2], Listen => 5); print { $c } "@ARGV\\n" while $c = $s->accept`;
  await registry.publish('library/redis:2.0', {
    config: { Entrypoint: ['perl', '-e', `$SIG{PIPE} = 'IGNORE'; ${serve}`] },
  });
  const run = [prints('head -n1 </dev/tcp/cache/6390', 'redis-server --port 6390 --bind 127.0.0.1')];
  const runWith = (version: string) =>
    runIn(projectWith({ cache: { redis: version, port: 6390 } }, { run }), ['unit'], {
      CONTRACT_REGISTRY: registry.open,
    });

  const pulled = await runWith('2.0');
  expect(pulled.suite.verdict, pulled.log).toBe('passed');
  expect((await runWith('2.0')).receipt.phases).toEqual([]);

  const { exitCode, suite } = await runWith('2.2');
  const message = /redis-server=2\.2 cannot be built from packages .* cannot pull .*redis:2\.2/;
  expect([exitCode, suite.problems[0]?.message]).toEqual([3, expect.stringMatching(message)]);
});
