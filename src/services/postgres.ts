export { POSTGRES_FOLDERS } from './servers/postgres.ts';

export const POSTGRES_USER = 'postgres';
export const POSTGRES_COMMAND = ['/opt/postgres/bin/postgres', '-D', '/var/lib/postgresql/data'];
