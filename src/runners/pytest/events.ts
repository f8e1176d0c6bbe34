import * as z from 'zod';
import type { TestEvent } from '../../policy/events.ts';
import { listFilters } from './filters.ts';
import { CASE_FILTERS, DRY_RUNS } from './options.ts';

const id = z.string();
const words = z.array(z.string());
const place = { file: z.string().optional(), line: z.int().optional() };
const cause = { reason: z.string().optional(), ...place };

/** What docker/pytest/contractbox_plugin.py writes. Most are the judge's events as they stand. */
const lineSchema = z.discriminatedUnion('type', [
  z.object({ type: z.literal('launch') }),
  // `options` names those that are set, as pytest stores them.
  z.object({ type: z.literal('start'), options: words, isSuite: z.boolean() }),
  z.object({ type: z.literal('case'), id, contracts: words }),
  z.object({ type: z.literal('deselected'), id, ...place }),
  z.object({ type: z.literal('collector'), id, outcome: z.enum(['failed', 'skipped']), ...cause }),
  z.object({
    type: z.literal('collected'),
    count: z.int(),
    root: z.string(),
    optimized: z.boolean(),
    // Of a suite's own run: the paths that are not the suite's, and PYTEST_ADDOPTS.
    paths: words.default([]),
    addopts: words.default([]),
    hasOwnMarker: z.boolean().default(false),
  }),
  z.object({ type: z.literal('begin'), id }),
  // A setup or a subtest that passes is not recorded.
  z.object({
    type: z.literal('report'),
    id,
    phase: z.enum(['setup', 'call', 'subtest', 'teardown']),
    outcome: z.enum(['passed', 'failed', 'skipped', 'xfailed', 'xpassed']),
    ...cause,
  }),
  z.object({ type: z.literal('crash'), reason: z.string() }),
  z.object({ type: z.literal('error'), reason: z.string() }),
  // Not 0 if pytest's own status was not, even where a hook then changed it.
  z.object({ type: z.literal('finish'), status: z.int() }),
]);

type Line = z.output<typeof lineSchema>;

const OPTIMIZED = {
  code: 'optimized',
  message: 'Python ran with -O, which removes assert statements',
  fix: 'Unset PYTHONOPTIMIZE.',
};

/** One at a time, since a large suite's events would not all fit our memory budget as objects. */
export function* readEvents(record: Buffer): Generator<TestEvent> {
  for (let start = 0; start < record.length; ) {
    const end = record.indexOf('\n', start) + 1 || record.length;
    yield* eventsOf(record.toString('utf8', start, end).trimEnd());
    start = end;
  }
}

function eventsOf(text: string): TestEvent[] {
  let line: Line;
  try {
    line = lineSchema.parse(JSON.parse(text));
  } catch {
    return [{ type: 'unreadable', text: text.slice(0, 80) }];
  }
  switch (line.type) {
    case 'launch':
      return [];
    case 'start':
      return [{ type: 'start', byCommand: !line.isSuite }, ...line.options.flatMap((name) => optionEvents(name, line))];
    case 'collected':
      return collectedEvents(line);
    case 'crash':
      return [{ type: 'problem', problem: { code: 'crashed', message: `an xdist worker crashed: ${line.reason}` } }];
    default:
      return [line];
  }
}

/** A command may select as it likes. A suite's own run may only be asked for a list. */
function optionEvents(name: string, { isSuite }: { isSuite: boolean }): TestEvent[] {
  const argument = (DRY_RUNS.get(name) ?? (isSuite ? CASE_FILTERS.get(name) : undefined))?.[0];
  return argument ? [{ type: isSuite && name !== 'collectonly' ? 'filter' : 'dry', argument }] : [];
}

function collectedEvents(line: Extract<Line, { type: 'collected' }>): TestEvent[] {
  // The suite's marker replaces a -m, and pytest knows better than we do which words are paths.
  const fromVariable = listFilters(line.addopts).flatMap(({ option }) =>
    option && !(option === '-m' && line.hasOwnMarker) ? option : [],
  );
  return [
    ...[...line.paths, ...fromVariable].map((argument): TestEvent => ({ type: 'filter', argument })),
    ...(line.optimized ? [{ type: 'problem' as const, problem: OPTIMIZED }] : []),
    { type: 'collected', count: line.count, root: line.root },
  ];
}
