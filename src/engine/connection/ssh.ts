import { Duplex } from 'node:stream';
import { execa } from 'execa';
import { trustedFolder } from '../../host/folders.ts';
import { quoteWord } from '../../host/quote.ts';

/** The user's own ssh makes each connection, as for the Docker CLI, so their keys, hosts and jumps apply. */
export function sshConnector(url: URL, host: string): () => Duplex {
  const login = [
    ...(url.username ? ['-l', decodeURIComponent(url.username)] : []),
    ...(url.port ? ['-p', url.port] : []),
  ];
  // The far side's shell reads the command.
  const quoted = quoteWord(`unix://${decodeURIComponent(url.pathname)}`, 'linux');
  const command = ['docker', ...(url.pathname.length > 1 ? ['--host', quoted] : []), 'system', 'dial-stdio'];
  return () => connect(['-T', '-o', 'ConnectTimeout=10', ...login, '--', host, ...command]);
}

/** Behaves as a socket. `Duplex.from` would report a broken pipe, where ssh's own last words say why. */
function connect(words: string[]): Duplex {
  const ssh = execa('ssh', words, { cwd: trustedFolder, buffer: { stdout: false }, reject: false });
  const connection: Duplex = new Duplex({
    allowHalfOpen: false,
    read: () => void ssh.stdout.resume(),
    write: (chunk, _encoding, done) => void ssh.stdin.write(chunk, () => done()),
    final: (done) => void ssh.stdin.end(() => done()),
    destroy(error, done) {
      ssh.stdout.destroy();
      ssh.kill();
      done(error);
    },
  });
  ssh.stdout.on('data', (chunk) => connection.push(chunk) || ssh.stdout.pause());
  ssh.then(({ failed, stderr, shortMessage }) => {
    if (failed) connection.destroy(Object.assign(new Error(stderr.trim() || shortMessage), { code: 'ECONNRESET' }));
    else connection.push(null);
  });
  const ignore = () => connection;
  return Object.assign(connection, { setKeepAlive: ignore, setTimeout: ignore, ref: ignore, unref: ignore });
}
