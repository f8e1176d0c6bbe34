import { expect, test } from 'vitest';
import { runIn } from '../../support/cli.ts';
import { createProject } from '../../support/project.ts';
import { commandConfig, projectOf, see } from './support.ts';

test('the checkout has no __pycache__ until the tests make one, although nothing is compiled in the run', async () => {
  const project = createProject({
    'examples/first.py': '',
    'lib.py': '',
    'conftest.py': `import sys
compiled = []
sys.addaudithook(lambda event, args: event == "compile" and compiled.append(str(args[1])))
`,
    'test_examples.py': `import os, pathlib, pytest, conftest, lib

@pytest.mark.parametrize("example", pathlib.Path("examples").iterdir(), ids=str)
def test_example(example):
    assert os.path.exists(lib.__cached__)
    assert [name for name in conftest.compiled if name.startswith("/workspace")] == []
`,
    // More changes than a run sends along, so that the image is made from these very files.
    ...Object.fromEntries(Array.from({ length: 101 }, (_, index) => [`data/${index}`, ''])),
  });
  const { suite, log } = await runIn(project.root, ['unit']);
  expect([suite.verdict, suite.cases.map(({ id }) => id)], log).toEqual([
    'passed',
    ['test_examples.py::test_example[examples/first.py]'],
  ]);
});

test('a package that warns as it is compiled is silent after `requirements`, as after pip, and warns after uv', async () => {
  const command = 'python -W error -c "import docopt; print(docopt.__version__)"';
  const project = projectOf(commandConfig(command, 'requirements = "r.txt"'), { 'r.txt': 'docopt==0.6.2\n' });
  expect((await see(project)).said).toBe('0.6.2');
  project.write({ 'contracts.toml': commandConfig(command, 'install = ["uv pip install -r r.txt"]') });
  expect((await see(project)).said).toContain('SyntaxError');
});

test("a compiler and libpq's headers come when a build calls for them, even one that could do without", async () => {
  const command = 'python -c "import fast; print(fast.version > 0)" 2>/dev/null || command -v gcc || echo no compiler';
  const project = projectOf(commandConfig(command, 'requirements = "r.txt"'), {
    'r.txt': './fast-package\n',
    'fast-package/setup.py': `import setuptools
extension = setuptools.Extension("fast", ["fast.c"], libraries=["pq"], optional=True)
setuptools.setup(name="fast", version="1", ext_modules=[extension])`,
    'fast-package/fast.c': `#include <Python.h>
#include <postgresql/libpq-fe.h>
static PyModuleDef definition = {PyModuleDef_HEAD_INIT, "fast"};
PyMODINIT_FUNC PyInit_fast(void) {
  PyObject *module = PyModule_Create(&definition);
  PyModule_AddIntConstant(module, "version", PQlibVersion());
  return module;
}`,
  });
  expect((await see(project)).said).toBe('True');
  expect((await see(project)).receipt.phases).toEqual([]);
  expect((await see(project.write({ 'r.txt': '# nothing\n' }))).said).toBe('no compiler');
});

test.each([
  ['3.7', 2, /the oldest that can is 3\.8/],
  ['3.99', 3, /conda-forge has no such version/],
])('Python %s cannot be supplied, and the error says so', async (version, exitCode, message) => {
  const outcome = await see(projectOf(commandConfig('true').replace('3.12', version)));
  expect([outcome.exitCode, outcome.said]).toEqual([exitCode, expect.stringMatching(message)]);
});
