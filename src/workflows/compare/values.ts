import path from 'node:path';
import { secondsOf } from '../../host/units.ts';
import { planSuites, type SuitePlan } from '../../project/plan.ts';
import type { Config } from '../../project/schema.ts';
import type { ServiceConfig } from '../../project/tables/services.ts';
import { serviceFromWorkflow } from '../../services/from-workflow.ts';
import type { ProjectFiles } from '../files.ts';
import { normalNames, readPyproject } from '../project-files.ts';
import { joinWords, splitWords } from '../shell/words.ts';
import type { Topic } from '../suites/draft.ts';
import { parsePytestArguments } from '../suites/pytest-arguments.ts';
import { type Kind, type Renames, renamed, renamePlaceholders, replacePlaceholders } from '../suites/rename.ts';
import type { Place } from '../unread.ts';
import type { Pin } from './pins.ts';

export type Value = string | number | boolean | string[];

/** One thing that a suite says, in a form where equal means the same. */
export interface SuiteValue {
  value: Value | undefined;
  /** The key as its own side writes it. */
  key: string;
  topic?: Topic;
  /** Set when it is written in a source lock. */
  place?: Place;
}

export type SuiteValues = Map<string, SuiteValue>;

export interface Side {
  plan: SuitePlan;
  versions: string[];
  pins: Map<string, Pin>;
}

/** Like the version of uv, that of pip is the runner's business. */
const PIP_UPGRADE = /^(python3? -m )?pip3? install (-U|--upgrade) pip$/;

export function planOf(config: Config, name: string): Omit<Side, 'pins'> {
  const plans = planSuites(config, [name]);
  return { plan: plans[0] as SuitePlan, versions: plans.flatMap(({ python }) => python?.version ?? []) };
}

/**
 * Everything about a suite that can change its result and that a workflow can state too.
 * `renames` holds each of its services, builds and sources that has a partner on the other side.
 */
export async function valuesOfSuite(files: ProjectFiles, side: Side, renames: Renames): Promise<SuiteValues> {
  const { plan, versions, pins } = side;
  const { suite, python } = plan;
  const values: SuiteValues = new Map();
  const add = (key: string, value: Value | undefined, topic?: Topic) => values.set(key, { key, value, topic });
  const inTree = new Map(
    [...pins].flatMap(([name, pin]) => ('folder' in pin ? [[`sources.${name}`, pin.folder]] : [])),
  );
  const plain = (text: string) => renamePlaceholders(replacePlaceholders(text, inTree), renames);

  add('python.version', versions.toSorted(), 'version');
  add('python.apt', python?.apt ?? []);
  add('python.directory', python && plainPath(python.directory), 'install');
  for (const [key, value] of await installValues(files, plan)) add(key, value, 'install');
  add('directory', plainPath(suite.directory));
  for (const [name, value] of Object.entries(suite.env)) add(`env.${name}`, plain(value));
  add('setup', suite.setup.map(plain).map(plainCommand));
  add('timeout', plainDuration(suite.timeout), 'timeout');
  add('docker', suite.docker, 'docker');
  for (const image of suite.images) values.set(`images.${image}`, { key: 'images', value: image });

  const { args, filters, marker, paths } = parsePytestArguments(suite.args);
  add('policy', suite.policy, 'pytest');
  add('marker', marker ?? suite.marker ?? (suite.policy === 'project' ? undefined : plan.name), 'pytest');
  add('paths', [...suite.paths, ...paths].map(plainPath).toSorted(), 'pytest');
  add('args', [...args, ...filters].flatMap(asOneWord).map(plain), 'pytest');

  const addPart = (kind: Kind, name: string, table: object, places: Pin['places'] = {}) => {
    const paired = `${kind}.${renamed(renames, kind, name)}`;
    // What the other side lacks altogether is one difference, not one for each key.
    if (!renames.has(`${kind}.${name}`)) {
      const stated = Object.entries(table).filter(([, value]) => value !== undefined && String(value) !== '');
      values.set(paired, { key: `${kind}.${name}`, value: stated.map(([key, value]) => `${key}=${value}`) });
      return;
    }
    for (const [key, value] of Object.entries(table)) {
      values.set(`${paired}.${key}`, { key: `${kind}.${name}.${key}`, value, place: places[key] });
    }
  };
  for (const [name, service] of Object.entries(plan.services)) addPart('services', name, plainService(service));
  for (const [name, build] of Object.entries(plan.builds)) {
    const source = build.source && renamed(renames, 'sources', build.source);
    addPart('builds', name, { ...build, source, path: plainPath(build.path ?? '.') });
  }
  for (const [name, pin] of pins) {
    if ('folder' in pin) continue;
    addPart('sources', name, { repository: plainRepository(pin.repository), revision: pin.revision }, pin.places);
  }
  return values;
}

async function installValues(files: ProjectFiles, { python }: SuitePlan): Promise<[string, Value][]> {
  if (!python) return [];
  const { installer } = python;
  if (installer.kind === 'commands') {
    return [['python.install', installer.commands.map(plainCommand).filter((command) => !PIP_UPGRADE.test(command))]];
  }
  if (installer.kind === 'requirements') return [['python.requirements', installer.files.map(plainPath).toSorted()]];
  const project = await readPyproject(files, path.posix.join(files.subfolder, python.directory));
  return [
    ['python.groups', normalNames(installer.groups ?? project.devGroups)],
    ['python.all_packages', installer.allPackages],
    ['extras', normalNames(installer.extras)],
  ];
}

function plainService(written: ServiceConfig): object {
  const service = asServer(written);
  if ('postgres' in service) {
    const databases = service.databases.filter((name) => name !== 'postgres').toSorted();
    const locale = service.locale === 'en_US.utf8' ? undefined : service.locale;
    return { ...service, databases, locale, extensions: service.extensions.toSorted() };
  }
  if (!('env' in service)) return service;
  const { env, ...rest } = service;
  const variables = Object.fromEntries(Object.entries(env).map(([name, value]) => [`env.${name}`, value]));
  if (!('image' in rest)) return { ...rest, ...variables };
  const { image, command, platform, publish } = rest;
  return { image, command, platform, publish: publish?.map((ports) => ports.join(':')), ...variables };
}

/** A suite that names CI's own image agrees with it, though a workflow's is read as a server that we build. */
export function asServer(service: ServiceConfig): ServiceConfig {
  if (!('image' in service) || service.platform || service.command) return service;
  const { image, env, publish = [] } = service;
  const { config } = serviceFromWorkflow({ image, env, ports: publish.map((ports) => ports.join(':')) });
  return 'image' in config ? service : config;
}

const asOneWord = (words: string[]) => (words[0]?.startsWith('--') ? words.join('=') : words);

export const plainPath = (file: string) => path.posix.join(file, '.').replace(/(?<=.)\/$/, '');

const plainRepository = (name: string) =>
  name.replace(/^(https:\/\/github\.com\/|git@github\.com:)|\.git$/g, '').toLowerCase();

function plainDuration(time: string): string {
  const seconds = secondsOf(time);
  return seconds % 60 === 0 ? `${seconds / 60}m` : time;
}

/** Evens out quotes and spaces, in a command where they cannot change a meaning. */
function plainCommand(command: string): string {
  if (/[$`*?~{#\n]/.test(command)) return command;
  try {
    return joinWords(splitWords(command));
  } catch {
    return command;
  }
}
