import type { ProjectFiles } from './files.ts';
import { readPyproject, readText } from './project-files.ts';
import type { SuiteDocument } from './suites/draft.ts';
import { joinWords } from './syntax/words.ts';

export interface Starter extends Pick<SuiteDocument['suite'], 'python' | 'extras'> {
  version: string;
}

const USUAL_MINOR = 12;
const FOR_TESTS = ['test', 'tests', 'testing', 'dev'];
const REQUIREMENTS = /^((dev|test|tests)[-_])?requirements([-_](dev|test|tests))?\.txt$/;

/** A guess at the Python and the install from a folder's own files, for what no workflow says. */
export async function guessFromProject(files: ProjectFiles, folder: string): Promise<Starter> {
  const [names, project] = await Promise.all([files.list(folder), readPyproject(files, folder)]);
  const pinned = /^3\.\d+(\.\d+)?$/m.exec((await readText(files, folder, '.python-version')) ?? '')?.[0];
  const version = pinned ?? `3.${minorWithin(project.requiresPython ?? '')}`;
  const extra = FOR_TESTS.find((name) => project.extras.includes(name));
  const group = FOR_TESTS.find((name) => project.groups.includes(name));
  if (names.includes('uv.lock')) {
    const groups = group && !project.devGroups.includes(group) ? [...project.devGroups, group] : undefined;
    return { version, python: { groups }, extras: extra && !group ? [extra] : [] };
  }
  const requirements = names.filter((name) => REQUIREMENTS.test(name)).toSorted();
  const isPackage = project.isPackage || names.includes('setup.py');
  const texts = await Promise.all(requirements.map((name) => readText(files, folder, name)));
  if (!isPackage && texts.some((text) => /^pytest\b/im.test(text ?? ''))) return { version, python: { requirements } };
  const words = [
    ...['uv', 'pip', 'install', 'pytest'],
    ...requirements.flatMap((name) => ['-r', name]),
    ...(isPackage ? ['-e', extra ? `.[${extra}]` : '.'] : []),
    ...(group ? ['--group', group] : []),
  ];
  return { version, python: { install: [joinWords(words)] } };
}

function minorWithin(specifier: string): number {
  let minor = USUAL_MINOR;
  for (const [, operator, digits, patch] of specifier.matchAll(/(>=|~=|==|<=|<|>)\s*3\.(\d+)(\.[1-9])?/g)) {
    const bound = Number(digits);
    if (operator === '==' || (operator === '~=' && /~=\s*3\.\d+\./.test(specifier))) return bound;
    if (operator?.startsWith('<')) minor = Math.min(minor, operator === '<' && !patch ? bound - 1 : bound);
    else minor = Math.max(minor, bound);
  }
  return minor;
}
