// What a person might do to a checkout between two runs. Each change returns what it did, or nothing if it cannot apply.
import { createHash } from 'node:crypto';
import fs from 'node:fs';
import path from 'node:path';
import { write } from '../lib/projects.mjs';
import { $ } from '../lib/zx.mjs';
import { LIBRARIES } from './kinds.mjs';

/** @typedef {{ folder: string, kind: import('./kinds.mjs').Kind, random: Random, versions: number[] }} Project */
/** @typedef {ReturnType<typeof createRandom>} Random */

/** @param {string} seed */
export function createRandom(seed) {
  let count = 0;
  const below = (/** @type {number} */ limit) =>
    createHash('sha256').update(`${seed} ${count++}`).digest().readUInt32LE() % limit;
  return { below, pick: /** @template Item @param {Item[]} items */ (items) => items[below(items.length || 1)] };
}

/** @param {Project} project @param {string[]} args */
export function git({ folder }, ...args) {
  const identity = ['-c', 'user.name=Script', '-c', 'user.email=script@example.com', '-c', 'gc.auto=0'];
  return $.sync({ cwd: folder, quiet: true })`git ${identity} ${args}`;
}

/** `versions` holds the index of each library's version. One past the last leaves it out. @param {Project} project */
export function writeLocks({ folder, kind, random, versions }) {
  const pins = LIBRARIES.flatMap((wheels, index) => wheels[versions[index] ?? 0] ?? []);
  writeFiles(folder, kind.locks(pins, random.below(10)));
}

/** @param {string} folder @param {import('./kinds.mjs').Files} files */
export function writeFiles(folder, files) {
  for (const name of Object.keys(files)) fs.rmSync(path.join(folder, name), { force: true });
  write(folder, /** @type {Record<string, string>} */ (files));
}

/** Files and folders, but not those that configure the run itself. @param {Project} project */
function pathsOf({ folder }) {
  const names = fs.readdirSync(folder, { recursive: true, encoding: 'utf8' });
  return names.filter((name) => !/^(\.git|\.contract|contracts\.toml)/.test(name)).sort();
}

/** @param {Project} project */
const filesOf = (project) => pathsOf(project).filter((name) => fs.lstatSync(at(project, name)).isFile());
const at = (/** @type {Project} */ { folder }, /** @type {string} */ name) => path.join(folder, name);

/** @type {[RegExp, (found: string, digit: number) => string][]} */
const SAME_LENGTH_EDITS = [
  [/(?<=VALUE = |__version__ = "1\.)\d/, (found, digit) => `${(Number(found) + digit) % 10}`],
  [/(?<=go:build )(!windows|!linux {2})/, (found) => (found === '!windows' ? '!linux  ' : '!windows')],
  [/(?<=api\/v)\d/, (found) => (found === '1' ? '2' : '1')],
];

/** @type {Record<string, (project: Project) => string | undefined>} */
export const CHANGES = {
  edit(project) {
    const read = (/** @type {string} */ name) => fs.readFileSync(at(project, name), 'utf8');
    const texts = filesOf(project).filter((name) => !name.endsWith('.whl'));
    const edits = texts.flatMap((name) =>
      SAME_LENGTH_EDITS.filter(([pattern]) => pattern.test(read(name))).map((edit) => ({ name, edit })),
    );
    const { name, edit } = project.random.pick(edits) ?? {};
    if (!name || !edit) return undefined;
    const edited = read(name).replace(edit[0], (found) => edit[1](found, 1 + project.random.below(9)));
    fs.writeFileSync(at(project, name), edited);
    return name;
  },
  resize(project) {
    const name = project.random.pick(filesOf(project));
    if (!name) return undefined;
    if (project.random.below(3) === 0) fs.truncateSync(at(project, name));
    else fs.appendFileSync(at(project, name), '\n');
    return name;
  },
  add(project) {
    const all = Object.entries({ ...project.kind.files, ...project.kind.additions });
    const [name, content] = project.random.pick(all.filter(([file]) => !fs.existsSync(at(project, file)))) ?? [];
    if (name && content) writeFiles(project.folder, { [name]: content });
    return name;
  },
  delete(project) {
    const name = project.random.pick(pathsOf(project));
    if (name) fs.rmSync(at(project, name), { recursive: true });
    return name;
  },
  rename(project) {
    const name = project.random.pick(pathsOf(project));
    const renamed = name?.replace(/(?=\.\w+$|$)/, '_2');
    if (!name || !renamed || fs.existsSync(at(project, renamed))) return undefined;
    fs.renameSync(at(project, name), at(project, renamed));
    return name;
  },
  /** The file moves elsewhere, where later edits reach it only through the link. */
  link(project) {
    const name = project.random.pick(filesOf(project));
    if (!name) return undefined;
    const target = `linked/${project.random.below(1000)}`;
    fs.mkdirSync(at(project, 'linked'), { recursive: true });
    fs.renameSync(at(project, name), at(project, target));
    fs.symlinkSync(path.relative(path.dirname(name), target), at(project, name));
    return name;
  },
  mode(project) {
    const name = project.random.pick(filesOf(project));
    if (name) fs.chmodSync(at(project, name), fs.statSync(at(project, name)).mode ^ 0o111);
    return name;
  },
  commit(project) {
    git(project, 'add', '--all');
    git(project, 'commit', '--allow-empty', '--message=Change');
    return 'all';
  },
  tag(project) {
    const name = `v1.${project.random.below(100)}`;
    git(project, 'tag', '--force', name);
    return name;
  },
  lock(project) {
    const index = project.random.pick([0, 1, 2, 10, 11]) ?? 0;
    // The check imports the first, so that one stays.
    const choices = index === 0 ? 2 : 3;
    project.versions[index] = ((project.versions[index] ?? 0) + 1 + project.random.below(choices - 1)) % choices;
    writeLocks(project);
    return `library ${index}`;
  },
};
