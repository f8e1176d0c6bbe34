import * as z from 'zod';

/** One line of the events file. What cannot be read becomes an event too, which the judge refuses. */
export function parseEvent(line: string): TestEvent {
  if (line === '') return { type: 'blank' };
  try {
    return eventSchema.parse(JSON.parse(line));
  } catch {
    return { type: 'unreadable', text: line.slice(0, 80) };
  }
}

const id = z.string();
const place = { file: z.string().optional(), line: z.int().optional() };
const cause = { reason: z.string().optional(), ...place };

/** What docker/pytest/contractbox_plugin.py writes. */
const eventSchema = z.discriminatedUnion('type', [
  z.object({ type: z.literal('start') }),
  // A selected case. No two have the same id.
  z.object({ type: z.literal('case'), id, contracts: z.array(z.string()) }),
  // A case that matches the marker, and yet was not selected.
  z.object({ type: z.literal('deselected'), id, ...place }),
  // Anything that failed to collect, or a skipped module that may hold cases of the suite.
  z.object({ type: z.literal('collector'), id, outcome: z.enum(['failed', 'skipped']), ...cause }),
  z.object({
    type: z.literal('collected'),
    count: z.int(),
    filters: z.array(z.string()),
    addopts: z.array(z.string()),
    optimized: z.boolean(),
  }),
  // A setup or a subtest that passes is not recorded.
  z.object({
    type: z.literal('report'),
    id,
    phase: z.enum(['setup', 'call', 'subtest', 'teardown']),
    outcome: z.enum(['passed', 'failed', 'skipped', 'xfailed', 'xpassed']),
    ...cause,
  }),
  z.object({ type: z.literal('crash'), reason: z.string() }),
  // The status is pytest's own, before a hook can change it.
  z.object({ type: z.literal('finish'), status: z.int() }),
]);

export type TestEvent = z.output<typeof eventSchema> | { type: 'blank' } | { type: 'unreadable'; text: string };

export type EventOf<Type extends TestEvent['type']> = Extract<TestEvent, { type: Type }>;
