import { PortableNames } from '../../artifacts/portable-names.ts';
import { type ExpressionScope, fillData } from '../syntax/evaluate.ts';
import { LIMITS } from '../syntax/limits.ts';
import { type Combination, combinationsOf } from '../syntax/matrix.ts';
import type { Job } from '../syntax/shapes.ts';
import { oneLine, Unreadable } from '../unread.ts';
import type { JobContexts } from './planned-job.ts';

const MAX_TAG_LENGTH = 48;
const PYTHON_KEY = /^py(thon)?([-_]?ver(sion)?s?)?$/i;
const PYTHON_INPUT =
  /"(?:python[-_]?version|python|UV_PYTHON)":"[^"]*?\bmatrix\.([\w.-]+)|python:\$\{\{ *matrix\.([\w.-]+)/gi;

/** One combination of a job's matrix. */
export interface Variant extends Pick<JobContexts, 'matrix' | 'strategy'> {
  /** What tells it from the others, such as `3.12-postgres`. Empty if it is the only one. */
  tag: string;
  /** The Python version that the matrix gives it. */
  python: string | undefined;
}

/** It throws `Unreadable` for a matrix that GitHub would refuse. */
export function variantsOf(job: Job, scope: ExpressionScope): Variant[] {
  const settings = Object(fillData(job.strategy, scope));
  const all = job.strategy?.matrix === undefined ? [{}] : requireCombinations(settings.matrix);
  if (all.length * JSON.stringify(job).length > LIMITS.expandedJobBytes) {
    throw new Unreadable('the job times its matrix is larger than the limit of 2 MiB');
  }
  const tags = tagsOf(all);
  const named = [...JSON.stringify(job).matchAll(PYTHON_INPUT)].map(([, input, image]) => input ?? image ?? '');
  return all.map((matrix, index) => ({
    matrix,
    strategy: {
      'fail-fast': settings['fail-fast'] ?? true,
      'job-index': index,
      'job-total': all.length,
      'max-parallel': settings['max-parallel'] ?? all.length,
    },
    tag: tags[index] as string,
    python: pythonOf(matrix, [...named, ...Object.keys(matrix).filter((key) => PYTHON_KEY.test(key))]),
  }));
}

/** 3.12 also means 3.12.0, but not 3.12t or pypy3.12. */
export function hasPython({ python }: Variant, version: string): boolean {
  return python === undefined || python === version || python.startsWith(`${version}.`);
}

function requireCombinations(matrix: unknown): Combination[] {
  const lists = Object.entries(Object(matrix)).filter(([key]) => key !== 'exclude');
  const [empty] = lists.find(([key, values]) => key !== 'include' && Object(values).length === 0) ?? [];
  if (empty) throw new Unreadable(`"${oneLine(empty)}" of the matrix has no values`);
  if (lists.every(([, values]) => Object(values).length === 0)) throw new Unreadable('the matrix is empty');
  const all = combinationsOf(matrix);
  return all.length > 0 ? all : [{}];
}

function pythonOf(matrix: Combination, paths: string[]): string | undefined {
  const values = paths.map((path) => path.split('.').reduce<unknown>((value, key) => Object(value)[key], matrix));
  return values.find((value) => typeof value === 'string' || typeof value === 'number')?.toString();
}

/** The values of the keys that tell combinations apart, in the matrix's order. */
function tagsOf(all: Combination[]): string[] {
  let tags = all.map(() => '');
  for (const key of new Set(all.flatMap(Object.keys))) {
    const longer = all.map((matrix, index) => `${tags[index]} ${wordsOf(matrix[key])}`);
    if (new Set(longer).size > new Set(tags).size) tags = longer;
  }
  if (all.length === 1) return tags;
  const unique = new PortableNames();
  return tags.map((tag) => {
    const safe = tag
      .replace(/[^\w.]+/g, '-')
      .slice(0, MAX_TAG_LENGTH)
      .replace(/^[-.]+|[-.]+$/g, '');
    return unique.of(safe || 'default').join('');
  });
}

function wordsOf(value: unknown): string {
  return typeof value === 'object' && value !== null ? Object.values(value).map(wordsOf).join(' ') : `${value ?? ''}`;
}
