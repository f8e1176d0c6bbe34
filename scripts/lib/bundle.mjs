import { createHash } from 'node:crypto';
import { mkdirSync, readdirSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { build } from 'esbuild';
import { root } from './root.mjs';

// dockerode and Testcontainers load these at start for features that we never reach: BuildKit, SSH, Compose, Ryuk.
const UNUSED =
  /^(ssh2|ssh-remote-port-forward|@grpc\/.*|protobufjs|archiver|docker-compose|undici|tar-fs|tmp|properties-reader|get-port)$/;

/** @type {import('esbuild').Plugin} */
const leaveOutUnused = {
  name: 'leave-out-unused',
  setup(bundler) {
    bundler.onResolve({ filter: UNUSED }, (module) => ({ path: module.path, namespace: 'unused' }));
    bundler.onLoad({ filter: /./, namespace: 'unused' }, () => ({ contents: 'module.exports = {};' }));
  },
};

/** The CLI as one file, which starts several times faster than its modules do. bin/load.cjs loads it. Returns the files in it. */
export async function bundleCli() {
  const { outputFiles, metafile } = await build({
    entryPoints: [path.join(root, 'src/cli/start.ts')],
    bundle: true,
    platform: 'node',
    target: 'node20',
    format: 'cjs',
    write: false,
    metafile: true,
    absWorkingDir: root,
    logLevel: 'error',
    minifyWhitespace: true,
    minifySyntax: true,
    lineLimit: 200,
    legalComments: 'none',
    supported: { 'dynamic-import': false },
    define: { 'import.meta.dirname': '__dirname', 'import.meta.url': '__filename' },
    plugins: [leaveOutUnused],
  });
  // As ASCII it needs no decoding. Regular expressions are the only place where esbuild leaves other characters.
  const code = (outputFiles[0]?.text ?? '').replace(
    /[\u0080-\uffff]/g,
    (unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, '0')}`,
  );
  const digest = createHash('sha256').update(code).digest('hex').slice(0, 16);
  const dist = path.join(root, 'dist');
  mkdirSync(dist, { recursive: true });
  for (const name of readdirSync(dist).filter((file) => file.endsWith('.cache') && !file.includes(digest)))
    rmSync(path.join(dist, name), { force: true });
  // Another terminal may be starting from the old one.
  const draft = path.join(dist, `cli.${process.pid}.tmp`);
  writeFileSync(draft, `// ${digest}\n(function (module, require, __filename, __dirname) {${code}\n})`);
  renameSync(draft, path.join(dist, 'cli.cjs'));
  return Object.keys(metafile.inputs);
}
