import { parseArgs } from 'node:util';
import { imageName } from '../../project/fields.ts';

/** A service as a workflow declares it, with its expressions filled in. */
export interface WorkflowService {
  image: string;
  env?: Record<string, string> | undefined;
  ports?: string[] | undefined;
  options?: string | undefined;
  volumes?: string[] | undefined;
  command?: string | undefined;
  entrypoint?: string | undefined;
}

/** The container that GitHub would create. */
export interface DeclaredContainer {
  image: string;
  env: Record<string, string>;
  /** Without `local`, the engine chooses the port on localhost. */
  ports: { own: number; local: number | undefined }[];
  command: string[] | undefined;
  entrypoint: string | undefined;
  healthCommand: string | undefined;
  /** What we cannot give it. */
  gaps: string[];
}

const text = { type: 'string' } as const;
const READ = {
  env: { ...text, short: 'e', multiple: true },
  publish: { ...text, short: 'p', multiple: true },
  entrypoint: text,
  'health-cmd': text,
} as const;
/** These change how it is watched, named or stored, and not what it answers. */
const IGNORED = [
  ...['interval', 'timeout', 'retries', 'start-period', 'start-interval'].map((name) => `health-${name}`),
  ...['name', 'hostname', 'restart', 'shm-size', 'tmpfs', 'label', 'log-driver'],
];
const OPTIONS = { ...READ, ...Object.fromEntries(IGNORED.map((name) => [name, text])) };

export function readContainer(service: WorkflowService): DeclaredContainer {
  const { tokens } = parseArgs({ args: wordsOf(service.options), options: OPTIONS, strict: false, tokens: true });
  const options = tokens.filter((token) => token.kind === 'option');
  const valuesOf = (name: keyof typeof READ) => options.flatMap((token) => (token.name === name && token.value) || []);
  const gaps = options.flatMap(({ name, rawName }) => (name in OPTIONS ? [] : [`the option ${rawName} is not read`]));
  const stray = tokens.find((token) => token.kind === 'positional');
  if (stray && gaps.length === 0) gaps.push(`"${stray.value}" in its options is not read`);
  if (service.volumes?.length) gaps.push('volumes are not mounted');
  if (!imageName.safeParse(service.image).success) gaps.push(`"${service.image}" is not the name of a published image`);

  const ports = [...(service.ports ?? []), ...valuesOf('publish')].flatMap((port) => {
    const [own = 0, local] = (/^(?:[\d.]+:(?=\d*:))?(?:(\d*):)?(\d+)(?:\/tcp)?$/.exec(port) ?? [])
      .slice(1)
      .reverse()
      .map(Number);
    if (own > 0 && Math.max(own, local || 0) <= 65535) return [{ own, local: local || undefined }];
    gaps.push(`the port "${port}" is not read`);
    return [];
  });
  const assignments = valuesOf('env').flatMap((word) => (word.includes('=') ? [word.split(/=(.*)/s, 2)] : []));
  return {
    image: service.image,
    env: { ...Object.fromEntries(assignments), ...service.env },
    ports,
    command: service.command ? wordsOf(service.command) : undefined,
    entrypoint: service.entrypoint || valuesOf('entrypoint').at(-1),
    healthCommand: valuesOf('health-cmd').at(-1),
    gaps,
  };
}

/** No shell reads these, so only quotes and spaces have a meaning. */
export function wordsOf(line = ''): string[] {
  const quoted = /"((?:\\"|[^"])*)"|'([^']*)'/g;
  const words = line.match(new RegExp(`(?:${quoted.source}|\\S)+`, 'g')) ?? [];
  return words.map((word) => word.replace(quoted, (_all, double, single) => double?.replaceAll('\\"', '"') ?? single));
}
