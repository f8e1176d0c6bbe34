import { findImage, type Image, nameImage, onPlatform } from '../engine/images.ts';
import { formatReference, parseReference, throughMirror } from '../engine/reference.ts';
import { EnvironmentError, messageOf } from '../errors.ts';
import { digestOf } from '../host/digest.ts';
import { type ConnectedSession, NotCached } from '../session/connect.ts';

export interface PullRequest {
  name: string;
  /** From the lock. */
  digest?: string | undefined;
  /** Set when the configuration chose a platform for this image alone. */
  platform?: string | undefined;
  /** Pull even if the engine has an image of that name. */
  refresh?: boolean;
}

// As Docker's two image stores and Podman say it.
const OTHER_PLATFORM =
  /no match(ing manifest| for platform)|does not (match|provide) the specified platform|no image found in/;

/** Someone else's image, through the user's mirror. It is not ours to evict. */
export function pulledImage(session: ConnectedSession, request: PullRequest): Promise<Image> {
  const { engine, host, signal, settings } = session;
  const platform = request.platform ?? session.platform;
  const asked = parseReference(request.name);
  const wanted = { ...asked, version: request.digest ?? asked.version };
  const source = formatReference(throughMirror(wanted, settings.registry));

  return session.once(digestOf('pull', source, platform, request.refresh ?? false), async () => {
    for (const name of new Set(request.refresh ? [] : [source, formatReference(wanted)])) {
      const found = await onPlatform(engine, await findImage(engine, name), platform);
      if (found) return found;
    }
    if (session.lookOnly) throw new NotCached(request.name);
    return session.phase(`pull ${request.name}`, async (onStatus) => {
      const { pullImage } = await import('../engine/registry/pull.ts');
      const failure = await pullImage(engine, source, { platform, host, signal, onStatus }).then(() => '', messageOf);
      signal.throwIfAborted();
      const image = await findImage(engine, source);
      const pulled = !failure && (await onPlatform(engine, image, platform));
      if (pulled) return pulled;
      if (failure ? OTHER_PLATFORM.test(failure) : image) throw wrongPlatform(request.name, platform, image?.platform);
      throw new EnvironmentError('pull', `cannot pull ${source}: ${failure || 'the engine stopped before the end'}`, {
        fix: adviceFor(request.name, failure, settings.registry),
      });
    });
  });
}

/** For tests that start it themselves: they ask the engine for it by its own name. */
export async function pulledUnderOwnName(session: ConnectedSession, request: PullRequest): Promise<Image> {
  const image = await pulledImage(session, request);
  const isNamedByTag = !request.name.includes('@');
  if (isNamedByTag && !session.lookOnly) await nameImage(session.engine, image.id, request.name);
  return image;
}

function wrongPlatform(name: string, wanted: string, found: string | undefined): EnvironmentError {
  const other = found ?? (wanted === 'linux/amd64' ? 'linux/arm64' : 'linux/amd64');
  return new EnvironmentError('platform', `the image ${name} is not built for ${wanted}`, {
    fix: `Choose an image that is, or run it under emulation, which is slower: set platform = "${other}" on the service, or pass --platform ${other}.`,
  });
}

function adviceFor(name: string, failure: string, mirror: string | undefined): string {
  const login = 'If it is private, run "docker login".';
  if (parseReference(name).registry) return `${login} A registry mirror is not used for a name that has a registry.`;
  const choose = `Choose ${mirror ? 'another' : 'a'} registry mirror: contract setup --registry HOST`;
  return /denied|unauthorized|not found|manifest unknown/i.test(failure)
    ? `Check its name. ${login} ${choose}`
    : choose;
}
