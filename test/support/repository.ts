import { mkdirSync, mkdtempSync, realpathSync, rmSync, writeFileSync } from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { execaSync } from 'execa';
import { onTestFinished } from 'vitest';

export type Files = Record<string, string | Buffer>;

/** A folder that is removed when the current test ends. */
export function temporaryFolder(): string {
  const folder = realpathSync.native(mkdtempSync(path.join(os.tmpdir(), 'contract test ')));
  onTestFinished(() => rmSync(folder, { recursive: true, force: true, maxRetries: 3 }));
  return folder;
}

export function writeFiles(root: string, files: Files): void {
  for (const [name, content] of Object.entries(files)) {
    mkdirSync(path.dirname(path.join(root, name)), { recursive: true });
    writeFileSync(path.join(root, name), content);
  }
}

/** A repository that the settings of whoever runs the tests cannot change. */
export class TestRepository {
  readonly root: string;

  constructor(root: string) {
    this.root = root;
  }

  path(name: string): string {
    return path.join(this.root, name);
  }

  git(...args: string[]): string {
    return this.gitWith('', ...args);
  }

  gitWith(input: string | Buffer, ...args: string[]): string {
    const settings = ['user.name=Test', 'user.email=test@example.com', 'protocol.file.allow=always', 'gc.auto=0'];
    const inherited = Object.entries(process.env).filter(([name]) => !name.startsWith('GIT_'));
    return execaSync('git', [...settings.flatMap((setting) => ['-c', setting]), ...args], {
      cwd: this.root,
      env: { ...Object.fromEntries(inherited), GIT_CONFIG_GLOBAL: '/dev/null', GIT_CONFIG_NOSYSTEM: '1' },
      extendEnv: false,
      input,
    }).stdout;
  }

  write(files: Files): this {
    writeFiles(this.root, files);
    return this;
  }

  remove(name: string): this {
    rmSync(this.path(name), { recursive: true, force: true });
    return this;
  }

  /** Writes these files, commits everything, and returns the commit's id. */
  commit(files: Files = {}): string {
    this.write(files).git('add', '--all');
    return this.commitIndex();
  }

  commitIndex(): string {
    this.git('commit', '--quiet', '--allow-empty', '--message', 'A commit');
    return this.git('rev-parse', 'HEAD');
  }

  /** Stages what not every host can hold on disk: a link (120000), an executable (100755) or an odd name. */
  stage(name: string, mode: string, content: string): this {
    const id = this.gitWith(content, 'hash-object', '-w', '--stdin');
    this.gitWith(`${mode} ${id}\t${name}\0`, '-c', 'core.protectNTFS=false', 'update-index', '-z', '--index-info');
    return this;
  }

  clone(...flags: string[]): TestRepository {
    const copy = new TestRepository(temporaryFolder());
    copy.git('clone', '--quiet', '--no-local', '--config', 'core.autocrlf=false', ...flags, this.root, '.');
    return copy;
  }
}

/** On the branch main, with one commit of `files` if there are any. */
export function createRepository(files: Files = {}, root = temporaryFolder(), ...flags: string[]): TestRepository {
  mkdirSync(root, { recursive: true });
  const repository = new TestRepository(root);
  repository.git('init', '--quiet', '--initial-branch=main', ...flags);
  repository.git('config', 'core.autocrlf', 'false');
  if (Object.keys(files).length > 0) repository.commit(files);
  return repository;
}
