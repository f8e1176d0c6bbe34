import type { SuitePlan } from '../project/plan.ts';

/**
 * A PostgreSQL of ours runs inside the dev container, so that the usual suite needs no Docker Compose.
 * There is room for one, since each is installed in the same folder. The other services run beside it.
 */
export function splitServices({ services }: SuitePlan): { inside: string | undefined; beside: SuitePlan['services'] } {
  const entries = Object.entries(services);
  const inside = entries.find(([, service]) => 'postgres' in service)?.[0];
  return { inside, beside: Object.fromEntries(entries.filter(([name]) => name !== inside)) };
}
