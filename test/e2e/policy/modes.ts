import { marked, py, type Scenario, type Scenarios, TWO_CASES } from './scenario.ts';

/** A project with a policy of its own, which refuses filters and has the last word on the status. */
const OWN_POLICY = {
  ...TWO_CASES,
  'test_other.py': 'def test_other(): assert False',
  'conftest.py': py`
    import os
    def pytest_addoption(parser): parser.addoption("--required-suite")
    def pytest_configure(config):
        if config.option.required_suite:
            if config.option.keyword or config.option.markexpr: raise pytest.UsageError("no filters")
            config.option.markexpr = config.option.required_suite
    def pytest_collection_finish():
        if "MISSING" in os.environ: raise pytest.UsageError("an obligation is missing")
    def pytest_sessionfinish(session):
        if "VETO" in os.environ: session.exitstatus = 1`,
};

const watching = (args: string[], outcomes: Scenario['outcomes']): Scenario => ({
  files: {
    'db/test_a.py': marked`
      @pytest.mark.quick
      def test_a(): pass`,
    'db/test_b.py': marked`
      def test_b(): pass
      def test_c(): pass`,
    'db/test_unmarked.py': py`
      @pytest.mark.quick
      def test_unmarked(): assert False`,
    'other/test_outside.py': marked`def test_outside(): assert False`,
  },
  rules: { contracts: ['absent'] },
  paths: ['db'],
  args,
  mode: { filtered: true },
  verdict: 'partial',
  outcomes,
});

export const modes: Scenarios = {
  "a project's policy, with its obligations": {
    files: OWN_POLICY,
    rules: { policy: 'project' },
    outcomes: { test_a: 'passed', test_b: 'passed' },
    judgement: { obligations: [{ name: 'first', met: true }] },
  },
  "a project's policy that says no": {
    files: OWN_POLICY,
    rules: { policy: 'project' },
    env: { VETO: '1' },
    codes: ['exit-status'],
  },
  "a project's policy that misses an obligation": {
    files: OWN_POLICY,
    rules: { policy: 'project' },
    env: { MISSING: '1' },
    exitCode: 4,
    codes: ['exit-status'],
  },
  "a project's policy that overlooks a skipped module": {
    files: { ...OWN_POLICY, 'test_skipped.py': marked`pytest.importorskip("no_such_driver")` },
    rules: { policy: 'project' },
    exitCode: 0,
    codes: ['module-skipped'],
  },
  "watching with -k under a project's policy": {
    files: OWN_POLICY,
    rules: { policy: 'project' },
    args: ['-k', 'test_b or other'],
    mode: { filtered: true },
    verdict: 'partial',
    outcomes: { test_b: 'passed' },
  },
  'watching with -m': watching(['-m', 'quick'], { test_a: 'passed' }),
  'watching a node id': watching(['db/test_b.py::test_c'], { test_c: 'passed' }),
  "watching a path wider than the suite's": watching(['.'], { test_a: 'passed', test_b: 'passed', test_c: 'passed' }),
};
