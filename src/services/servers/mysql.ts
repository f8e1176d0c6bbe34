import { condaImage } from '../../images/conda.ts';
import { toolsImage } from '../../images/tools.ts';
import type { MysqlService } from '../../project/tables/services.ts';
import { mysqlFamilyServer } from './mysql-family.ts';
import { condaSpec, type Server } from './server.ts';

export function mysqlServer(service: MysqlService): Server {
  const title = `MySQL ${service.mysql}`;
  const specs = [condaSpec('mysql-server', service.mysql, 9), 'mysql-client'];
  // conda-forge packs older versions in another way.
  const isPackaged = !/^[1-7](\.|$)/.test(service.mysql);
  const server = mysqlFamilyServer(service, {
    name: 'mysql',
    title,
    version: service.mysql,
    program: 'mysqld',
    setting: (name) => service.env[`MYSQL_${name}`],
    install: isPackaged
      ? async (session) =>
          condaImage(session, { kind: 'mysql', title, from: await toolsImage(session), specs, labels: ['mysql'] })
      : undefined,
  });
  return { ...server, condaSpecs: isPackaged ? specs : undefined };
}
