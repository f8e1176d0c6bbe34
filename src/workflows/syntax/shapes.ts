import * as z from 'zod';
import { Unreadable } from '../unread.ts';
import { LIMITS } from './limits.ts';

/** As on GitHub, a number is its shortest text: an unquoted 3.10 is "3.1". */
const text = z.union([z.string(), z.number(), z.boolean(), z.null()]).transform((value) => String(value ?? ''));
const table = <Value extends z.ZodType>(value: Value, limit: number) =>
  z.record(z.string(), value).refine((all) => Object.keys(all).length <= limit, `more than the limit of ${limit} keys`);
/** The key under which a table holds an expression that gives more entries, as in `env: ${{ fromJSON(…) }}`. */
export const INSERT = '${{ insert }}';
const texts = z
  .preprocess(
    (value) => (typeof value === 'string' ? { [INSERT]: value } : value),
    table(text, LIMITS.variables).nullish(),
  )
  .transform((value) => value ?? {});
const runDefaults = { shell: text.optional(), 'working-directory': text.optional() };
const defaults = z.object({ run: z.object(runDefaults).optional() }).optional();

export const workflowShape = z.object({
  name: text.optional(),
  on: z.unknown().optional(),
  env: texts,
  defaults,
  jobs: table(z.unknown(), LIMITS.jobs),
});

export const jobShape = z.object({
  name: text.optional(),
  needs: z.union([z.array(text), text.transform((id) => [id])]).default([]),
  outputs: texts,
  'continue-on-error': text.optional(),
  environment: z.unknown().optional(),
  uses: text.optional(),
  with: z.record(z.string(), z.unknown()).nullish(),
  if: text.optional(),
  'runs-on': z.unknown().optional(),
  'timeout-minutes': text.optional(),
  container: z.unknown().optional(),
  strategy: z.looseObject({ matrix: z.unknown().optional() }).optional(),
  env: texts,
  defaults,
  services: table(z.unknown(), LIMITS.services).nullish(),
  steps: z.array(z.unknown()).default([]),
});

// Strict, since a key that we do not know may change what the step or service does.
export const stepShape = z.strictObject({
  ...runDefaults,
  id: text.optional(),
  name: text.optional(),
  if: text.optional(),
  uses: text.optional(),
  run: text.optional(),
  with: texts,
  env: texts,
  'timeout-minutes': text.optional(),
  'continue-on-error': text.optional(),
});

export const actionShape = z.object({
  inputs: z.record(z.string(), z.object({ default: text.optional() }).nullable()).default({}),
  outputs: z.record(z.string(), z.object({ value: text.optional() }).nullable()).default({}),
  runs: z.object({ using: z.literal('composite', 'only a composite action is read'), steps: z.array(z.unknown()) }),
});

export const serviceShape = z.preprocess(
  (value) => (typeof value === 'string' ? { image: value } : value),
  z.strictObject({
    image: text,
    env: texts,
    ports: z.array(text).default([]),
    options: text.default(''),
    credentials: z.unknown().optional(),
    volumes: z.array(text).default([]),
  }),
);

export type WorkflowData = z.output<typeof workflowShape>;
export type Job = z.output<typeof jobShape>;
export type Action = z.output<typeof actionShape>;
export type Service = z.output<typeof serviceShape>;
export type Step = z.output<typeof stepShape>;

export function checkShape<Shape extends z.ZodType>(shape: Shape, value: unknown): z.output<Shape> {
  const result = shape.safeParse(value, { jitless: true });
  if (result.success) return result.data;
  const [issue] = result.error.issues;
  throw new Unreadable(`unexpected form${issue?.path.length ? ` of ${issue.path.join('.')}` : ''} (${issue?.message})`);
}
