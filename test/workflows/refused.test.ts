import { expect, test } from 'vitest';
import { combinationsOf } from '../../src/workflows/syntax/matrix.ts';
import {
  CI,
  CONTRACTS,
  driftOf,
  importSteps,
  importTree,
  PIP,
  PYTHON,
  treeOf,
  UV_PROJECT,
  whyNoSuite,
  workflowOf,
} from './support.ts';

const importText = (text: string | Uint8Array) => importTree({ ...UV_PROJECT, [CI]: text });
const range = (length: number) => Array.from({ length }, (_, index) => index);

test('a BOM and CRLF change neither the suites nor an acknowledgement', async () => {
  const asSaved = (text: string) => `\uFEFF${text.replaceAll('\n', '\r\n')}`;
  const imported = await importText(CONTRACTS);
  expect(await importText(asSaved(CONTRACTS))).toEqual(imported);
  const changed = CONTRACTS.replace('go mod verify', 'go generate');
  const findings = await driftOf(imported.toml, { ...UV_PROJECT, [CI]: changed });
  expect(findings).toHaveLength(1);
  expect(await driftOf(imported.toml, { ...UV_PROJECT, [CI]: asSaved(changed) })).toEqual(findings);
});

test('anchors are followed', async () => {
  const { config, unread } = await importText(`
jobs:
  first: &job
    runs-on: ubuntu-latest
    steps:
      - { uses: actions/setup-python@v5, with: { python-version: 3.11 } }
      - run: uv run --frozen pytest -m db
  second: *job
`);
  expect(config).toMatchObject({
    python: { version: ['3.11'] },
    suites: { first: { marker: 'db' }, second: { marker: 'db' } },
  });
  expect(unread).toEqual([]);
});

test('an unquoted 3.10 is named as the cause, and is not taken for 3.1 or 3.10', async () => {
  const text = workflowOf([PYTHON, PIP, 'pytest']).replace('"3.12"', '3.10');
  expect(await whyNoSuite({ [CI]: text })).toMatch(/unquoted 3\.10 as the number 3\.1/);
});

const laughs = range(9).map((level) => `a${level + 1}: &a${level + 1} [${Array(9).fill(`*a${level}`)}]`);

test.each<[string, string | Uint8Array, RegExp]>([
  ['empty', '', /unexpected form/],
  ['broken', 'jobs:\n\tx: [', /not valid YAML/],
  ['UTF-16', Buffer.from('\uFEFFjobs: {}', 'utf16le'), /not UTF-8/],
  ['a repeated key', 'jobs: {}\njobs: {}', /"jobs" is repeated/],
  ['a merge key', 'a: &a {}\njobs: { <<: *a }', /merge keys/],
  ['large', `#${'x'.repeat(300_000)}`, /256 KiB/],
  ['deep', `jobs: ${'['.repeat(40)}${']'.repeat(40)}`, /deeper than the limit/],
  ['very deep', `jobs: ${'['.repeat(50_000)}${']'.repeat(50_000)}`, /deeper than the limit/],
  ['circular', 'jobs: &a { x: *a }', /refers to itself/],
  ['many aliases', `a: &a 1\njobs: [${Array(101).fill('*a')}]`, /100 aliases/],
  ['nested aliases', ['a0: &a0 [x]', ...laughs].join('\n'), /alias/],
  [
    'a large matrix',
    workflowOf(['pytest'], { strategy: { matrix: { a: range(99), b: range(99) } } }),
    /256 combinations/,
  ],
  [
    'a computed matrix',
    workflowOf(['pytest'], { strategy: { matrix: '${{ fromJSON(needs.a.outputs.b) }}' } }),
    /computed/,
  ],
  ['a large job', workflowOf([`pytest #${'x'.repeat(9000)}`], { strategy: { matrix: { a: range(256) } } }), /2 MiB/],
  ['many runs', workflowOf(['pytest\n'.repeat(5000)]), /32 test runs/],
  ['many commands', workflowOf(['uv sync\n'.repeat(5000), 'pytest']), /500 commands/],
  ['many suites', workflowOf(['pytest ${{ matrix.a }}'], { strategy: { matrix: { a: range(65) } } }), /64 suites/],
  ['many jobs', `jobs: { ${range(129).map((id) => `j${id}: {}`)} }`, /128 keys/],
  ['a reusable workflow', 'jobs: { unit: { uses: ./tests.yml } }', /calls another workflow/],
  ['Windows only', workflowOf(['pytest'], { 'runs-on': 'windows-latest' }), /never runs on Linux/],
])('a workflow that is refused (%s) says why, in init and in drift', async (_, text, reason) => {
  expect(await whyNoSuite({ [CI]: text })).toMatch(reason);
  const findings = await driftOf('[python]\nversion = "3.12"\n[suites.a]\njob = "ci.yml#unit"', { [CI]: text });
  expect(findings).toMatchObject([{ kind: 'unknown', message: expect.stringMatching(reason) }]);
});

test('a value that doubles and a script that calls itself stop at their limits', async () => {
  expect(await whyNoSuite(treeOf([`a=x\n${'a=$a$a\n'.repeat(60)}pytest`]))).toMatch(/64 KiB/);
  const tree = { 'again.sh': 'bash again.sh\n'.repeat(2) };
  expect(await whyNoSuite(treeOf(['bash again.sh', 'pytest'], {}, tree))).toMatch(/nested scripts/);
});

test('include extends the combinations that it fits, and otherwise adds one', () => {
  const include = [{ speed: 'slow' }, { db: 'pg', speed: 'fast' }, { db: 'none' }, { db: 'none', note: 1 }];
  expect(combinationsOf({ db: ['pg', 'lite'], include })).toEqual([
    { db: 'pg', speed: 'fast' },
    { db: 'lite', speed: 'slow' },
    { db: 'none' },
    { db: 'none', note: 1 },
  ]);
});

test('an expression that needs no runner can give a matrix', async () => {
  const job = { strategy: { matrix: { mode: '${{ fromJSON(\'["a"]\') }}' } } };
  expect((await importSteps([PIP, 'pytest -m ${{ matrix.mode }}'], job)).suite.marker).toBe('a');
});
