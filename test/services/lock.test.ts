import { expect, test } from 'vitest';
import { parseLock } from '../../src/project/lock.ts';
import { serviceTable } from '../../src/project/tables/services.ts';
import { serverOf } from '../../src/services/servers/servers.ts';

const digest = 'ab'.repeat(32);

test.each([
  ['16', ['postgresql']],
  ['18', ['pgvector', 'postgresql']],
])("a lock with conda-forge's pgvector still pins PostgreSQL %s", (postgres, kept) => {
  const text = `format = 1
[platforms."linux/amd64".conda."postgresql=${postgres} pgvector"]
"linux-64/pgvector-0.7.4-h0_0.conda" = "${digest}"
"linux-64/postgresql-${postgres}.1-h0_0.conda" = "${digest}"
`;
  const service = serviceTable.parse({ postgres, extensions: ['vector'] });
  const request = 'postgres' in service ? serverOf(service).condaSpecs?.join(' ') : undefined;
  const packages = parseLock(Buffer.from(text), 'contracts.lock').platforms['linux/amd64']?.conda[`${request}`];
  expect(Object.keys(packages ?? {}).map((file) => /\/(\w+)/.exec(file)?.[1])).toEqual(kept);
});
