import * as z from 'zod';
import { Unreadable } from '../unread.ts';
import { LIMITS } from './limits.ts';
import { checkShape } from './shapes.ts';

export type Combination = Record<string, unknown>;

const entries = z.array(z.record(z.string(), z.unknown())).default([]);
const matrixShape = z.object({ include: entries, exclude: entries }).catchall(z.array(z.unknown()));

/** GitHub's order: the product of the axes, less `exclude`; an `include` extends what it fits, or else is added. */
export function combinationsOf(resolved: unknown): Combination[] {
  const { include, exclude, ...axes } = checkShape(matrixShape, resolved);
  refuseLarge(Math.max(include.length, exclude.length));
  let product: Combination[] = Object.keys(axes).length > 0 ? [{}] : [];
  for (const [axis, values] of Object.entries(axes)) {
    refuseLarge(product.length * values.length, LIMITS.matrixProduct);
    product = product.flatMap((combination) => values.map((value) => ({ ...combination, [axis]: value })));
  }
  const kept = product.filter((combination) => !exclude.some((entry) => matches(combination, entry)));
  const added = include.filter((entry) => {
    const fitting = kept.filter((combination) =>
      Object.keys(entry).every((key) => !Object.hasOwn(axes, key) || matches(combination[key], entry[key])),
    );
    for (const combination of fitting) Object.assign(combination, entry);
    return fitting.length === 0;
  });
  refuseLarge(kept.length + added.length);
  return [...kept, ...added];
}

/** An entry may name only some keys, at any depth. */
function matches(value: unknown, pattern: unknown): boolean {
  if (!isObject(value) || !isObject(pattern)) return String(value) === String(pattern);
  return Object.entries(pattern).every(([key, part]) => matches(value[key], part));
}

const isObject = (value: unknown): value is Combination => typeof value === 'object' && value !== null;

function refuseLarge(count: number, limit = LIMITS.combinations): void {
  if (count > limit) {
    throw new Unreadable(`the matrix has more than the limit of ${LIMITS.combinations} combinations`);
  }
}
