import { expect } from 'vitest';
import { marked, py, type Scenarios, TWO_CASES } from './scenario.ts';

const XDIST = ['-p', 'xdist.plugin', '-n2'];

const FORGIVING = py`
  @pytest.hookimpl(trylast=True)
  def pytest_sessionfinish(session): session.exitstatus = 0`;

export const sessions: Scenarios = {
  'os._exit(0) in a case': {
    files: {
      'test_exit.py': marked`
        import os
        def test_a(): pass
        def test_b(): os._exit(0)`,
    },
    exitCode: 0,
    codes: ['not-run', 'unfinished'],
    outcomes: { test_a: 'passed', test_b: 'not-run' },
  },
  'os._exit(0) at import': {
    files: { ...TWO_CASES, 'test_z.py': 'import os; os._exit(0)' },
    exitCode: 0,
    codes: ['unfinished'],
  },
  'pytest.exit(returncode=0) in the last teardown': {
    files: {
      'test_exit.py': marked`
        @pytest.fixture
        def leaving():
            yield
            pytest.exit("enough", returncode=0)
        def test_a(leaving): pass`,
    },
    exitCode: 0,
    codes: ['not-run'],
  },
  'pytest.exit(returncode=0) half way through collection': {
    files: {
      ...TWO_CASES,
      'test_z.py': marked`def test_z(): pass`,
      'conftest.py': py`
        def pytest_collectstart(collector):
            if collector.name == "test_z.py": pytest.exit("enough", returncode=0)`,
    },
    mode: { collectOnly: true },
    exitCode: 0,
    codes: ['unfinished'],
  },
  'a hook that rewrites the exit status': {
    files: { 'test_f.py': marked`def test_f(): assert False`, 'conftest.py': FORGIVING },
    exitCode: 0,
    codes: ['failed'],
  },
  'a collection error, even in an unmarked module': {
    files: { ...TWO_CASES, 'test_broken.py': 'import no_such_driver', 'conftest.py': FORGIVING },
    args: ['--continue-on-collection-errors'],
    exitCode: 0,
    codes: ['collection'],
    judgement: {
      problems: [
        { message: "collecting test_broken.py failed: ModuleNotFoundError: No module named 'no_such_driver'" },
      ],
    },
  },
  'a hook that publishes passes without running anything': {
    files: {
      ...TWO_CASES,
      'conftest.py': py`
        def pytest_runtest_protocol(item):
            for when in ("setup", "call", "teardown"):
                report = pytest.TestReport(item.nodeid, item.location, {}, "passed", None, when)
                item.ihook.pytest_runtest_logreport(report=report)
            return True`,
    },
    exitCode: 0,
    codes: ['not-run'],
  },
  'the plugin cannot be turned off': {
    files: TWO_CASES,
    args: ['-p', 'no:contractbox_plugin'],
    exitCode: 4,
    codes: ['no-events'],
  },
  'a mistyped option': {
    files: TWO_CASES,
    args: ['--verbsoe'],
    codes: ['no-events'],
    judgement: { problems: [{ message: 'pytest stopped: unrecognized arguments: --verbsoe' }] },
  },
  'a conftest that cannot be imported': {
    files: { ...TWO_CASES, 'conftest.py': 'import no_such_driver' },
    codes: ['no-events'],
    judgement: { problems: [{ message: expect.stringMatching(/No module named 'no_such_driver'.*conftest.py/) }] },
  },
  'a path that is not there': {
    files: TWO_CASES,
    paths: ['tets'],
    codes: ['unfinished'],
    judgement: { problems: [{ message: 'pytest stopped: file or directory not found: tets' }] },
  },
  'two cases with one id, of which one runs': {
    files: {
      ...TWO_CASES,
      'conftest.py': py`
        def pytest_collection_modifyitems(items):
            items.append(pytest.Function.from_parent(items[0].parent, name=items[0].name))
        def pytest_runtestloop(session): session.items.pop()`,
    },
    exitCode: 0,
    codes: ['not-run'],
    outcomes: { test_a: 'passed', test_b: 'passed', 'test_a #2': 'not-run' },
  },
  'nested runs of pytest, and patched modules, leave the record alone': {
    files: {
      'test_nested.py': marked`
        @pytest.mark.parametrize("way", ["inprocess", "subprocess"])
        def test_nested(pytester, way):
            pytester.makepyfile(test_inner="def test_inner(): assert False")
            getattr(pytester, "runpytest_" + way)().assert_outcomes(failed=1)
        def test_patched(monkeypatch):
            monkeypatch.setattr("json.dumps", None)
            monkeypatch.chdir("/")`,
    },
    args: ['-p', 'pytester'],
    outcomes: { 'test_nested[inprocess]': 'passed', 'test_nested[subprocess]': 'passed', test_patched: 'passed' },
  },
  'xdist with groups, which rename cases': {
    files: {
      'test_group.py': marked`
        @pytest.mark.xdist_group("one")
        def test_a(): pass
        def test_b(): pass`,
    },
    args: [...XDIST, '--dist=loadgroup'],
    outcomes: { test_a: 'passed', test_b: 'passed' },
  },
  'an xdist worker that dies': {
    files: {
      'test_crash.py': marked`
        import os
        def test_a(): os._exit(0)`,
      'conftest.py': FORGIVING,
    },
    args: [...XDIST, '--max-worker-restart=0'],
    exitCode: 0,
    codes: ['crashed', 'failed'],
  },
};
