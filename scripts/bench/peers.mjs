import path from 'node:path';
import { contract, createProject, POSTGRES, PYTHON, receiptOf, scratchFolder, write } from '../lib/projects.mjs';
import { root } from '../lib/root.mjs';
import { $ } from '../lib/zx.mjs';
import { plainPytest, race, report } from './measure.mjs';

export const ONE_CASE = {
  'contracts.toml': `${PYTHON}${POSTGRES}[suites.db]\nmarker = false\nservices = ["db"]\n`,
  'test_db.py': `import pg8000.native

def test_distance():
    db = pg8000.native.Connection("postgres", host="localhost")
    db.run("create extension if not exists vector")
    assert db.run("select '[3,4]'::vector <-> '[0,0]'") == [[5]]
`,
};

const ACT_CACHE = scratchFolder();
const DATA = '/var/lib/postgresql/data';
const SERVE = `echo 'host all all all trust' >>${DATA}/pg_hba.conf && exec postgres -c listen_addresses='*' -c fsync=off`;
/** The official image runs initdb at each start. Its peers' best is an image with a cluster made already, like ours. */
const STARTS = {
  initdb: `rm -rf ${DATA}/* && initdb --auth=trust --locale=en_US.utf8 >/dev/null && ${SERVE}`,
  prepared: SERVE,
};

/** One warm PostgreSQL case through each tool. */
export async function benchPeers() {
  const project = createProject(ONE_CASE);
  const { images = {} } = (await receiptOf(project, 'db')).suites[0] ?? {};
  const tests = await derive('tests', images.tests, '');
  const contenders = {
    contract: () => contract(project, 'db'),
    script: () => $({ cwd: root })`npx zx scripts/contract.mjs --project ${project} db`,
    zx: () => $({ cwd: root })`npx zx --version`,
    ...(await peersOf('initdb', project, tests, images['services.db'])),
    ...(await peersOf('prepared', project, tests, images['services.db'])),
  };
  const { contract: ours, script, zx, ...peers } = await race(contenders);
  report('One PostgreSQL case: plain pytest', await plainPytest(project, 'db', []), 's');
  report('One PostgreSQL case: contract', ours, 's');
  for (const [name, seconds] of Object.entries(peers)) report(`One PostgreSQL case: ${name}`, seconds, 's');
  for (const start of Object.keys(STARTS)) {
    const times = Object.entries(peers).filter(([name]) => name.endsWith(`(${start})`));
    report(`contract ÷ the fastest peer (${start})`, ours / Math.min(...times.map(([, seconds]) => seconds)), '×', 0.5);
    report(`contract ÷ act (${start})`, ours / (times.find(([name]) => name.startsWith('act'))?.[1] ?? 0), '×', 0.33);
  }
  report("The script over the bin, beyond npx zx's own start", script - zx - ours, 's', 0.1);
  await $`docker rmi ${['tests', ...Object.keys(STARTS)].map((name) => `contract-bench/${name}`)}`;
}

/** @param {keyof typeof STARTS} start @param {string} project @param {string} tests @param {string | undefined} cluster */
async function peersOf(start, project, tests, cluster) {
  const settings = `USER postgres\nENV PATH=/opt/postgres/bin:$PATH PGDATA=${DATA}\nSTOPSIGNAL SIGQUIT`;
  const postgres = await derive(start, cluster, `${settings}\nCMD ${JSON.stringify(['sh', '-c', STARTS[start]])}`);
  const isReady = 'pg_isready -h 127.0.0.1';
  const folder = scratchFolder();
  const db = {
    image: postgres,
    network_mode: 'bridge',
    healthcheck: { test: isReady, interval: '100ms', retries: 100 },
  };
  const runner = {
    image: tests,
    network_mode: 'service:db',
    volumes: [`${project}:/project`],
    working_dir: '/project',
    command: 'pytest',
  };
  const service = {
    image: postgres,
    ports: ['127.0.0.1:5432:5432'],
    options: `--health-cmd "${isReady}" --health-interval 100ms --health-retries 100`,
  };
  const steps = [{ uses: 'actions/checkout@v4' }, { run: '/opt/venv/bin/pytest' }];
  write(folder, {
    'compose.yml': JSON.stringify({
      services: { db, tests: { ...runner, depends_on: { db: { condition: 'service_healthy' } } } },
    }),
    'workflow.yml': JSON.stringify({
      on: 'push',
      jobs: { test: { 'runs-on': 'ubuntu-latest', services: { db: service }, steps } },
    }),
  });
  const script = path.join(import.meta.dirname, 'peer-testcontainers.mjs');
  return {
    // Ryuk would need a registry, and only add to the peer's time.
    [`Testcontainers (${start})`]: () =>
      $`TESTCONTAINERS_RYUK_DISABLED=true ${process.execPath} ${script} ${tests} ${postgres} ${project}`,
    [`Compose (${start})`]: () =>
      $({ cwd: folder, input: '' })`docker-compose run --rm tests && docker-compose down --timeout 0`,
    [`act (${start})`]: () => act(project, path.join(folder, 'workflow.yml'), tests),
  };
}

/** @param {string} name @param {string | undefined} from @param {string} instructions */
export async function derive(name, from, instructions) {
  const tag = `contract-bench/${name}`;
  await $({
    input: `FROM ${from}\nLABEL bench=1\n${instructions}`,
  })`DOCKER_BUILDKIT=0 docker build --quiet --tag ${tag} -`;
  return tag;
}

/** act at its best: nothing to pull or to download. @param {string} project @param {string} workflow @param {string} image @param {string[]} flags */
export function act(project, workflow, image, ...flags) {
  const env = { ...process.env, ACT_DISABLE_VERSION_CHECK: '1', XDG_CACHE_HOME: ACT_CACHE };
  const offline = ['--pull=false', '--no-cache-server', '--action-offline-mode'];
  return $({ cwd: project, env })`act --workflows ${workflow} --platform ubuntu-latest=${image} ${offline} ${flags}`;
}
