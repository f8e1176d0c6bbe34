import type { Image } from '../../engine/images.ts';
import { RECIPES } from '../../host/container-paths.ts';
import { makeImage } from '../../images/recipe.ts';
import type { MariadbService, MysqlService } from '../../project/tables/services.ts';
import type { ConnectedSession } from '../../session/connect.ts';
import { SERVER_TIMEOUT, type Server } from './server.ts';

/** What differs between MySQL and MariaDB. */
interface Member {
  name: string;
  title: string;
  version: string;
  program: string;
  /** A variable of the official image, by its name without the prefix. */
  setting(name: string): string | undefined;
  /** Makes an image with the programs. */
  install: ((session: ConnectedSession) => Promise<Image>) | undefined;
}

/** It does not start if it cannot bind every address that it is given. */
const ON_LOCALHOST = 'exec "$0" "$@" --bind-address=127.0.0.1$(grep -qs " lo$" /proc/net/if_inet6 && echo ,::1)';

export function mysqlFamilyServer({ env, port }: MysqlService | MariadbService, member: Member): Server {
  const { name, program, install, setting } = member;
  const listen = [`--port=${port}`, '--bind-address=127.0.0.1'];
  const hasRootPassword = setting('ROOT_PASSWORD') || setting('RANDOM_ROOT_PASSWORD');
  return {
    name,
    build: install && (async (session) => dataImage(session, await install(session), member, env.TZ ?? 'UTC')),
    official: {
      image: `${name}:${member.version}`,
      env: hasRootPassword ? env : { MYSQL_ALLOW_EMPTY_PASSWORD: 'yes', ...env },
      command: listen,
      port,
      timeout: SERVER_TIMEOUT,
    },
    user: 'mysql',
    dataFolder: '/var/lib/mysql',
    command: (folder) => ['sh', '-c', ON_LOCALHOST, program, `--datadir=${folder}`, `--port=${port}`],
    readyLine: new RegExp(`${program}: ready for connections`),
  };
}

function dataImage(session: ConnectedSession, from: Image, member: Member, timezone: string): Promise<Image> {
  const command = [
    'bash',
    `${RECIPES}/mysql-data.sh`,
    member.name,
    member.setting('INITDB_SKIP_TZINFO') ? '' : 'zones',
  ];
  const sql = accountStatements(member.setting).join(';\n');
  const recipe = {
    kind: `${member.name}-data`,
    title: `${member.title} databases`,
    from,
    scripts: ['recipes/mysql-data.sh'],
    inputs: [command, sql],
    env: { TZ: timezone },
  };
  return makeImage(session, { ...recipe, downloads: 'none' }, async (builder) => {
    await builder.run(command, { input: Buffer.from(sql) });
    return {};
  });
}

/** The accounts and the database that the official images make of their variables. */
function accountStatements(setting: Member['setting']): string[] {
  const text = (value: string) => `'${value.replace(/['\\]/g, '\\$&')}'`;
  const identifier = (value: string) => `\`${value.replaceAll('`', '``')}\``;
  const [database, user, password] = ['DATABASE', 'USER', 'PASSWORD'].map(setting);
  // Nobody can log in with a random password, which the official images only print.
  const rootLogin = setting('RANDOM_ROOT_PASSWORD') ? 'ACCOUNT LOCK' : '';
  const roots = [...new Set(['localhost', setting('ROOT_HOST') || '%'])].map((host) => `root@${text(host)}`);
  return [
    ...roots.flatMap((root) => [
      `CREATE USER IF NOT EXISTS ${root}`,
      `GRANT ALL ON *.* TO ${root} WITH GRANT OPTION`,
      `ALTER USER ${root} IDENTIFIED BY ${text(setting('ROOT_PASSWORD') ?? '')} ${rootLogin}`,
    ]),
    ...(database ? [`CREATE DATABASE IF NOT EXISTS ${identifier(database)}`] : []),
    ...(user && password ? [`CREATE USER ${text(user)}@'%' IDENTIFIED BY ${text(password)}`] : []),
    // In a grant, "_" would match any character.
    ...(user && password && database
      ? [`GRANT ALL ON ${identifier(database.replaceAll('_', '\\_'))}.* TO ${text(user)}@'%'`]
      : []),
  ];
}
