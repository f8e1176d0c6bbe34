import { once } from 'node:events';
import type { Readable } from 'node:stream';
import { ownedName } from '../host/owner.ts';
import type { Container } from './container.ts';
import { type Engine, hasStatus } from './engine.ts';
import { decodeLabels, encodeLabels } from './labels.ts';
import { LABEL, NAME_PREFIX } from './names.ts';
import { isSameRepository, parseReference } from './reference.ts';
import { describePull, type Message } from './registry/progress.ts';

export interface Image {
  id: string;
  name: string;
  platform: string;
  /** Its digest in the repository that `name` names, if it came from there. */
  digest: string | undefined;
  env: Record<string, string>;
  ports: number[];
  healthCheck: string[] | undefined;
  /** What we noted when we made it or the images below it, such as versions. */
  labels: Record<string, string>;
}

export async function findImage(engine: Engine, name: string): Promise<Image | undefined> {
  try {
    const { Id, Os, Architecture, RepoTags, RepoDigests, Config } = await engine.docker.getImage(name).inspect();
    const isAsked = (known: string) => isSameRepository(parseReference(name), parseReference(known));
    const digested = RepoDigests?.find(isAsked);
    // Podman answers for redis:7 with any image whose name ends so, such as someone/else/redis:7.
    if (engine.isPodman && !Id.includes(name) && !digested && !RepoTags?.some(isAsked)) return undefined;
    const ports = Object.keys(Config?.ExposedPorts ?? {}).filter((port) => !port.endsWith('/udp'));
    return {
      id: Id,
      name,
      platform: `${Os}/${Architecture}`,
      digest: digested && parseReference(digested).version,
      env: Object.fromEntries((Config?.Env ?? []).map((variable) => variable.split(/=(.*)/s, 2))),
      ports: ports.map((port) => Number.parseInt(port, 10)),
      healthCheck: commandOf((Config as { Healthcheck?: { Test?: string[] } })?.Healthcheck?.Test),
      labels: decodeLabels(Config?.Labels),
    };
  } catch (error) {
    if (hasStatus(error, 404)) return undefined;
    throw error;
  }
}

/** The image, if the engine has it for that platform. The containerd store keeps several platforms under one name. */
export async function onPlatform(
  engine: Engine,
  image: Image | undefined,
  platform: string,
): Promise<Image | undefined> {
  if (!image || image.platform === platform) return image;
  if (engine.isPodman) return undefined;
  // Before API 1.49 only the engine's own platform can be inspected, but every version refuses to create a wrong one.
  const options = { Image: image.id, platform, Cmd: ['true'], name: ownedName(NAME_PREFIX), Labels: { [LABEL]: '' } };
  try {
    await (await engine.docker.createContainer(options)).remove({ v: true });
    return { ...image, platform };
  } catch (error) {
    if (hasStatus(error, 404)) return undefined;
    throw error;
  }
}

function commandOf([form, ...words]: string[] = []): string[] | undefined {
  return form === 'CMD' ? words : form === 'CMD-SHELL' ? ['/bin/sh', '-c', ...words] : undefined;
}

/** Saves a container's files as an image. The name appears only once the image is whole. */
export async function commitImage(
  container: Container,
  name: string,
  config: { labels: Record<string, string>; env: Record<string, string> },
  signal: AbortSignal,
): Promise<void> {
  const [repo, tag] = name.split(':');
  const assignments = (table: Record<string, string>) => Object.entries(table).map((pair) => pair.join('='));
  const Labels = encodeLabels(config.labels);
  const Env = assignments(config.env);
  // Podman 4 ignores the body. Docker limits the length of a line.
  const lines = [...assignments(Labels).map((label) => `LABEL ${label}`), ...Env.map((variable) => `ENV ${variable}`)];
  const changes = ['CMD ["bash"]', ...(container.engine.isPodman ? lines : [])];
  const _query = { container: container.handle.id, repo, tag, pause: false, changes };
  await container.handle.commit({ _query, _body: { Labels, Env }, abortSignal: signal });
}

/** Makes an unnamed image from a root file system, and returns its id. */
export async function importImage(
  engine: Engine,
  tar: Readable,
  signal: AbortSignal,
  platform = engine.platform,
): Promise<string> {
  // A request goes out with its first byte, and whatever fronts the engine may drop a connection that idles until then.
  await once(tar, 'readable', { signal });
  const progress = await engine.docker.importImage(tar, { platform, abortSignal: signal });
  const statuses = await followProgress(engine, progress, () => {});
  return statuses.at(-1) as string;
}

export async function nameImage(engine: Engine, id: string, name: string): Promise<void> {
  const { registry, repository, version } = parseReference(name);
  await engine.docker.getImage(id).tag({ repo: registry ? `${registry}/${repository}` : repository, tag: version });
}

/** False when the engine keeps it because a container uses it. */
export async function removeImage(engine: Engine, name: string): Promise<boolean> {
  try {
    await engine.docker.getImage(name).remove();
  } catch (error) {
    if (!hasStatus(error, 404, 409, 500)) throw error;
    return hasStatus(error, 404);
  }
  return true;
}

/** The engine reports a failed pull or import inside a successful response. */
export function followProgress(
  engine: Engine,
  progress: NodeJS.ReadableStream,
  onStatus: (status: string) => void,
): Promise<string[]> {
  const describe = describePull();
  return new Promise((resolve, reject) => {
    const onFinished = (error: Error | null, messages: Message[]) => {
      const failure = messages?.map((message) => message.errorDetail?.message ?? message.error).find(Boolean);
      if (error || failure) reject(error ?? new Error(failure));
      else resolve(messages.flatMap((message) => message.status ?? []));
    };
    engine.docker.modem.followProgress(progress, onFinished, (message: Message) => onStatus(describe(message)));
  });
}
