import intersects from 'semver/ranges/intersects.js';
import validRange from 'semver/ranges/valid.js';
import { NotCovered } from '../../errors.ts';
import { oneLine } from '../../workflows/unread.ts';

/** A program that a job's image must have. A `manager` is one of Node's, as in "pnpm@9". */
export interface Tool {
  kind: 'python' | 'node' | 'manager' | 'go';
  version: string;
}

/** Those of GitHub's ubuntu-24.04. */
export const DEFAULT_PYTHON = '3.12';
export const DEFAULT_NODE = '22';

// Newest first. These only serve ranges: a version that is named exactly need not be here.
const PYTHONS = ['3.15', '3.14', '3.13', '3.12', '3.11', '3.10', '3.9', '3.8'];
const NODES = ['26', '25', '24', '23', '22', '20', '18', '16'];
const NODE_LTS = { lithium: '26', krypton: '24', jod: '22', iron: '20', hydrogen: '18', gallium: '16' };

/** The Python that the runner has on its PATH. */
export function pythonOfRunner(labels: string[]): string {
  const release = /ubuntu-(\d\d)\.04/i.exec(labels.join(' '))?.[1];
  return { 20: '3.8', 22: '3.10', 26: '3.14' }[release as string] ?? DEFAULT_PYTHON;
}

/** Our name for a request of setup-python or uv: "3.12", "3.12.4", or "3.13t" for a free-threaded build. */
export function pythonFor(request: string): string {
  const version = findPython(request);
  if (!version) throw cannotSupply('Python', request);
  return version;
}

export function findPython(request: string): string | undefined {
  const text = request.trim().replace(/^(cpython|python)[-@]?(?=\d)|-dev$/g, '');
  const [, exact, threading = ''] = /^=*(3\.\d+(?:\.\d+)?)(?:\.[x*])?(t?)$/.exec(text) ?? [];
  const allowed = PYTHONS.filter((name) => !text.replaceAll(' ', '').includes(`!=${name}.*`));
  return exact ? exact + threading : newestIn(allowed, fromPep440(text));
}

/** Whether some release of that Python fits a requirement such as ">=3.9,<4". One that we cannot read fits all. */
export function fitsPython(version: string, requirement: string): boolean {
  const range = fromPep440(requirement);
  return !validRange(range) || intersects(version.replace(/t$/, ''), range);
}

export function nodeFor(request: string): string {
  const text = request.trim().toLowerCase().replace(/^v/, '');
  if (/^(latest|current|node)$/.test(text)) return 'latest';
  const [, release] = /^lts\/(.*)$/.exec(text) ?? [];
  const lts = release && Object.entries(NODE_LTS).find(([name], index) => [name, `-${index}`, '*'].includes(release));
  const version = lts ? lts[1] : (/^(\d+(?:\.\d+){0,2})(?:\.[x*])*$/.exec(text)?.[1] ?? newestIn(NODES, text));
  if (!version) throw cannotSupply('Node', request);
  return version;
}

export function cannotSupply(name: string, request: string): NotCovered {
  return new NotCovered(`${name} "${oneLine(request)}" cannot be supplied here`);
}

/** We install the newest release of a series, so the range must not end inside it. */
function newestIn(series: string[], range: string): string | undefined {
  if (!range || !validRange(range)) return undefined;
  return series.find((name) => intersects(`${name}.999`, range));
}

function fromPep440(text: string): string {
  return text
    .replace(/!=\s*[\d.*]+/g, '')
    .replace(/~=\s*(\d+\.\d+)(?![\d.])/g, '^$1')
    .replace(/~=/g, '~')
    .replace(/===?/g, '')
    .replaceAll(',', ' ')
    .trim();
}
