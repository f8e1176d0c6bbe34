import { ini, marked, py, type Scenarios, TWO_CASES } from './scenario.ts';

const EXCUSES = {
  'test_excuses.py': marked`
    import unittest
    @pytest.fixture
    def absent(): pytest.skip("no server")
    @pytest.fixture
    def leaving():
        yield
        pytest.skip("too late")
    def test_pass(): pass
    @pytest.mark.skip
    def test_mark(): pass
    def test_call(): pytest.importorskip("no_such_driver")
    def test_setup(absent): pass
    def test_teardown(leaving): pass
    @pytest.mark.xfail
    def test_xfail(): assert False
    @pytest.mark.xfail(run=False)
    def test_xfail_unrun(): pass
    def test_xfail_call(): pytest.xfail("later")
    @pytest.mark.xfail
    def test_xpass(): pass
    @pytest.mark.xfail(False, reason="another platform")
    def test_xfail_inactive(): pass
    class Old(unittest.TestCase):
        @unittest.skip("no")
        def test_skip(self): pass
        @unittest.expectedFailure
        def test_expected(self): self.fail()
        def test_subtest(self):
            with self.subTest(): self.skipTest("no")`,
};

const EXCUSED = {
  exitCode: 0,
  codes: ['skipped', 'xfailed', 'xpassed'],
  outcomes: {
    test_pass: 'passed',
    test_mark: 'skipped',
    test_call: 'skipped',
    test_setup: 'skipped',
    test_teardown: 'skipped',
    test_xfail: 'xfailed',
    test_xfail_unrun: 'xfailed',
    test_xfail_call: 'xfailed',
    test_xpass: 'xpassed',
    test_xfail_inactive: 'passed',
    'Old::test_skip': 'skipped',
    'Old::test_expected': 'xfailed',
    'Old::test_subtest': 'skipped',
  },
} satisfies Partial<Scenarios[string]>;

const GPU = {
  'test_gpu.py': marked`
    @pytest.mark.contract("render")
    @pytest.mark.parametrize("device", ["cuda"])
    def test_gpu(device): pytest.skip("needs a GPU")`,
};

export const outcomes: Scenarios = {
  'skips and xfails of every kind': { files: EXCUSES, ...EXCUSED },
  'the same under xdist': { files: EXCUSES, args: ['-p', 'xdist.plugin', '-n2'], ...EXCUSED },
  'failures in each phase': {
    files: {
      'test_fail.py': marked`
        def test_call(): assert 1 == 2
        @pytest.fixture
        def before(): raise OSError("refused")
        @pytest.fixture
        def after():
            yield
            raise OSError("leak")
        def test_setup(before): pass
        def test_teardown(after): pass
        @pytest.mark.xfail(strict=True)
        def test_strict(): pass`,
    },
    codes: ['error', 'failed', 'xpassed'],
    outcomes: { test_call: 'failed', test_setup: 'error', test_teardown: 'error', test_strict: 'xpassed' },
    judgement: {
      problems: [
        { message: 'test_fail.py::test_call failed: assert 1 == 2', file: 'test_fail.py', line: 2 },
        { message: 'test_fail.py::test_setup failed in setup: OSError: refused', line: 4 },
        { message: 'test_fail.py::test_teardown failed in teardown: OSError: leak', line: 8 },
        { message: 'test_fail.py::test_strict passed under an xfail mark' },
      ],
    },
  },
  'an xfail mark under --runxfail': {
    files: {
      'test_x.py': marked`
        @pytest.mark.xfail
        def test_x(): pass`,
    },
    args: ['--runxfail'],
    exitCode: 0,
    codes: ['xpassed'],
  },
  'an empty parameter set': {
    files: {
      ...TWO_CASES,
      'test_empty.py': marked`
        @pytest.mark.parametrize("url", [])
        def test_none(url): pass`,
    },
    exitCode: 0,
    codes: ['skipped'],
  },
  subtests: {
    files: {
      'test_sub.py': marked`
        import unittest
        def test_pass(subtests):
            with subtests.test(): pass
        def test_fail(subtests):
            with subtests.test(): assert False
            with subtests.test(): pass
        def test_skip(subtests):
            with subtests.test(): pytest.skip("no")
        def test_xfail(subtests):
            with subtests.test(): pytest.xfail("no")
        class Old(unittest.TestCase):
            def test_fail(self):
                with self.subTest(): self.fail()`,
    },
    codes: ['failed', 'skipped', 'xfailed'],
    outcomes: {
      test_pass: 'passed',
      test_fail: 'failed',
      test_skip: 'skipped',
      test_xfail: 'xfailed',
      'Old::test_fail': 'failed',
    },
  },
  'a retry by pytest-rerunfailures': {
    files: {
      'test_retry.py': marked`
        import itertools
        calls, setups = itertools.count(), itertools.count()
        @pytest.fixture
        def shaky(): assert next(setups)
        def test_call(): assert next(calls)
        def test_setup(shaky): pass
        def test_steady(): pass`,
    },
    args: ['-p', 'pytest_rerunfailures', '--reruns=1'],
    exitCode: 0,
    codes: ['retried'],
    outcomes: { test_call: 'retried', test_setup: 'retried', test_steady: 'passed' },
  },
  'a retry by flaky, which publishes no failure': {
    files: {
      'test_retry.py': marked`
        import flaky, itertools
        calls = itertools.count()
        @flaky.flaky
        def test_call(): assert next(calls)`,
    },
    args: ['-p', 'flaky.flaky_pytest_plugin'],
    exitCode: 0,
    codes: ['retried'],
  },
  'unittest methods whose body never runs': {
    files: {
      'test_lazy.py': marked`
        import functools, unittest
        def traced(function):
            return functools.wraps(function)(lambda self: function(self))
        class Plain(unittest.TestCase):
            async def test_async(self): assert False
            def test_generator(self): yield
        class Loop(unittest.IsolatedAsyncioTestCase):
            async def test_awaited(self): pass
            @traced
            async def test_wrapped(self): assert False`,
    },
    codes: ['failed'],
    outcomes: {
      'Plain::test_async': 'failed',
      'Plain::test_generator': 'failed',
      'Loop::test_awaited': 'passed',
      'Loop::test_wrapped': 'failed',
    },
  },
  'an async function with no plugin to await it': {
    files: { 'test_async.py': marked`async def test_async(): pass` },
    codes: ['failed'],
  },
  'asserts that PYTHONOPTIMIZE removed': {
    files: { 'test_o.py': marked`def test_o(): assert False`, 'pytest.ini': ini('addopts = --assert=plain') },
    env: { PYTHONOPTIMIZE: '1' },
    exitCode: 0,
    codes: ['optimized'],
  },
  'allowed skips, by id and by reason': {
    files: { ...TWO_CASES, ...GPU, 'test_tpu.py': marked`pytest.skip("needs a TPU", allow_module_level=True)` },
    rules: { allow_skips: ['*::test_gpu[cuda]', 'needs a TPU'] },
    judgement: { allowedSkips: ['test_tpu.py', 'test_gpu.py::test_gpu[cuda]'] },
  },
  'allowed xfails of every kind, which excuse no skip': {
    files: EXCUSES,
    rules: { allow_xfails: ['*'] },
    codes: ['skipped'],
    outcomes: EXCUSED.outcomes,
    judgement: {
      allowedSkips: ['test_xfail', 'test_xfail_unrun', 'test_xfail_call', 'test_xpass', 'Old::test_expected'].map(
        (name) => `test_excuses.py::${name}`,
      ),
    },
  },
  'an allowed xfail that passes against a strict mark, which pytest itself fails': {
    files: {
      ...TWO_CASES,
      'test_x.py': marked`
        @pytest.mark.xfail(strict=True)
        def test_x(): pass`,
    },
    rules: { allow_xfails: ['*'] },
    codes: ['exit-status'],
  },
  'an allowed skip meets no obligation': {
    files: { ...TWO_CASES, ...GPU },
    rules: { allow_skips: ['needs a *'], contracts: ['render'] },
    exitCode: 0,
    codes: ['unmet-obligation'],
  },
  'a hook that turns a failure into a pass': {
    files: {
      'test_f.py': marked`def test_f(): assert False`,
      'conftest.py': py`
        @pytest.hookimpl(hookwrapper=True)
        def pytest_runtest_makereport():
            (yield).get_result().outcome = "passed"`,
    },
    exitCode: 0,
    codes: ['failed'],
  },
};
