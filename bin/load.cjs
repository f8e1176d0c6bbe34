const fs = require('node:fs');
const path = require('node:path');
const vm = require('node:vm');

const BUNDLE = path.join(__dirname, '..', 'dist', 'cli.cjs');

/**
 * Loads the bundle with V8's code cache, which Node 20 has no switch for.
 * @returns {typeof import('../src/cli/start.ts')}
 */
exports.loadCli = () => {
  const source = fs.readFileSync(BUNDLE, 'latin1');
  // A cache holds only the functions that have run, so the commands that must start quickly each have their own.
  const kind = ['check', 'list', '--list'].map((word) => (process.argv.includes(word) ? `-${word}` : '')).join('');
  // V8 checks only the length of the source, so the name carries the bundle's digest, from its first line.
  const cacheFile = `${BUNDLE}.${source.slice(3, 19)}-${process.version}-${process.arch}${kind}.cache`;
  const cachedData = fs.existsSync(cacheFile) ? fs.readFileSync(cacheFile) : undefined;
  const script = new vm.Script(source, { filename: BUNDLE, cachedData });
  const bundle = { exports: /** @type {any} */ ({}) };
  script.runInThisContext()(bundle, require, BUNDLE, path.dirname(BUNDLE));

  process.once('exit', () => {
    if (bundle.exports.wasWholeRun() && (!cachedData || script.cachedDataRejected))
      save(cacheFile, script.createCachedData());
  });
  return bundle.exports;
};

/** @type {(file: string, data: Buffer) => void} */
function save(file, data) {
  try {
    fs.writeFileSync(`${file}.${process.pid}`, data);
    fs.renameSync(`${file}.${process.pid}`, file);
  } catch {
    // An installation that we may not write to is only slower.
  }
}
