import { once } from 'node:events';
import net from 'node:net';
import { execa } from 'execa';
import { onTestFinished } from 'vitest';
import { listen } from '../e2e/servers/listen.ts';

/** Serves a repository by Git's own protocol, which needs neither a shell nor curl. Returns its URL. */
export async function serveByGitProtocol(root: string): Promise<string> {
  const server = net.createServer(async (client) => {
    client.on('error', () => {});
    // The first packet only names the repository.
    await once(client, 'data');
    const git = execa('git', ['upload-pack', root], {
      env: { GIT_PROTOCOL: 'version=2' },
      buffer: false,
      reject: false,
    });
    client.pipe(git.stdin);
    git.stdout.pipe(client);
  });
  const { port, close } = await listen(server);
  onTestFinished(close);
  return `git://127.0.0.1:${port}/repository`;
}
