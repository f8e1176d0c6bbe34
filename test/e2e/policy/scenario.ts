import type { Judgement, Outcome, Rules, RunMode } from '../../../src/policy/types.ts';

/** A small project, a way to run its suite "db", and what must come of it. */
export interface Scenario {
  files: Record<string, string>;
  rules?: Partial<Rules>;
  paths?: string[];
  args?: string[];
  env?: Record<string, string>;
  mode?: Partial<RunMode>;
  /** pytest's own status. Where it is 0, pytest alone would have shown green. */
  exitCode?: number;
  /** Default: `failed` with any codes, else `passed`. */
  verdict?: Judgement['verdict'];
  codes?: string[];
  /** Every case, by its id without the file. */
  outcomes?: Record<string, Outcome>;
  /** The files that the problems point at. */
  blames?: string[];
  judgement?: object;
}

export type Scenarios = Record<string, Scenario>;

/** Python source from an indented template, with pytest imported on line 1. */
export function py([source = '']: TemplateStringsArray): string {
  const indent = /^\n( *)/.exec(source)?.[1] ?? '';
  return `import pytest${source.startsWith('\n') ? '' : '\n'}${source.replaceAll(`\n${indent}`, '\n')}\n`;
}

/** The same, in a module that carries the suite's marker. */
export function marked(source: TemplateStringsArray): string {
  return `${py(source)}pytestmark = pytest.mark.db\n`;
}

export const ini = (...lines: string[]): string => ['[pytest]', ...lines].join('\n');

export const TWO_CASES = {
  'test_two.py': marked`
    @pytest.mark.contract("first")
    def test_a(): pass
    def test_b(): pass`,
};
