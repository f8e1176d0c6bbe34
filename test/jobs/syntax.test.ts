import { readFileSync } from 'node:fs';
import path from 'node:path';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { toolkitRoot } from '../../src/host/folders.ts';
import { requirementOf } from '../../src/jobs/actions/setup/python.ts';
import { ACTIONS } from '../../src/jobs/actions/table.ts';
import { findPython, nodeFor } from '../../src/jobs/machine/versions.ts';
import { parseAssignments } from '../../src/jobs/steps/command-files.ts';
import { findMissing } from '../../src/jobs/steps/missing.ts';
import { commandFor } from '../../src/jobs/steps/shells.ts';
import { commandFilter, type Requests } from '../../src/jobs/steps/workflow-commands.ts';

test.each([
  ['3.10', '3.10'],
  ['3.10.x', '3.10'],
  ['3.12.4', '3.12.4'],
  ['3.13t', '3.13t'],
  ['3.14-dev', '3.14'],
  ['cpython-3.11', '3.11'],
  ['>=3.9,<3.13', '3.12'],
  ['>=3.9,!=3.12.*,<3.13', '3.11'],
  ['~=3.11.2', '3.11'],
  ['==3.11.*', '3.11'],
  ['3.9 - 3.10', '3.10'],
  ['>=3.11,<3.11.5', undefined],
  ['pypy3.10', undefined],
  ['pypy-3.10', undefined],
  ['graalpy-24', undefined],
  ['2.7', undefined],
  ['3.15.0-rc.1', undefined],
  ['3.12; rm -rf /', undefined],
])('the Python for %s is %s', (request, version) => {
  expect(findPython(request)).toBe(version);
});

test('versions of Node and of tools', () => {
  expect(['v20.11.1', '20.x', 'lts/iron', '>=18 <21', 'node'].map(nodeFor)).toEqual([
    '20.11.1',
    '20',
    '20',
    '20',
    'latest',
  ]);
  expect(() => nodeFor('21-nightly')).toThrow('cannot be supplied');
  expect(['0.5.x', '0.5.3', '>=0.4 <0.6'].map((version) => requirementOf('uv', version))).toEqual([
    'uv==0.5.*',
    'uv==0.5.3',
    'uv>=0.4,<0.6',
  ]);
});

test('a command file is read by the first of = and <<', () => {
  const text = 'A=1<<2\n\nB<<x=y\nx\n\nx=y\nC=\nD<<E\nE';
  expect(parseAssignments(text, 'GITHUB_ENV')).toEqual({ A: '1<<2', B: 'x\n', C: '', D: '' });
});

test('a custom shell gets the script in place of {0}', () => {
  expect(commandFor('uv run "a b" {0}', '/s').command).toEqual(['uv', 'run', 'a b', '/s']);
  expect(commandFor('bash -l {0}', '/s')).toEqual({ file: '/s.sh', command: ['bash', '-l', '/s.sh'] });
});

test('commands and masks work however the output is cut into pieces', () => {
  const lines = [
    ...['before é', '::add-mask::sé%25cret', 'a sé%cret b ::set-output name=no::x', '  ::set-output name=a::1::2\r'],
    ...['::stop-commands::pause', '::set-output name=b::2', '::pause::', '::group::Title', '::error::sé%cret', 'sé%cr'],
  ];
  const bytes = Buffer.from(lines.join('\n'));
  const property = fc.property(fc.array(fc.nat(bytes.length)), (cuts) => {
    const requests: Requests = { masks: [], outputs: {} };
    const filter = commandFilter(requests);
    const ends = [...cuts.toSorted((a, b) => a - b), bytes.length];
    const shown = ends.map((end, index) => filter.pass(bytes.subarray(ends[index - 1] ?? 0, end)));
    expect(Buffer.concat([...shown, filter.end()]).toString()).toBe(
      'before é\na *** b ::set-output name=no::x\n::set-output name=b::2\n::pause::\nTitle\n::error::***\nsé%cr',
    );
    expect(requests.outputs).toEqual({ a: '1::2' });
  });
  fc.assert(property, { seed: 1 });
});

test('the manual lists each action with the inputs that it honours', () => {
  const rows = readFileSync(path.join(toolkitRoot, 'docs', 'jobs.md'), 'utf8').split('\n');
  for (const [name, { inputs }] of Object.entries(ACTIONS)) {
    const listed = rows.find((row) => row.includes(`\`${name}\``))?.split('|')[2];
    expect(listed?.match(/[\w-]+/g)?.sort() ?? listed?.trim(), name).toEqual(
      inputs.length > 0 ? inputs.toSorted() : '',
    );
  }
});

test.each([
  ["fatal: unable to access 'https://github.com/psf/black/': Could not resolve host: github.com", 'github.com'],
  ['curl: (6) Could not resolve host: raw.githubusercontent.com', 'raw.githubusercontent.com'],
  ['sudo: systemctl: command not found', 'systemctl'],
  ['E: Unable to locate package language-pack-de', 'language-pack-de'],
  ["fatal: unable to access 'https://github.com/a/b/': The requested URL returned error: 403", undefined],
  ['step-1.sh: line 1: pytest: command not found', undefined],
])('after "%s", what the machine lacks is %s', (output, lack) => {
  expect(findMissing(output)).toEqual(lack && expect.stringContaining(lack));
});
