import { withoutCredentials } from '../host/secrets.ts';

export interface Reference {
  /** Undefined for the engine's default registry. */
  registry: string | undefined;
  repository: string;
  /** A tag, or a digest. */
  version: string;
}

export function parseReference(name: string): Reference {
  const [tagged = '', digest] = name.split('@');
  const [, registry, repository = '', tag] = /^(?:(localhost|[^/]*[.:][^/]*)\/)?([^:]*)(?::(.*))?$/.exec(tagged) ?? [];
  return { registry, repository, version: digest ?? tag ?? 'latest' };
}

export function formatReference({ registry, repository, version }: Reference): string {
  return `${registry ? `${registry}/` : ''}${repository}${version.includes(':') ? '@' : ':'}${version}`;
}

/** Where a mirror of the default registry has this image. An image that names its registry stays there. */
export function throughMirror(reference: Reference, mirror: string | undefined): Reference {
  if (!mirror || reference.registry) return reference;
  const registry = withoutCredentials(mirror).replace(/^https?:\/\/|\/+$/g, '');
  return { ...reference, registry, repository: fullRepository(reference) };
}

/** Whether a name that the engine reports is the one asked for. Docker shortens the default registry's; Podman spells them out. */
export function isSameRepository(asked: Reference, reported: Reference): boolean {
  const isSameRegistry = !asked.registry || !reported.registry || asked.registry === reported.registry;
  return isSameRegistry && fullRepository(asked) === fullRepository(reported);
}

function fullRepository({ repository }: Reference): string {
  return repository.includes('/') ? repository : `library/${repository}`;
}
