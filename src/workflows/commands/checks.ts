import { names } from '../shell/options.ts';

const PRINTERS = names(': true echo printf pwd whoami id uname date nproc df free sleep basename dirname');
/** These fail when a file or a name that they are given does not exist. */
const READERS = names('cat ls head tail wc du cut tr which printenv realpath');
const CHECKERS = names('[ test grep sha256sum pg_isready mypy pyright flake8 pylint');

const HARMLESS = [
  /^env$/,
  /^set( [-+][euxv]+| -[euxv]*o pipefail)+$/,
  /^[\w.-]+ (--version|-V|-VV)$/,
  /^(uv )?pip3? (list|freeze|cache dir)( |$)/,
  /^uv (cache (dir|prune)|python list)( |$)/,
  /^git (rev-parse|log|status|diff)(?!.* --(exit-code|quiet|check|verify))( |$)/,
  // Our own Go builds download and verify their modules.
  /^go (version( |$)|env$|mod (download|verify)$)/,
  /^docker (ps|images|logs)( |$)/,
  /^(sudo )?(apt|apt-get)( -\w+)* update( -\w+)*$/,
  // The suite's environment is a virtual one already, and is active.
  /^(source|\.) \S*venv\/bin\/activate$/,
  /^python3? -m venv( \.?venv)?$/,
];

const CHECKS = [
  /^(uv )?pip3? (show|check)( |$)/,
  /^uv lock --(check|locked)( |$)/,
  /^git (rev-parse|diff|describe)( |$)/,
  /^coverage report( |$)/,
  /^ruff check(?!.* --fix)( |$)/,
  /^(ruff format|black|isort)( .*)? --(check|check-only|diff)( |$)/,
];

/** For a command that leaves nothing that a later one could see: whether it can fail. Otherwise undefined. */
export function lookOf(words: string[]): 'harmless' | 'check' | undefined {
  const [name = '', ...rest] = words;
  const line = words.join(' ');
  if (/^printf -v| --(install-types|output)([ =]|$)/.test(line)) return undefined;
  if (PRINTERS.includes(name) || HARMLESS.some((form) => form.test(line))) return 'harmless';
  if (READERS.includes(name)) return rest.every((word) => word.startsWith('-')) ? 'harmless' : 'check';
  return CHECKERS.includes(name) || CHECKS.some((form) => form.test(line)) ? 'check' : undefined;
}
