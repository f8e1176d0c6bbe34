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
  const repository = reference.repository.includes('/') ? reference.repository : `library/${reference.repository}`;
  return { ...reference, registry: mirror.replace(/^https?:\/\/|\/+$/g, ''), repository };
}
