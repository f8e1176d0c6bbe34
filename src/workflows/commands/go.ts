import path from 'node:path';
import { quoteForUser } from '../steps/markers.ts';
import type { Call, Reading } from '../steps/state.ts';
import { Unreadable } from '../unread.ts';

/** Reads a `go build`, and names each way in which it is not the build that we make. */
export function readGoBuild({ runner }: Reading, { words, env, cwd, origin }: Call): void {
  const split = words.flatMap((word) => (word.startsWith('-o=') ? ['-o', word.slice(3)] : word));
  const at = split.indexOf('-o');
  const output = at < 0 ? undefined : split[at + 1];
  if (!output || output.endsWith('/')) throw new Unreadable('`go build` does not name its output file with -o');
  const rest = split.toSpliced(at, 2).filter((word) => !['-mod=readonly', '-trimpath', '-v'].includes(word));
  const flag = rest.find((word) => word.startsWith('-'));
  if (flag || rest.length > 1) throw new Unreadable(`\`go build\` has ${quoteForUser(flag ?? rest.join(' '))}`);
  if (!runner.go) throw new Unreadable('no step before `go build` names an exact Go version');
  const file = path.posix.resolve(cwd, output);
  runner.builds.push({ output: file, folder: cwd, package: rest[0] ?? '.', go: runner.go, origin });
  // A build makes its own folder.
  const folder = `mkdir -p ${path.posix.dirname(file)}`;
  runner.setup = runner.setup.filter((call) => call.words.join(' ') !== folder);

  // These can change outside the step, so each is acknowledged apart from it.
  const differ = (name: string, reason: string) =>
    runner.unread.push({ ...origin, acknowledgement: `${origin.acknowledgement} ${name}`, reason });
  if (env.get('CGO_ENABLED')?.value !== '0') differ('cgo', 'CI builds without CGO_ENABLED=0, and we build with it');
  if (!words.includes('-trimpath')) differ('trimpath', 'CI builds without -trimpath, and we build with it');
  for (const [name, variable] of env) {
    if (/^GO(FLAGS|OS|ARCH|EXPERIMENT|WORK|TOOLCHAIN)$/.test(name) && variable.value !== 'local') {
      runner.unread.push({ ...variable.origin, reason: `the variable ${name} does not reach our Go builds` });
    }
  }
}
