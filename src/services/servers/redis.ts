import { condaImage } from '../../images/conda.ts';
import { toolsImage } from '../../images/tools.ts';
import type { RedisService } from '../../project/tables/services.ts';
import { condaSpec, SERVER_TIMEOUT, type Server } from './server.ts';

const REDIS = { name: 'redis', title: 'Redis', repository: 'redis', newest: 8 };
const VALKEY = { name: 'valkey', title: 'Valkey', repository: 'valkey/valkey', newest: 9 };

/** Redis, or its fork Valkey. */
export function redisServer(service: RedisService): Server {
  const [{ name, title, repository, newest }, version] =
    'redis' in service ? [REDIS, service.redis] : [VALKEY, service.valkey];
  const specs = [condaSpec(`${name}-server`, version, newest)];
  const port = `${service.port}`;
  const command = [`${name}-server`, '--port', port];
  return {
    name,
    condaSpecs: specs,
    build: async (session) =>
      condaImage(session, {
        kind: name,
        script: 'redis.sh',
        title: `${title} ${version}`,
        from: await toolsImage(session),
        specs,
        labels: [name],
      }),
    // Old versions do not start if they cannot bind ::1.
    official: {
      image: `${repository}:${version}`,
      env: {},
      command: [...command, '--bind', '127.0.0.1'],
      port: service.port,
      timeout: SERVER_TIMEOUT,
    },
    user: 'redis',
    dataFolder: '/data',
    command: (folder) => [...command, '--dir', folder, '--bind', '127.0.0.1', ...(isOld(version) ? [] : ['-::1'])],
    readyLine: /ready to accept connections/i,
  };
}

/** Before 6.2, an address could not be marked as optional. */
function isOld(version: string): boolean {
  return /^([1-5]|6\.0)(\.|$)/.test(version);
}
