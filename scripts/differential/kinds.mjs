// The small projects that the differential test changes. Each file is used by the install in a way of its own.
import { dependenciesOn, lockOf, wheelOf } from './index.mjs';

/**
 * @typedef {import('./index.mjs').Wheel} Wheel
 * @typedef {Record<string, string | Buffer>} Files
 * @typedef {object} Kind
 * @property {Files} files
 * @property {Files} additions Files that a change may add.
 * @property {(pins: Wheel[], digit: number) => Files} locks The files that choose its dependencies.
 */

const VALUE = 'VALUE = 1\n';

/** Two versions of each. The last two share a file, as `jwt` and `PyJWT` do. Leaving out two gives a lock too small to share. */
export const LIBRARIES = [...'abcdefghijklmnopqrst'].map((letter, index) =>
  ['1.0', '2.0'].map((version) =>
    wheelOf(`lib${letter}`, version, {
      [`lib${letter}/__init__.py`]: `VERSION = "${version}"\n`,
      [`lib${letter}/only_${version[0]}/code.py`]: VALUE,
      ...(index >= 18 && { 'common/__init__.py': VALUE }),
    }),
  ),
);

/** Prints every file that a test could see. Bytecode and uv's own records hold times, so only their names count. */
const LISTING = `find /opt/venv /workspace /builds \\( -name .git -o -name .bytecode \\) -prune -o -printf '%p %M %l\\n' \\
-type f ! -name '*.pyc' ! -name uv_cache.json ! -name RECORD -exec cksum {} + 2>&1 | LC_ALL=C sort`;

const configOf = (/** @type {string} */ tables, /** @type {string} */ check, suite = '') =>
  `${tables}\n[suites.files]\nrun = [${JSON.stringify(LISTING)}, ${JSON.stringify(check)}]\n${suite}\n`;

const python = (more = '') => `[python]\nversion = "3.12"\n${more}`;
const pinsOf = (/** @type {Wheel[]} */ wheels) => wheels.map(({ name, version }) => `${name}==${version}\n`).join('');

/** @param {string} backend @param {string} settings @param {Files} additions @returns {Kind} */
function uvKind(backend, settings, additions) {
  const isDynamic = backend !== 'uv_build';
  return {
    files: {
      'contracts.toml': configOf(python(), 'python -Bc "import app.prices, liba; assert app.prices.VALUE < 9"'),
      'README.md': VALUE,
      'src/app/__init__.py': '__version__ = "1.1"\n',
      'src/app/prices.py': VALUE,
      'src/app/data/table.txt': VALUE,
      'scripts/tool': `#!/bin/sh\n# ${VALUE}`,
      'tests/test_app.py': VALUE,
    },
    additions: { 'src/app/new.py': VALUE, 'src/other/__init__.py': VALUE, LICENSE: VALUE, ...additions },
    locks: (pins) => ({
      'pyproject.toml': `[project]
name = "app"
${isDynamic ? 'dynamic = ["version"]' : 'version = "1.0"'}
readme = "README.md"
requires-python = ">=3.12"
${dependenciesOn(pins)}
[build-system]
requires = ["${backend}"]
${settings}\n`,
      'uv.lock': lockOf(pins, `${isDynamic ? '' : 'version = "1.0"\n'}source = { editable = "." }`),
    }),
  };
}

const INSTALL_SCRIPT = `out=/opt/venv/made
mkdir $out
uv pip install --quiet -r pins.txt
[ ! -f optional/dev.txt ] || touch $out/dev
[ ! -x flags/tool ] || touch $out/executable
[ ! -s flags/filled ] || touch $out/filled
[ ! -d optional/plugins ] || touch $out/plugins
stat -c %s flags/measured >$out/size || true
ln inputs/linked $out/linked || true
sed -i s/VALUE/REWRITTEN/ inputs/rewritten || true
echo replaced >inputs/new && mv inputs/new inputs/replaced
rm -f inputs/removed
[ ! -d assets ] || mv assets $out/assets
echo listed/* >$out/listed
(cd nested && cat ../inputs/read >$out/read) || true
`;

const WORKFLOW = `on: push
jobs:
  check:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
        with: { fetch-depth: 0 }
`;

const filled = (/** @type {string[]} */ ...names) => Object.fromEntries(names.map((name) => [name, VALUE]));

/** @type {Kind} */
const script = {
  files: {
    'contracts.toml': configOf(python('install = ["sh -e install.sh"]'), '! grep -r 9 /opt/venv/made/read'),
    'install.sh': INSTALL_SCRIPT,
    ...filled('flags/tool', 'flags/filled', 'flags/measured', 'assets/a', 'assets/deep/b', 'listed/a', 'nested/a'),
    ...filled(...['linked', 'rewritten', 'replaced', 'removed', 'read', 'unused'].map((name) => `inputs/${name}`)),
  },
  additions: filled('optional/dev.txt', 'optional/plugins/a', 'assets/deep/c', 'listed/b', 'inputs/new', 'notes.md'),
  locks: (pins) => ({ 'pins.txt': pinsOf(pins.slice(0, 2)) }),
};

const goPackage = (/** @type {string} */ name) => `package ${name}\n\nconst VALUE = 1\n`;

/** @type {Record<string, Kind>} */
export const KINDS = {
  setuptools: uvKind(
    'setuptools',
    `build-backend = "setuptools.build_meta"
[tool.setuptools]
script-files = ["scripts/tool"]
dynamic = { version = { attr = "app.__version__" } }`,
    { 'MANIFEST.in': 'graft tests\n', 'setup.cfg': '[egg_info]\ntag_build = .dev1\n' },
  ),
  hatchling: uvKind(
    'hatchling',
    `build-backend = "hatchling.build"
[tool.hatch]
version = { path = "src/app/__init__.py" }
build.targets.wheel.shared-data = { "src/app/data" = "share/app" }`,
    { 'src/app/data/more.txt': VALUE, 'app/__init__.py': VALUE },
  ),
  uv_build: uvKind('uv_build', 'build-backend = "uv_build"\n[tool.uv.build-backend]\ndata = { scripts = "scripts" }', {
    'scripts/more': VALUE,
    'uv.toml': 'no-build-package = ["app"]\n',
  }),
  requirements: {
    files: {
      'contracts.toml': configOf(python('requirements = "requirements.txt"'), 'python -Bc "import liba, code_here"'),
      'requirements.txt': '-r more/pins.txt\n',
      'code_here.py': VALUE,
      'wheels/README': VALUE,
    },
    additions: { 'wheels/local-2.0-py3-none-any.whl': wheelOf('local', '2.0').bytes, 'notes.md': VALUE },
    locks: (pins, digit) => ({
      'more/pins.txt': pinsOf(pins.slice(0, 3)) + (digit % 4 === 0 ? '' : '--find-links ../wheels\nlocal\n'),
      'wheels/local-1.0-py3-none-any.whl': wheelOf('local', '1.0', { 'local.py': `VALUE = ${digit}\n` }).bytes,
    }),
  },
  script,
  history: {
    ...script,
    files: {
      'contracts.toml': configOf(python('install = ["sh -e install.sh"]'), 'true', 'job = "ci.yml#check"'),
      '.github/workflows/ci.yml': WORKFLOW,
      'install.sh': 'git describe --tags --always --dirty >/opt/venv/version\ngit ls-files >/opt/venv/files\n',
      ...filled('code.py', 'docs/page.md'),
    },
  },
  go: {
    files: {
      'contracts.toml': configOf(
        '[builds.app]\ngo = "1.26.8"\npath = "."',
        '"$APP"',
        'env = { APP = "${builds.app}" }',
      ),
      'main.go': 'package main\n\nimport api "app/api/v1"\n\nfunc main() { println(api.VALUE, tagged, text) }\n',
      'tagged.go': '//go:build !windows\n\npackage main\n\nconst tagged = 1 // VALUE = 1\n',
      'text.go': 'package main\n\nimport _ "embed"\n\n//go:embed text.txt\nvar text string\n',
      'text.txt': VALUE,
      'api/v1/api.go': goPackage('api'),
      'api/v2/api.go': goPackage('api'),
      'docs/page.md': VALUE,
    },
    additions: { 'start.go': 'package main\n\nfunc init() { println(1) }\n', 'api/v1/twice.go': goPackage('api') },
    locks: (_pins, digit) => ({ 'go.mod': `module app\n\ngo 1.2${(digit % 5) + 2}\n` }),
  },
};
