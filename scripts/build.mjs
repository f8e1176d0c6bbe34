#!/usr/bin/env zx
// Builds all that the package ships. npm runs it before it packs, and when it installs from a Git URL.
import { existsSync, mkdirSync, readFileSync, realpathSync, rmSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { pathToFileURL } from 'node:url';
import { prepare } from './lib/prepare.mjs';
import { root } from './lib/root.mjs';

// The bundled CommonJS packages expect these.
const COMMONJS = `import { createRequire as createBundleRequire } from 'node:module';
const require = createBundleRequire(import.meta.url), __dirname = import.meta.dirname;`;
const SETTINGS = /** @type {const} */ ({
  absWorkingDir: root,
  bundle: true,
  platform: 'node',
  target: 'node20',
  format: 'esm',
  logLevel: 'error',
});

// After `npm ci` nothing is shipped, and the other scripts build what they need.
if (process.env.npm_command === 'ci') process.exit();

const isGlobal = process.env.npm_config_global === 'true' || process.env.npm_config_location === 'global';
// These describe the user's own command, and would misdirect the install of our build tools.
for (const name of ['global', 'location', 'prefix', 'dry_run']) delete process.env[`npm_config_${name}`];
// It installs them if need be.
await prepare();
const { build } = await import('esbuild');
const { $ } = await import('./lib/zx.mjs');
const { bundleCli } = await import('./lib/bundle.mjs');
const { noticesFor } = await import('./lib/notices.mjs');
const [cli, library] = await Promise.all([bundleCli(), bundleLibrary(), emitTypes(), writeSchema()]);
writeFileSync(path.join(root, 'dist', 'NOTICES.txt'), noticesFor([...cli, ...Object.keys(library.metafile.inputs)]));
if (isGlobal) undoLinkToClone();

/** With its dependencies inside, as the CLI has them, so that installing the package compiles and runs nothing. */
function bundleLibrary() {
  return build({
    ...SETTINGS,
    entryPoints: ['src/index.ts'],
    outfile: 'dist/index.js',
    metafile: true,
    banner: { js: COMMONJS },
    // Optional native code of ssh2, which dockerode loads and we never use.
    external: ['*.node', 'cpu-features'],
  });
}

function emitTypes() {
  rmSync(path.join(root, 'dist', 'types'), { recursive: true, force: true });
  return $({ cwd: root })`tsc --project tsconfig.build.json`;
}

async function writeSchema() {
  // Node 20 cannot import TypeScript.
  const outfile = path.join(root, 'dist', `schema.${process.pid}.mjs`);
  await build({ ...SETTINGS, entryPoints: ['src/project/schema.ts'], outfile, packages: 'external' });
  const { configSchema } = await import(pathToFileURL(outfile).href).finally(() => rmSync(outfile));
  const schema = configSchema.toJSONSchema({ io: 'input', target: 'draft-07' });
  const [file, text] = [path.join(root, 'contracts.schema.json'), `${JSON.stringify(schema, null, 2)}\n`];
  if (readFileSync(file, 'utf8') !== text) writeFileSync(file, text);
}

/**
 * To install a Git URL, npm runs itself in a temporary clone. With --global, that second npm links the clone in place
 * of the package, and the first then unpacks through the link and deletes the clone (npm/cli#3692).
 */
function undoLinkToClone() {
  const { npm_config_global_prefix: prefix } = process.env;
  if (!prefix || !path.basename(root).startsWith('git-clone')) return;
  const installed = path.join(prefix, process.platform === 'win32' ? '' : 'lib', 'node_modules', 'contractbox');
  if (!existsSync(installed) || realpathSync(installed) !== root) return;
  rmSync(installed);
  mkdirSync(installed);
}
