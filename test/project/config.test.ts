import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { UsageError } from '../../src/errors.ts';
import { parseConfig } from '../../src/project/config.ts';
import { formatLock, parseLock } from '../../src/project/lock.ts';
import { fillPlaceholders } from '../../src/project/placeholders.ts';
import { planSuites } from '../../src/project/plan.ts';

const REVISION = 'abcdef0123'.repeat(4);
const CLEAN = `[python]
version = "3.12"
requirements = "requirements.txt"

[sources.cli]
repository = "acme/cli"
revision = "${REVISION}"

[builds.ctl]
go = "1.26.8"
source = "cli"

[services.db]
postgres = "16"

[suites.api]
services = ["db"]
env = { CTL = "\${builds.ctl}" }
setup = ["""
echo one
echo two"""]
`;

const parse = (text: string | Buffer) => parseConfig(Buffer.from(text), 'contracts.toml');
const edited = (from: string, to: string) => () => parse(CLEAN.replace(from, to));

describe('a file as people save it', () => {
  test.each([
    ['a BOM', `\uFEFF${CLEAN}`],
    ['CRLF', CLEAN.replaceAll('\n', '\r\n')],
    ['an upper-case commit id', CLEAN.replace(REVISION, REVISION.toUpperCase())],
    ['an unquoted major version', CLEAN.replace('"16"', '16')],
  ])('with %s gives the clean result', (_name, text) => {
    expect(parse(text)).toEqual(parse(CLEAN));
  });

  test.each([
    ['UTF-16', Buffer.from(`\uFEFF${CLEAN}`, 'utf16le'), 'not UTF-8'],
    ['an unquoted 3.10', CLEAN.replace('"3.12"', '3.10'), 'python.version: put the version in quotes'],
    ['more than 1 MiB', `${CLEAN}#${'x'.repeat(2 ** 20)}`, 'limit of 1 MiB'],
    ['deep nesting', `a = ${'['.repeat(100_000)}`, 'nested'],
    ['a key of many parts', `${'a.'.repeat(200_000)}a = 1`, 'contracts.toml'],
  ])('with %s gives a message that names the cause', (_name, text, message) => {
    expect(() => parse(text)).toThrow(UsageError);
    expect(() => parse(text)).toThrow(message);
  });
});

test.each([
  ['services = ', 'servces = ', 'contracts.toml: suites.api: unknown key "servces". Did you mean "services"?'],
  ['[suites.api]', '[Suites.api]', 'unknown key "Suites". Did you mean "suites"?'],
  ['["db"]', '["bd"]', 'suites.api.services: unknown service "bd". Did you mean "db"?'],
  ['builds.ctl}', 'builds.ctrl}', 'suites.api.env.CTL: unknown placeholder "builds.ctrl". Did you mean "builds.ctl"?'],
  ['postgres = "16"', 'image = "redis"\nredy = ["x"]', 'services.db: unknown key "redy". Did you mean "ready"?'],
  ['postgres = "16"', 'image = "localhost/contractbox-devcontainer:a"', 'name a published image'],
  [REVISION, 'main', 'sources.cli.revision: expected a full commit id'],
  ['acme/cli', 'ext::sh -c id', 'sources.cli.repository: expected owner/name'],
  ['"requirements.txt"', '"C:/x.txt"', 'python.requirements: the path must be relative'],
  ['[suites.api]', '[suites.api]\nextras = ["x"]', 'apply to uv.lock'],
  ['[suites.api]', '[suites.all]', '"all" names every suite'],
  [
    '[suites.api]\nservices = ["db"]',
    '[services.b]\npostgres = "17"\n[suites.api]\nservices = ["db", "b"]',
    'both listen on port 5432',
  ],
  ['version = "3.12"', 'version = "3.12', 'contracts.toml:2'],
])('%j changed to %j names the file and key', (from, to, message) => {
  expect(edited(from, to)).toThrow(message);
});

test('a space that only looks like one is named', () => {
  expect(edited('version = ', 'version =\u00a0')).toThrow(
    expect.objectContaining({ fix: expect.stringContaining('U+00A0') }),
  );
});

test('no damage to a file gives anything but a result or a usage error', () => {
  const damage = fc.tuple(fc.nat(CLEAN.length), fc.nat(12), fc.string({ maxLength: 6 }));
  fc.assert(
    fc.property(damage, ([at, length, text]) => {
      try {
        expect(planSuites(parse(CLEAN.slice(0, at) + text + CLEAN.slice(at + length)), ['all'])).not.toEqual([]);
      } catch (error) {
        expect(error).toBeInstanceOf(UsageError);
      }
    }),
    { seed: 7, numRuns: 500 },
  );
});

describe('a plan', () => {
  test('has what the suite refers to and no more', () => {
    const config = parse(`${CLEAN}[suites.plain]`);
    expect(
      planSuites(config, ['all']).map((plan) =>
        [plan.services, plan.builds, plan.buildSources, plan.sources].map(Object.keys),
      ),
    ).toEqual([
      [['db'], ['ctl'], ['cli'], []],
      [[], [], [], []],
    ]);
  });

  test("takes a suite's own installer and versions, unless one version is asked for", () => {
    const config = parse(`${CLEAN}python = { version = ["3.11", "3.13"], install = ["make"] }`);
    expect(planSuites(config, ['api', 'api'])).toMatchObject([
      { label: 'api-py3.11', python: { installer: { kind: 'commands' } } },
      { label: 'api-py3.13' },
    ]);
    expect(planSuites(config, ['api'], '3.9')).toMatchObject([{ label: 'api', python: { version: '3.9' } }]);
  });

  test.each(['aip', 'constructor'])('for the unknown suite %s is refused', (name) => {
    expect(() => planSuites(parse(CLEAN), [name])).toThrow(`there is no suite "${name}"`);
  });
});

test('a placeholder is filled once, and $${ is a literal', () => {
  expect(fillPlaceholders('${tmp} $${tmp} ${HOME}', new Map([['tmp', '$&${tmp}']]))).toBe('$&${tmp} ${tmp} ${HOME}');
});

describe('contracts.lock', () => {
  const digest = 'ab'.repeat(32);
  const FORMAT_1 = `format = 1
[platforms."linux/amd64".conda."python=3.12"]
"linux-64/python-3.12.1-h0_cpython.conda" = "${digest}"
[platforms."linux/amd64".go]
"1.26.8" = "${digest}"
[platforms."linux/amd64".images]
"redis:7" = "sha256:${digest}"
`;
  const read = (text: string) => parseLock(Buffer.from(text), 'contracts.lock');

  test('in format 1 opens whole, however it was saved', () => {
    const lock = read(FORMAT_1);
    expect(lock.platforms['linux/amd64']).toEqual({
      conda: { 'python=3.12': { 'linux-64/python-3.12.1-h0_cpython.conda': digest } },
      go: { '1.26.8': digest },
      images: { 'redis:7': `sha256:${digest}` },
    });
    expect(read(`\uFEFF${formatLock(lock).replaceAll('\n', '\r\n').replaceAll(digest, digest.toUpperCase())}`)).toEqual(
      lock,
    );
  });

  test.each([
    ['format = 1', 'format = 2', 'newer contractbox'],
    ['linux-64/python', '../other/python', 'not the file of a conda package'],
  ])('with %j changed to %j is refused', (from, to, message) => {
    expect(() => read(FORMAT_1.replace(from, to))).toThrow(message);
  });
});
