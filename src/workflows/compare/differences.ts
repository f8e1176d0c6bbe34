import { isDeepStrictEqual } from 'node:util';
import type { ProjectFiles } from '../files.ts';
import { KINDS, type Kind, type Renames } from '../suites/rename.ts';
import { type CiRun, RUN } from '../suites/runs.ts';
import { acknowledgementOf, type Place } from '../unread.ts';
import { type Fact, factsOf, planOf, type Side, type Value } from './facts.ts';
import { readPins } from './pins.ts';

export interface Difference {
  key: string;
  ours: Fact;
  ci: Place & { value: Value | undefined };
  acknowledgement: string;
}

export async function findDifferences(files: ProjectFiles, ours: Side, run: CiRun): Promise<Difference[]> {
  const planned = planOf(run.config, RUN);
  const theirs = { ...planned, pins: await readPins(files, planned.plan) };
  const pairs = pairNames(ours, theirs);
  const unchanged = new Map([...pairs].map(([key, name]) => [`${key.split('.')[0]}.${name}`, name]));
  const ourFacts = await factsOf(files, ours, unchanged);
  const ciFacts = await factsOf(files, theirs, pairs);
  if (run.unfrozen && ours.plan.python?.installer.kind === 'uv') {
    ourFacts.set('uv.lock', { key: 'python', value: 'installed as it is' });
    ciFacts.set('uv.lock', { key: 'uv.lock', value: 'updated when stale', place: run.unfrozen });
  }
  return [...new Set([...ciFacts.keys(), ...ourFacts.keys()])].flatMap((key) => {
    const [our, ci] = [ourFacts.get(key), ciFacts.get(key)];
    const topic = (our ?? ci)?.topic;
    if ((topic && run.open.has(topic)) || isDeepStrictEqual(stated(our), stated(ci))) return [];
    // Pulling an image early changes no result.
    if (key.startsWith('images.') && !ci) return [];
    const { file, line } = ci?.place ?? placeIn(run, ci?.key ?? key);
    return {
      key,
      ours: our ?? { key, value: undefined },
      ci: { file, line, value: ci?.value },
      acknowledgement: acknowledgementOf(key, [stated(our), stated(ci)]),
    };
  });
}

/** Not saying a thing is the same as saying "none". */
function stated(fact: Fact | undefined): Value | undefined {
  const value = fact?.value;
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
    Object.entries(plan.services).map(([name, service]) => [
      name,
      'image' in service ? service.image.replace(/[:@][^/]*$/, '') : String(service.port),
    ]),
  );
}

function placeIn({ places, call }: CiRun, key: string): Place {
  const parts = key.split('.');
  const nearest = parts.map((_, cut) => places.get(parts.slice(0, parts.length - cut).join('.'))).find(Boolean);
  return nearest ?? call.origin;
}
