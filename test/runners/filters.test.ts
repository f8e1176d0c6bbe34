import { expect, test } from 'vitest';
import { findFilter } from '../../src/runners/pytest/filters.ts';

test.each([
  ['-k name', '-k'],
  ['-kname', '-kname'],
  ['-q -xk name', '-xk'],
  ['-vvmslow', '-vvmslow'],
  ['--deselect=a.py::b', '--deselect=a.py::b'],
  ['--tb short --lf', '--lf'],
  ['--sw', '--sw'],
  ['--cov --ignore tests/db', '--ignore'],
  ['--ignore-glob=*_db.py', '--ignore-glob=*_db.py'],
  ['--co', '--co'],
  ['--setup-plan', '--setup-plan'],
  ['-h', '-h'],
  ['tests/db', 'tests/db'],
  ['-x tests/db', 'tests/db'],
  ['--verbose tests/db', 'tests/db'],
  ['-n2 tests/db', 'tests/db'],
  ['--tb=short tests/db', 'tests/db'],
  ['--live tests/test_a.py::test_b[x=1]', 'tests/test_a.py::test_b[x=1]'],
  ['-- tests/db', 'tests/db'],
  ['@args.txt', '@args.txt'],
  ['--tb @args.txt', '@args.txt'],
  ['-o python_functions=test_a', '-o'],
  ['-qotestpaths=db', '-qotestpaths=db'],
  ['-o=addopts=', '-o=addopts='],
  ['--override-ini=norecursedirs=db', '--override-ini=norecursedirs=db'],
  ['-c other.ini', '-c'],
  ['--rootdir=sub', '--rootdir=sub'],
  ['-p no:contractbox_plugin', '-p'],
  ['-pno:unittest', '-pno:unittest'],
  ['--required-suite other', '--required-suite'],
])('%s is refused for %s', (line, argument) => {
  expect(findFilter(line.split(' '))).toBe(argument);
});

test.each([
  '-xvvs --tb short --maxfail 1',
  '-n 2 --dist loadgroup',
  '-p no:cacheprovider -pno:warnings',
  '--durations 5 --verbosity -1',
  '--cov pkg --cov-report term-missing --cov',
  '-rfEk -r fs',
  '-W error::DeprecationWarning -Wignore::pkg.Warning --pythonwarnings ignore::UserWarning',
  '-o log_cli=true --override-ini junit_family=xunit2',
  '--ff --color yes --keep-duplicates',
])('%s is harmless', (line) => {
  expect(findFilter(line.split(' '))).toBeUndefined();
});
