const words = (text: string): ReadonlySet<string> => new Set(text.trim().split(/\s+/));

/** Options that pick among the collected cases, by the name under which pytest stores them. */
export const CASE_FILTERS = new Map([
  ['keyword', ['-k']],
  ['deselect', ['--deselect']],
  ['lf', ['--lf', '--last-failed']],
  ['stepwise', ['--stepwise', '--sw']],
]);

/** Options with which pytest runs no case, in the same form. */
export const DRY_RUNS = new Map([
  ['collectonly', ['--collect-only', '--collectonly', '--co']],
  ['setuponly', ['--setup-only', '--setuponly']],
  ['setupplan', ['--setup-plan', '--setupplan']],
  ['showfixtures', ['--fixtures', '--funcargs']],
  ['show_fixtures_per_test', ['--fixtures-per-test']],
  ['markers', ['--markers']],
  ['cacheshow', ['--cache-show']],
  ['help', ['--help', '-h']],
  ['version', ['--version', '-V']],
]);

/** A pytest suite cannot pass with one of these, wherever it is given. */
export const NEVER_GREEN: readonly string[] = [...CASE_FILTERS.values(), ...DRY_RUNS.values()].flat();

/** Those, and the options that a project may set for itself but a user may not add to a run. */
export const FILTERS = words(`
  ${NEVER_GREEN.join(' ')}
  -m --ignore --ignore-glob --required-suite --lfnf --last-failed-no-failures
  --sw-skip --stepwise-skip --sw-reset --stepwise-reset -f --looponfail
  -c --config-file --rootdir --confcutdir --noconftest --pyargs
  --testmon --picked --splits --shard-id --test-group --benchmark-only --benchmark-skip
`);

/** Keys of `-o` that change what is collected. */
export const COLLECTION_SETTINGS = words(`
  addopts testpaths norecursedirs python_files python_classes python_functions collect_imported_tests
`);

/** Values of `-p` that turn off the collection, the execution or the record of cases. */
export const ESSENTIAL_PLUGINS = words(`
  no:contractbox_plugin no:python no:unittest no:doctest no:mark no:runner no:main no:skipping
`);

/** Every other short option is a flag, and may start a cluster such as `-xk`. */
export const SHORT_WITH_VALUE = words('-k -m -c -o -p -r -W -n');

/** A word after one of these is a path. After any other long option it is taken for the option's value. */
export const LONG_FLAGS = words(`
  --exitfirst --strict --strict-config --strict-markers --pdb --trace --runxfail --cache-clear
  --ff --failed-first --nf --new-first --verbose --quiet --no-header --no-summary --no-fold-skipped
  --force-short-summary --disable-warnings --disable-pytest-warnings --showlocals --no-showlocals --xfail-tb
  --full-trace --fulltrace --keep-duplicates --keepduplicates --collect-in-virtualenv
  --continue-on-collection-errors --doctest-modules --doctest-ignore-import-errors --doctest-continue-on-failure
  --disable-plugin-autoload --trace-config --traceconfig --setup-show --setupshow
  --no-cov --no-cov-on-fail --cov-append --cov-branch --cov-reset --fail-on-flaky --force-flaky
`);
