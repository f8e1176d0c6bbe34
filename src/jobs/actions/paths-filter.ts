import { NotCovered } from '../../errors.ts';
import { changeOf } from '../../workflows/select/change.ts';
import { parseYaml } from '../../workflows/syntax/yaml.ts';
import { type Action, StepFailure } from './action.ts';
import { requireFile } from './version-files.ts';

/** Says which groups of files the change touches. Without a base, it touches all. */
export const pathsFilter: Action = {
  inputs: ['filters', 'predicate-quantifier'],
  // In a pull request the action itself ignores these.
  ignores: ['token', 'base', 'ref', 'initial-fetch-depth'],
  async plan({ filters = '', 'predicate-quantifier': quantifier = 'some' }, context) {
    if (quantifier !== 'some' && quantifier !== 'every') throw new NotCovered(`it filters paths by "${quantifier}"`);
    const groups = parseFilters(/[\n:]/.test(filters) ? filters : await requireFile(context, filters));
    return {
      effect: 'checks',
      async onHost({ session }) {
        const { default: picomatch } = await import('picomatch');
        const files = await (await changeOf(session)).base?.changedFiles();
        const counts = groups.map(([name, patterns]): [string, number] => {
          const matchers = patterns.map((pattern) => picomatch(pattern, { dot: true }));
          return [name, files?.filter((file) => matchers[quantifier]((matches) => matches(file))).length ?? 1];
        });
        const outputs = counts.flatMap(([name, count]) => [
          [name, String(count > 0)],
          [`${name}_count`, String(count)],
        ]);
        const changed = counts.filter(([, count]) => count > 0).map(([name]) => name);
        return { changes: JSON.stringify(changed), ...Object.fromEntries(outputs) };
      },
    };
  },
};

function parseFilters(text: string): [name: string, patterns: string[]][] {
  const { data } = parseYaml(Buffer.from(text));
  if (typeof data !== 'object' || data === null) throw new StepFailure('the input "filters" is not a table');
  return Object.entries(data).map(([name, value]) => {
    const patterns: unknown[] = [value].flat(Number.POSITIVE_INFINITY);
    if (patterns.every((pattern) => typeof pattern === 'string' && pattern)) return [name, patterns as string[]];
    throw new NotCovered('it filters paths by the kind of change');
  });
}
