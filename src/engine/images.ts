import type { Readable } from 'node:stream';
import type { Container } from './container.ts';
import { type Engine, hasStatus } from './engine.ts';
import { LABEL } from './owner.ts';
import { parseReference } from './reference.ts';

export interface Image {
  id: string;
  name: string;
  platform: string;
  /** Its digest in the repository that `name` names, if it came from there. */
  digest: string | undefined;
  ports: number[];
  healthCheck: string[] | undefined;
  /** What we noted when we made it or the images below it, such as versions. */
  facts: Record<string, string>;
}

const FACT_PREFIX = `${LABEL}.`;

export async function findImage(engine: Engine, name: string): Promise<Image | undefined> {
  try {
    const { Id, Os, Architecture, RepoDigests, Config } = await engine.docker.getImage(name).inspect();
    const ports = Object.keys(Config?.ExposedPorts ?? {}).filter((port) => !port.endsWith('/udp'));
    return {
      id: Id,
      name,
      platform: `${Os}/${Architecture}`,
      digest: (RepoDigests ?? [])
        .map(parseReference)
        .find(({ repository }) => repository.endsWith(parseReference(name).repository))?.version,
      ports: ports.map((port) => Number.parseInt(port, 10)),
      healthCheck: commandOf((Config as { Healthcheck?: { Test?: string[] } })?.Healthcheck?.Test),
      facts: factsOf(Config?.Labels),
    };
  } catch (error) {
    if (hasStatus(error, 404)) return undefined;
    throw error;
  }
}

function commandOf([form, ...words]: string[] = []): string[] | undefined {
  return form === 'CMD' ? words : form === 'CMD-SHELL' ? ['/bin/sh', '-c', ...words] : undefined;
}

export function factsOf(labels: Record<string, string> | null | undefined): Record<string, string> {
  const ours = Object.entries(labels ?? {}).filter(([key]) => key.startsWith(FACT_PREFIX));
  return Object.fromEntries(ours.map(([key, value]) => [key.slice(FACT_PREFIX.length), value]));
}

/** Saves a container's files as an image. The name appears only once the image is whole. */
export async function commitImage(
  container: Container,
  name: string,
  config: { facts: Record<string, string>; env: Record<string, string> },
  signal: AbortSignal,
): Promise<void> {
  const [repo, tag] = name.split(':');
  const Labels = Object.fromEntries(Object.entries(config.facts).map(([key, value]) => [FACT_PREFIX + key, value]));
  const Env = Object.entries(config.env).map((pair) => pair.join('='));
  const _query = { container: container.handle.id, repo, tag, pause: false, changes: 'CMD ["bash"]' };
  await container.handle.commit({ _query, _body: { Labels, Env }, abortSignal: signal });
}

/** Makes an unnamed image from a root file system, and returns its id. */
export async function importImage(engine: Engine, tar: Readable, signal: AbortSignal): Promise<string> {
  const progress = await engine.docker.importImage(tar, { abortSignal: signal });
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
  type Message = { id?: string; status?: string; error?: string; errorDetail?: { message?: string } };
  return new Promise((resolve, reject) => {
    const onFinished = (error: Error | null, messages: Message[]) => {
      const failure = messages?.map((message) => message.errorDetail?.message ?? message.error).find(Boolean);
      if (error || failure) reject(error ?? new Error(failure));
      else resolve(messages.flatMap((message) => message.status ?? []));
    };
    engine.docker.modem.followProgress(progress, onFinished, ({ id, status }: Message) =>
      onStatus([id, status].filter(Boolean).join(': ')),
    );
  });
}
