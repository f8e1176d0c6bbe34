import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import net from 'node:net';
import path from 'node:path';
import { PassThrough } from 'node:stream';
import { execa } from 'execa';
import { beforeAll, expect, onTestFinished, test, vi } from 'vitest';
import { startLeader, startService } from '../../src/engine/container.ts';
import { runLifecycle } from '../../src/engine/containers/testcontainers.ts';
import type { Engine } from '../../src/engine/engine.ts';
import { exec } from '../../src/engine/exec.ts';
import { sweep } from '../../src/engine/sweep.ts';
import { ensureVolume, removeVolume } from '../../src/engine/volumes.ts';
import { ownedName } from '../../src/host/owner.ts';
import { Tail } from '../../src/host/tail.ts';
import { baseImage } from '../../src/images/base.ts';
import { withEngine } from '../support/containers.ts';
import { temporaryFolder } from '../support/repository.ts';
import { engineSocket } from './servers/remote-engine.ts';
import { withSession } from './servers/session.ts';

const { signal } = new AbortController();
let spec: { image: string; platform: string; network: boolean };

beforeAll(async () => {
  const { image } = await withSession({}, baseImage);
  spec = { image: image.id, platform: image.platform, network: false };
});

async function outputOf(engine: Engine, script: string): Promise<string> {
  const { handle, release } = await startLeader(engine, spec);
  const stdout = new Tail();
  await exec(handle, ['sh', '-c', script], { stdout, signal }).finally(release);
  return stdout.text();
}

/** Stands for an engine with other defaults. */
function changeContainers({ docker }: Engine, change: (hostConfig: Record<string, unknown>) => void): void {
  const create = docker.createContainer.bind(docker);
  vi.spyOn(docker, 'createContainer').mockImplementation((options) => {
    const HostConfig = { ...options.HostConfig };
    change(HostConfig);
    return create({ ...options, HostConfig });
  });
}

test("Testcontainers' private call takes our options, and calls back before and after the start", () =>
  withEngine(async ({ docker }) => {
    const name = `contract-tests-${randomUUID()}`;
    const container = docker.getContainer(name);
    const states: string[] = [];
    const note = async () => void states.push((await container.inspect()).State.Status);
    const options = { Image: spec.image, name, Cmd: ['sleep', '60'], HostConfig: { NetworkMode: 'none' } };
    await runLifecycle(docker, options, { created: note, waitUntilReady: note });
    const { HostConfig } = await container.inspect().finally(() => container.remove({ force: true }));
    expect([states, HostConfig.NetworkMode]).toEqual([['created', 'running'], 'none']);
  }));

test("an engine's soft limit of 1,024 open files is raised as far as its hard limit allows", () =>
  withEngine(async (engine) => {
    changeContainers(engine, (config) => (config.Ulimits = [{ Name: 'nofile', Soft: 1024, Hard: 4096 }]));
    expect(await outputOf(engine, 'ulimit -Sn')).toBe('4096');
  }));

test('a container starts on a kernel that has no setting for IPv6', () =>
  withEngine(async (engine) => {
    changeContainers(engine, (config) => (config.Sysctls &&= { 'net.ipv6.conf.absent.disable_ipv6': '0' }));
    expect(await outputOf(engine, 'echo started')).toBe('started');
  }));

test("commands and services end, with all their output, on a pipe that never passes on a stream's end", async () => {
  const [pipe, target] = [path.join(temporaryFolder(), 'pipe'), await engineSocket()];
  const server = net.createServer((client) => {
    const upstream = net.connect(target).on('error', () => {});
    client.on('error', () => {}).on('close', () => upstream.destroy());
    client.pipe(upstream).pipe(client, { end: false });
  });
  await once(server.listen(pipe), 'listening');
  onTestFinished(() => void server.close());
  const work = async (engine: Engine) => {
    const leader = await startLeader(engine, spec);
    onTestFinished(leader.release);
    let bytes = 0;
    const stdout = new PassThrough().on('data', (chunk) => (bytes += chunk.length));
    const command = ['sh', '-c', 'echo; sleep 1; head -c 20000000 /dev/zero; exit 7'];
    expect([await exec(leader.handle, command, { stdout, signal }), bytes]).toEqual([7, 20_000_001]);
    const log = new Tail();
    const service = { ...spec, leader, log, env: {}, command: ['sh', '-c', 'sleep 1; echo last words'] };
    await (await startService(engine, { ...service, waitUntilReady: async () => {} })).ended;
    expect(log.text()).toBe('last words');
  };
  await withEngine(work, { DOCKER_HOST: `npipe://${pipe}` });
});

test('a run among other processes is not swept, though its host name is ours', () =>
  withEngine(async (engine) => {
    const { outputFiles } = await (await import('esbuild')).build({
      stdin: { contents: 'console.log(require("./src/host/owner.ts").ownedName("cbox"))', resolveDir: '.' },
      bundle: true,
      platform: 'node',
      write: false,
    });
    const unshare = ['--user', '--map-root-user', '--pid', '--fork', '--mount-proc', process.execPath];
    const { stdout } = await execa('unshare', unshare, { input: outputFiles[0]?.text });
    const withAbsentProcess = (name: string) => name.replace(/^(\w+-\w+)-\d+/, '$1-2147483647');
    const [theirs, ours] = [withAbsentProcess(stdout), withAbsentProcess(ownedName('cbox'))];
    for (const name of [theirs, ours]) await ensureVolume(engine, name);
    await sweep(engine);
    const { Volumes } = await engine.docker.listVolumes({ filters: { name: [theirs, ours] } });
    await removeVolume(engine, theirs);
    expect(Volumes.map(({ Name }) => Name)).toEqual([theirs]);
  }));
