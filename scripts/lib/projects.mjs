import { mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { root } from './root.mjs';
import { $ } from './zx.mjs';

export const BIN = path.join(root, 'bin', 'contract.cjs');
export const EXAMPLE = path.join(root, 'examples', 'notes');
export const PYTHON = '[python]\nversion = "3.12"\nrequirements = "requirements.txt"\n';
export const POSTGRES = '[services.db]\npostgres = "16"\nextensions = ["vector"]\n';

/** A folder that is removed when the script ends. */
export function scratchFolder() {
  const folder = mkdtempSync(path.join(os.tmpdir(), 'contract-script-'));
  process.setMaxListeners(0).once('exit', () => rmSync(folder, { recursive: true, force: true }));
  return folder;
}

/** @param {string} folder @param {Record<string, string>} files */
export function write(folder, files) {
  for (const [name, content] of Object.entries(files)) {
    mkdirSync(path.dirname(path.join(folder, name)), { recursive: true });
    writeFileSync(path.join(folder, name), content);
  }
}

/** A committed repository with these files, and with pytest and pg8000 as its requirements. @param {Record<string, string>} files */
export function createProject(files, folder = scratchFolder()) {
  write(folder, { 'requirements.txt': readFileSync(path.join(EXAMPLE, 'requirements', 'test.txt'), 'utf8'), ...files });
  const git = 'git -c user.name=Script -c user.email=script@example.com -c gc.auto=0'.split(' ');
  $.sync({ cwd: folder, quiet: true })`${git} init && ${git} add --all && ${git} commit -qm Start && ${git} repack -d`;
  return folder;
}

/** Rejects unless it exits 0, so that no figure comes from a run that failed. @param {string} project @param {string[]} args */
export function contract(project, ...args) {
  return $({ cwd: project, input: '', quiet: true })`exec ${process.execPath} ${BIN} ${args}`;
}

/** @param {string} project @param {string[]} args @returns {Promise<import('../../src/index.ts').Receipt>} */
export async function receiptOf(project, ...args) {
  return JSON.parse((await contract(project, '--json', ...args)).stdout);
}
