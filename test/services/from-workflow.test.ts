import { expect, test } from 'vitest';
import type { ServerService } from '../../src/project/tables/services.ts';
import { serviceFromWorkflow, servicesFromWorkflow, type WorkflowService } from '../../src/services/from-workflow.ts';
import { serverOf } from '../../src/services/servers/servers.ts';

const env = { POSTGRES_PASSWORD: 'pw', MYSQL_ROOT_PASSWORD: 'pw' };

test.each([
  ['postgres', { postgres: 'latest', password: 'pw', port: 5432 }],
  ['docker.io/library/postgres:16.4-bookworm', { postgres: '16.4' }],
  ['postgres:alpine', { postgres: 'latest', locale: 'C.UTF-8' }],
  ['postgres:15-alpine3.20@sha256:ab', { postgres: '15', locale: 'C.UTF-8' }],
  ['pgvector/pgvector:pg16', { postgres: '16', extensions: ['vector'] }],
  ['postgis/postgis:16-3.4', { postgres: '16', postgis: '3.4' }],
  ['redis:7-alpine', { redis: '7', port: 6379 }],
  ['valkey/valkey:latest', { valkey: 'latest' }],
  ['mysql:8.0', { mysql: '8.0', env, port: 3306 }],
  ['mariadb:11-noble', { mariadb: '11' }],
])('%s is ours', (image, config) => {
  expect(serviceFromWorkflow({ image, env })).toMatchObject({ config, gaps: [] });
});

test.each<WorkflowService>([
  { image: 'postgres:19beta1' },
  { image: 'postgres@sha256:ab' },
  { image: 'bitnami/redis:7' },
  { image: 'example.com/postgres:16' },
  { image: 'pgvector/pgvector:0.7.4-pg16' },
  { image: 'mariadb:lts' },
  { image: 'redis', command: '--requirepass x' },
  { image: 'postgres:16', ports: ['5432:5433'] },
  { image: 'postgres:16', env: { LANG: 'de_DE.utf8' } },
  { image: 'postgres:16', env: { POSTGRES_INITDB_ARGS: '--locale=$(x)' } },
  { image: 'postgres:16-alpine', env: { POSTGRES_INITDB_ARGS: '--locale=en_US.utf8' } },
  { image: 'mysql:8', env: { MYSQL_ROOT_PASSWORD_FILE: '/x' } },
])('%j is pulled as it is', (service) => {
  expect(serviceFromWorkflow(service).config).toMatchObject({ image: service.image });
});

test('variables and ports are read from the options too', () => {
  const options = `--health-cmd "pg_isready -U \\"a\\"" --health-retries=5 -e POSTGRES_USER=a --env "POSTGRES_DB=b c" -p 127.0.0.1:5433:6000/tcp`;
  const more = { PGPORT: '6000', POSTGRES_HOST_AUTH_METHOD: 'trust', POSTGRES_INITDB_ARGS: '-E "UTF8"' };
  expect(serviceFromWorkflow({ image: 'postgres:17', env: { ...env, ...more }, options })).toEqual({
    config: {
      postgres: '17',
      extensions: [],
      user: 'a',
      databases: ['b c'],
      initdb_args: ['-E', 'UTF8'],
      port: 5433,
      name_port: 6000,
    },
    ports: { 6000: '5433' },
    gaps: [],
  });
  expect(serviceFromWorkflow({ image: 'x/y', options }).config).toMatchObject({
    ready: ['sh', '-c', 'pg_isready -U "a"'],
    port: 6000,
    publish: [[5433, 6000]],
  });
});

test.each<[WorkflowService, string]>([
  [{ image: 'postgres' }, 'its image does not start without POSTGRES_PASSWORD'],
  [{ image: 'mysql', env: { ...env, MYSQL_USER: 'root' } }, 'its image does not start with MYSQL_USER=root'],
  [{ image: 'redis', options: '--memory 1g' }, 'the option --memory is not read'],
  [{ image: 'redis', options: '--entrypoint sh' }, 'its entrypoint is replaced'],
  [{ image: 'redis', volumes: ['a:/data'] }, 'volumes are not mounted'],
  [{ image: 'redis', ports: ['53:53/udp'] }, 'the port "53:53/udp" is not read'],
  [{ image: 'contractbox/project:a' }, '"contractbox/project:a" is not the name of a published image'],
])('%j has a gap', (service, gap) => {
  expect(serviceFromWorkflow(service).gaps).toEqual([gap]);
});

test('in a job, a port that GitHub would choose is not the usual one, and clashes are named', () => {
  const services = servicesFromWorkflow({
    off: { image: '' },
    random: { image: 'redis', ports: ['6379'], options: '--entrypoint redis-server' },
    fixed: { image: 'redis', ports: ['6379:6379'] },
    pulled: { image: 'x/redis', ports: ['7000:6379'] },
  });
  expect(Object.entries(services).map(([name, { ports, gaps }]) => [name, ports, gaps.length])).toEqual([
    ['random', { 6379: '61001' }, 0],
    ['fixed', { 6379: '6379' }, 0],
    ['pulled', { 6379: '7000' }, 2],
  ]);
});

test.each(['postgres:9.6', 'pgvector/pgvector:pg12', 'mysql:5.7', 'mariadb:10.11', 'mariadb:11.4', 'mariadb:latest'])(
  'no package stands in for %s',
  (image) => {
    const { build, official } = serverOf(serviceFromWorkflow({ image, env }).config as ServerService);
    expect([build, official?.image]).toEqual([undefined, image]);
  },
);
