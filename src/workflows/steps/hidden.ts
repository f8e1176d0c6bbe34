import { addTestCall, type Call, type Reading } from './state.ts';

const RUNS_PYTEST = /(?<![\w./-])(pytest|py\.test)(?![\w./-])|\/pytest(?![\w./-])/;
const BUILDS_ENVIRONMENT = /(?<![\w.-])(tox|nox|hatch)(?![\w.-])/;
const RUNS_SCRIPT = /^(\w+=\S* +)*((uv|poetry) run +)?(make|just|poe|invoke|pdm|bash|sh|[\w.]*\/\S*)(\s|$)/;
const NAMES_TESTS = /(?<![a-z])(run)?tests?(?![a-z])/i;
const OTHER_TOOLS = /\b(install|npm|pnpm|yarn|npx|docker|go|cargo)\b/;
const OTHER_WORK = /\b(lint|style|format|docs?|mypy|typing|build|publish)\b/;

/**
 * Records a command that cannot be read. One that seems to run the tests also stands for a suite.
 * That guess only decides whether `init` drafts one: the step is unread either way.
 */
export function noteUnread(reading: Reading, call: Call, text: string, reason: string): void {
  const { machine } = reading;
  machine.unread.push({ ...call.origin, reason });
  const usesPython = machine.installs.length > 0 || Object.keys(machine.python).length > 0;
  const isScript = usesPython && RUNS_SCRIPT.test(text) && NAMES_TESTS.test(text);
  const runsPytest = RUNS_PYTEST.test(text) && !/\binstall\b/.test(text);
  const runsTool = (isScript || (hasOwnEnvironment(text) && !OTHER_WORK.test(text))) && !OTHER_TOOLS.test(text);
  if (runsPytest || runsTool || text.includes('--required-suite')) addTestCall(reading, call, { hiddenBy: text });
}

/** These tools install the tests' dependencies themselves, so the job's install steps say nothing about them. */
export function hasOwnEnvironment(text: string): boolean {
  return BUILDS_ENVIRONMENT.test(text);
}
