import { SCRIPTS, USER, WORKSPACE } from '../../host/container-paths.ts';
import type { Builder } from '../../images/builder.ts';
import type { Precompiler } from '../toolchain.ts';

const SCRIPT = `${SCRIPTS}/python/bytecode.py`;
/** The folders that have too many modules to compile them all. */
const LABEL = 'partly-compiled';
// The engine writes this file when the container starts.
const LIST_COMPILED = `find "$@" \\( -name '.*' -o -name node_modules \\) -prune -o -name '*.pyc' -newer /etc/hostname -print |
  sed -n 's|/__pycache__/\\([^/.]*\\)\\.[^/]*$|/\\1.py|p'`;

/** What pip does after an install, and uv does not. */
export function compileAll(builder: Builder): Promise<void> {
  return builder.run(['/opt/venv/bin/python', '-IB', SCRIPT, 'all'], { user: USER });
}

export const VENV_PRECOMPILER = pythonPrecompiler(async () => ['/opt/venv']);

/** For the Pythons and virtual environments in these folders. */
export function pythonPrecompiler(listPrefixes: (builder: Builder) => Promise<string[]>): Precompiler {
  return {
    scripts: ['python/bytecode.py', 'python/contractbox_bytecode.py'],
    async run(builder, imported) {
      const options = { user: USER, input: Buffer.from(imported.join('\n')) };
      // This only saves time, so what is wrong with an environment is left for the run to find.
      const compile = (prefix: string) =>
        builder.capture(['sh', '-c', '"$0/bin/python" -IB "$1" kept || true', prefix, SCRIPT], options);
      const lines = (await Promise.all((await listPrefixes(builder)).map(compile))).join('\n').split('\n');
      // A .pth file may print too.
      const folders = new Set(lines.filter((line) => line === WORKSPACE || /^\/.*\/site-packages$/.test(line)));
      return { [LABEL]: JSON.stringify([...folders]) };
    },
    listCompiled({ labels }) {
      const folders: string[] = JSON.parse(labels[LABEL] ?? '[]');
      return folders.length > 0 ? ['sh', '-c', LIST_COMPILED, 'sh', ...folders] : undefined;
    },
  };
}
