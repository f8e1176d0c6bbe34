import type { Image } from '../../engine/images.ts';
import { RECIPES } from '../../host/container-paths.ts';
import { makeImage } from '../../images/recipe.ts';
import { toolsImage } from '../../images/tools.ts';
import type { MariadbService } from '../../project/tables/services.ts';
import type { ConnectedSession } from '../../session/connect.ts';
import { mysqlFamilyServer } from './mysql-family.ts';
import type { Server } from './server.ts';

/** Debian 13 has the last release series of MariaDB 11, and conda-forge has no MariaDB. */
const DEBIAN_SERIES = '11.8';

export function mariadbServer(service: MariadbService): Server {
  const { mariadb: version, env } = service;
  return mysqlFamilyServer(service, {
    name: 'mariadb',
    title: `MariaDB ${version}`,
    version,
    program: 'mariadbd',
    setting: (name) => env[`MARIADB_${name}`] || env[`MYSQL_${name}`],
    install: `${DEBIAN_SERIES}.`.startsWith(`${version}.`) ? install : undefined,
  });
}

async function install(session: ConnectedSession): Promise<Image> {
  const scripts = ['recipes/mariadb.sh', 'recipes/apt.sh'];
  const from = await toolsImage(session);
  const recipe = { kind: 'mariadb', title: `MariaDB ${DEBIAN_SERIES}`, from, scripts, inputs: DEBIAN_SERIES };
  return makeImage(session, { ...recipe, downloads: 'shared' }, async (builder) => {
    await builder.run(['sh', `${RECIPES}/mariadb.sh`, DEBIAN_SERIES]);
    return { mariadb: await builder.take('mariadb') };
  });
}
