import { ini, marked, py, type Scenario, type Scenarios, TWO_CASES } from './scenario.ts';

const MIXED = {
  'test_mixed.py': py`
    @pytest.mark.contract("round_trip", "order")
    @pytest.mark.parametrize("engine", ["sqlite", pytest.param("测试", marks=pytest.mark.db, id="pg")])
    def test_store(engine): assert engine != "sqlite"
    def test_sibling(): assert False`,
};

const SKIPPING = py`pytest.importorskip("no_such_driver")`;

const QUICK_AND_SLOW = {
  'test_e.py': py`
    def test_quick(): pass
    @pytest.mark.slow
    def test_slow(): assert False`,
  'test_slow.py': `${SKIPPING}pytestmark = pytest.mark.slow`,
};

/** A conftest whose hook marks the cases for which the condition holds. */
const marking = (condition: string, mark = 'db') => `def pytest_collection_modifyitems(items):
    for item in items:
        if ${condition}: item.add_marker("${mark}")`;

const withAddopts = (addopts: string, codes: string[]): Scenario => ({
  files: { ...TWO_CASES, 'pytest.ini': ini(`addopts = ${addopts}`) },
  exitCode: 0,
  codes,
});

const withHook = (conftest: string): Scenario => ({
  files: { ...TWO_CASES, 'conftest.py': conftest },
  exitCode: 0,
  codes: ['deselected'],
  judgement: { problems: [{ file: 'test_two.py', line: 4 }] },
});

export const selection: Scenarios = {
  'a parameter marked alone, under strict markers and fatal warnings': {
    files: { ...MIXED, 'pytest.ini': ini('addopts = --strict-markers', 'filterwarnings = error') },
    env: { PYTHONDEVMODE: '1' },
    rules: { contracts: ['round_trip'] },
    judgement: {
      cases: [{ id: 'test_mixed.py::test_store[pg]', outcome: 'passed', contracts: ['round_trip', 'order'] }],
      obligations: [{ name: 'round_trip', met: true }],
    },
  },
  'an obligation with no case': {
    files: MIXED,
    rules: { contracts: ['gone'] },
    exitCode: 0,
    codes: ['missing-obligation'],
  },
  'nothing selected': { files: MIXED, rules: { marker: 'other' }, codes: ['nothing-selected'] },
  'a marker expression, which replaces -m in addopts': {
    files: {
      'test_e.py': marked`
        def test_quick(): pass
        @pytest.mark.slow
        def test_slow(): assert False`,
      'test_slow.py': `${SKIPPING}pytestmark = [pytest.mark.db, pytest.mark.slow]`,
      'pytest.ini': ini('addopts = --strict-markers -m "not db"'),
    },
    rules: { marker: 'db and not (slow)' },
    outcomes: { test_quick: 'passed' },
  },
  'no marker selects every case under the paths': {
    files: {
      'unit/test_u.py': py`def test_u(): pass`,
      'test_skipped.py': SKIPPING,
      'test_ignored.py': '',
      'conftest.py': 'collect_ignore = ["test_ignored.py"]',
    },
    rules: { marker: false },
    paths: ['unit'],
    outcomes: { test_u: 'passed' },
  },
  'no marker leaves out what -m in addopts does, as a plain pytest would': {
    files: { ...QUICK_AND_SLOW, 'pytest.ini': ini('addopts = -m "not slow"') },
    rules: { marker: false },
    outcomes: { test_quick: 'passed' },
  },
  'no marker, and -m in PYTEST_ADDOPTS': {
    files: QUICK_AND_SLOW,
    rules: { marker: false },
    env: { PYTEST_ADDOPTS: '-m "not slow"' },
    exitCode: 0,
    codes: ['filtered'],
  },
  'no marker, and a conftest that sets one': {
    files: { ...QUICK_AND_SLOW, 'conftest.py': 'def pytest_configure(config): config.option.markexpr = "not slow"' },
    rules: { marker: false },
    exitCode: 0,
    codes: ['deselected', 'module-skipped'],
  },
  '--help in addopts': withAddopts('--help', ['filtered', 'unfinished']),
  'a valid selection, only collected': {
    files: MIXED,
    rules: { contracts: ['order'] },
    mode: { collectOnly: true },
    verdict: 'collected',
    outcomes: { 'test_store[pg]': 'not-run' },
  },
  'an invalid selection, only collected': {
    files: MIXED,
    rules: { contracts: ['gone'] },
    mode: { collectOnly: true },
    exitCode: 0,
    codes: ['missing-obligation'],
  },
  '-k in addopts': withAddopts('-k test_a', ['deselected', 'filtered']),
  '--deselect in addopts': withAddopts('--deselect test_two.py::test_b', ['deselected', 'filtered']),
  '--lf in addopts': withAddopts('--lf', ['filtered']),
  '--collect-only in addopts': withAddopts('--collect-only', ['filtered']),
  '--setup-only in addopts': withAddopts('--setup-only', ['filtered', 'not-run']),
  '--setup-plan in addopts': withAddopts('--setup-plan', ['filtered', 'not-run']),
  'a node id in addopts': withAddopts('test_two.py::test_a', ['filtered']),
  'a folder in addopts, which stands for testpaths': withAddopts('.', []),
  '--ignore in PYTEST_ADDOPTS': {
    files: { ...TWO_CASES, ...MIXED },
    env: { PYTEST_ADDOPTS: '--ignore test_mixed.py' },
    exitCode: 0,
    codes: ['filtered'],
  },
  'a path that follows the flag of an unknown plugin': {
    files: {
      'a/test_a.py': marked`def test_a(): pass`,
      'b/test_b.py': marked`def test_b(): assert False`,
      'conftest.py': 'def pytest_addoption(parser): parser.addoption("--live", action="store_true")',
      'pytest.ini': ini('addopts = --junit-prefix a'),
    },
    args: ['--live', 'a'],
    exitCode: 0,
    codes: ['filtered'],
  },
  "--ignore in the suite's own arguments": {
    files: { ...TWO_CASES, 'e2e/test_e.py': marked`def test_e(): assert False`, 'test_old.py': marked`1 / 0` },
    args: ['--ignore', 'e2e', '--ignore-glob=*_old.py'],
  },
  "-m in the suite's own arguments": { files: TWO_CASES, args: ['-m', 'contract'], exitCode: 0, codes: ['deselected'] },
  'a hook that drops a case in silence': withHook('def pytest_collection_modifyitems(items): items.pop()'),
  'a hook that deselects a case': withHook(
    'def pytest_collection_modifyitems(config, items): config.hook.pytest_deselected(items=[items.pop()])',
  ),
  'modules that skip themselves without the marker': {
    files: {
      ...TWO_CASES,
      'test_other.py': `${SKIPPING}# pytest.mark.db\npytestmark = pytest.mark.web\ndb = "pytest.mark.db"`,
      'web/test_web.py': `${SKIPPING}from marks import needs_web\n@needs_web\ndef test_web(): pass`,
      'marks.py': py`
        needs_db = pytest.mark.db
        needs_web = pytest.mark.web`,
    },
  },
  'modules that carry the marker and are skipped whole': {
    files: {
      ...TWO_CASES,
      'test_plain.py': `${SKIPPING}pytestmark = pytest.mark.db`,
      'test_param.py': `${SKIPPING}ENGINES = [pytest.param(1, marks=pytest.mark.db)]`,
      'test_renamed.py': `${SKIPPING}from pytest import mark as m\n@m.db\ndef test_a(): pass`,
      'test_alias.py': `${SKIPPING}from marks import needs_db\n@needs_db\ndef test_a(): pass`,
      'test_base.py': `${SKIPPING}import marks\nclass TestStore(marks.Base): pass`,
      'test_unittest.py': 'import pytest, unittest\nraise unittest.SkipTest("no")\npytestmark = pytest.mark.db',
      'test_fixture.py': `${SKIPPING}def test_a(engine): pass`,
      'test_ignored.py': marked`def test_a(): pass`,
      'package/__init__.py': SKIPPING,
      'package/test_inside.py': marked`def test_a(): pass`,
      'marks.py': py`
        needs_db = pytest.mark.db
        @needs_db
        class Base: pass`,
      'conftest.py': py`
        collect_ignore = ["test_ignored.py"]
        @pytest.fixture(params=["sqlite", pytest.param("pg", marks=pytest.mark.db)])
        def engine(request): pass`,
    },
    exitCode: 0,
    codes: ['module-skipped'],
    blames: [
      'package/__init__.py',
      ...['alias', 'base', 'fixture', 'ignored', 'param', 'plain', 'renamed', 'unittest'].map(
        (name) => `test_${name}.py`,
      ),
    ],
  },
  'a skipped module that only "paths" names': {
    files: { ...TWO_CASES, 'check_db.py': `${SKIPPING}pytestmark = pytest.mark.db` },
    paths: ['test_two.py', 'check_db.py'],
    codes: ['module-skipped'],
  },
  'a conftest that skips its folder': {
    files: { ...TWO_CASES, 'db/conftest.py': SKIPPING, 'db/deep/test_d.py': marked`def test_d(): pass` },
    exitCode: 0,
    codes: ['module-skipped'],
    judgement: { problems: [{ file: 'db/conftest.py', line: 2 }] },
  },
  'a skipped module in a folder that a hook marks': {
    files: {
      'db/test_a.py': 'def test_a(): pass',
      'db/test_b.py': SKIPPING,
      'unit/test_c.py': SKIPPING,
      'conftest.py': py`
        def pytest_collection_modifyitems(items):
            for item in items:
                if item.path.parent.name == "db": item.add_marker("db")`,
    },
    exitCode: 0,
    codes: ['module-skipped'],
    blames: ['db/test_b.py'],
  },
  'skipped modules below a folder that a hook marks': {
    files: {
      'tests/db/test_a.py': 'def test_a(): pass',
      'tests/db/pg/test_b.py': SKIPPING,
      'tests/db/my/conftest.py': SKIPPING,
      'tests/db/my/test_c.py': 'def test_c(): pass',
      'tests/unit/test_d.py': SKIPPING,
      'conftest.py': marking('item.nodeid.startswith("tests/db/")'),
    },
    exitCode: 0,
    codes: ['module-skipped'],
    blames: ['tests/db/my/conftest.py', 'tests/db/pg/test_b.py'],
  },
  'a hook that marks by fixture, and marks no case that was collected, under xdist': {
    files: {
      ...TWO_CASES,
      'test_pg.py': `${SKIPPING}class TestPg:\n    def test_b(self, database): pass`,
      'test_web.py': `${SKIPPING}def test_c(browser): pass`,
      'conftest.py': marking('"database" in item.fixturenames'),
    },
    args: ['-p', 'xdist.plugin', '-n1'],
    exitCode: 0,
    codes: ['module-skipped'],
    blames: ['test_pg.py'],
  },
  'a skipped module that a hook puts outside the suite': {
    files: { ...TWO_CASES, 'slow/test_s.py': SKIPPING, 'conftest.py': marking('"slow/" in item.nodeid', 'slow') },
    rules: { marker: 'not slow' },
  },
  'a hook that needs the skipped module to decide': {
    files: {
      'test_a.py': 'KIND = "db"\ndef test_a(): pass',
      'pg/test_b.py': SKIPPING,
      'conftest.py': marking('item.module.KIND == "db"'),
    },
    exitCode: 0,
    codes: ['module-skipped'],
  },
};
