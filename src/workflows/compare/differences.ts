import path from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import type { ProjectFiles } from '../files.ts';
import { staleLockOf } from '../mirrored-job.ts';
import { KINDS, type Kind, type Renames } from '../suites/rename.ts';
import { type CiRun, RUN } from '../suites/runs.ts';
import { acknowledgementOf, type Place, type Sourced } from '../unread.ts';
import { readPins } from './pins.ts';
import { asServer, plainPath, planOf, type Side, type SuiteValue, type Value, valuesOfSuite } from './values.ts';

export interface Difference {
  key: string;
  ours: SuiteValue;
  ci: Place & { value: Value | undefined };
  acknowledgement: string;
}

const STALE_LOCKS = {
  fail: 'a stale uv.lock fails',
  ignore: 'a stale uv.lock is used',
  update: 'a stale uv.lock is updated',
};

export async function findDifferences(files: ProjectFiles, ours: Side, run: CiRun): Promise<Difference[]> {
  const planned = planOf(run.config, RUN);
  const theirs = { ...planned, pins: await readPins(files, planned.plan) };
  const pairs = pairNames(ours, theirs);
  const unchanged = new Map([...pairs].map(([key, name]) => [`${key.split('.')[0]}.${name}`, name]));
  const ourValues = await valuesOfSuite(files, ours, unchanged);
  const ciValues = await valuesOfSuite(files, theirs, pairs);
  for (const [key, our, ci] of optionalValues(files, ours, run)) {
    ourValues.set(key, { key, value: our });
    ciValues.set(key, { key, value: ci?.value, place: ci?.origin });
  }
  return [...new Set([...ciValues.keys(), ...ourValues.keys()])].flatMap((key) => {
    const [our, ci] = [ourValues.get(key), ciValues.get(key)];
    const topic = (our ?? ci)?.topic;
    if ((topic && run.open.has(topic)) || isDeepStrictEqual(stated(our), stated(ci))) return [];
    // Pulling an image early changes no result.
    if (key.startsWith('images.') && !ci) return [];
    return differenceOf(key, our, ci, ci?.place ?? placeIn(run, ci?.key ?? key));
  });
}

export function differenceOf(
  key: string,
  our: SuiteValue | undefined,
  ci: SuiteValue | undefined,
  { file, line }: Place,
): Difference {
  const acknowledgement = acknowledgementOf(key, [stated(our), stated(ci)]);
  return { key, ours: our ?? { key, value: undefined }, ci: { file, line, value: ci?.value }, acknowledgement };
}

/** The keys that `init` never writes, and that count only where both sides state them. */
function* optionalValues(
  files: ProjectFiles,
  { plan: { python, node } }: Side,
  { call, members }: CiRun,
): Generator<[key: string, ours: Value, ci: Sourced<Value> | undefined]> {
  const staleLock = members[0] && staleLockOf(members[0].variant);
  // Without `locked`, a suite does with a stale lock what its job does.
  if (python?.installer.kind === 'uv' && python.installer.isStaleLockChosen && staleLock) {
    yield [
      'python.locked',
      STALE_LOCKS[python.installer.staleLock],
      { ...staleLock, value: STALE_LOCKS[staleLock.value] },
    ];
  }
  if (!node || !call.runner.node) return;
  const { version, folder } = call.runner.node;
  yield ['node.version', node.version, version];
  const project = path.posix.join(call.runner.root, files.subfolder);
  if (folder)
    yield [
      'node.directory',
      plainPath(node.directory),
      { ...folder, value: plainPath(path.posix.relative(project, folder.value)) },
    ];
}

/** Not saying a thing is the same as saying "none". */
function stated(item: SuiteValue | undefined): Value | undefined {
  const value = item?.value;
  return value === false || (Array.isArray(value) && value.length === 0) ? undefined : value;
}

/** The two sides name their services, builds and sources freely: pair by name, then by likeness, then in order. */
function pairNames(ours: Side, theirs: Side): Renames {
  const renames: Renames = new Map();
  for (const kind of KINDS) {
    const [free, waiting] = [likenessOf(ours, kind), likenessOf(theirs, kind)];
    const rules = [
      (our: string, their: string) => our === their,
      (our: string, their: string) => free.get(our) === waiting.get(their),
      () => true,
    ];
    for (const fits of rules) {
      for (const their of waiting.keys()) {
        const our = [...free.keys()].find((name) => fits(name, their));
        if (our === undefined) continue;
        renames.set(`${kind}.${their}`, our);
        free.delete(our);
        waiting.delete(their);
      }
    }
  }
  return renames;
}

function likenessOf({ plan, pins }: Side, kind: Kind): Map<string, string> {
  if (kind === 'sources') {
    return new Map([...pins].flatMap(([name, pin]) => ('repository' in pin ? [[name, pin.repository]] : [])));
  }
  if (kind === 'builds') return new Map(Object.entries(plan.builds).map(([name, build]) => [name, build.package]));
  return new Map(
    Object.entries(plan.services).map(([name, written]) => {
      const service = asServer(written);
      return [
        name,
        'image' in service ? service.image.replace(/[:@][^/]*$/, '') : String(service.name_port ?? service.port),
      ];
    }),
  );
}

function placeIn({ places, call }: CiRun, key: string): Place {
  const parts = key.split('.');
  const nearest = parts.map((_, cut) => places.get(parts.slice(0, parts.length - cut).join('.'))).find(Boolean);
  return nearest ?? call.origin;
}
