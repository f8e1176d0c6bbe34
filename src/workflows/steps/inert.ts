import { names } from '../syntax/options.ts';

const LOOKERS = names(`
  : [ test true echo printf cat ls pwd which whoami id uname date printenv nproc df du free sleep
  basename dirname realpath grep head tail wc cut tr sha256sum pg_isready mypy pyright flake8 pylint
`);

const QUERIES = [
  /^env$/,
  /^set( [-+][euxv]+| -[euxv]*o pipefail)+$/,
  /^[\w.-]+ (--version|-V|-VV)$/,
  /^(uv )?pip3? (list|freeze|show|check|cache dir|--version)( |$)/,
  /^uv (lock --(check|locked)|cache (dir|prune)|python list)( |$)/,
  /^git (rev-parse|log|status|diff|describe)( |$)/,
  /^go (version( |$)|env$|mod (download|verify)$)/,
  /^docker (ps|images|logs)( |$)/,
  /^(apt|apt-get)( -\w+)* update( -\w+)*$/,
  /^ruff check(?!.* --fix)( |$)/,
  /^(ruff format|black|isort)( .*)? --(check|check-only|diff)( |$)/,
  // The suite's environment is a virtual one already, and is active.
  /^(source|\.) \S*venv\/bin\/activate$/,
  /^python3? -m venv( \.?venv)?$/,
];

/** Whether a command only looks or checks, and so leaves nothing that a later test could see. */
export function isInert(words: string[]): boolean {
  const line = words.join(' ');
  if (/^printf -v| --(install-types|output)([ =]|$)/.test(line)) return false;
  return LOOKERS.includes(words[0] ?? '') || QUERIES.some((query) => query.test(line));
}
