import { type Command, type CommandArgument, parse, type Redirection, type Statement, type WordPart } from 'unbash';
import { EFFECTS, type Effect } from '../actions/action.ts';
import type { SurveyedStep } from './survey.ts';

// Tells the steps that only set up and install from those that may check something. What is not listed here checks.

const TOOLS = 'python|python3|pip|pip3|pipx|uv|poetry|pdm|hatch|tox|node|npm|pnpm|yarn|go|git|gcc|psql';

const SETS_UP = [
  /^(echo|printf|cd|pwd|export|set|true|mkdir|which|sha256sum|cut|tr|sed|head|tail)( |$)/,
  /^(source|\.) \S*activate$/,
  new RegExp(`^(${TOOLS}) (--version|-V|-VV|-v|version)$`),
  /^(uv )?pip (list|freeze|cache dir)( |$)/,
  /^(git config|poetry (config|show|env info)|pdm config|uv (tree|cache dir|python list)|pnpm store path|npm config)\b/,
];
const INSTALLS = [
  /^(venv|virtualenv|ensurepip|pip uninstall|pipx ensurepath|poetry env use|pdm (use|venv create))( |$)/,
  /^uv (venv|export|python (install|pin)|pip uninstall)( |$)/,
  /^(apt|apt-get) (update|install)( |$)/,
  /^(npm ci|corepack (enable|prepare)|go mod download|((npx|pnpm exec|pnpm) )?playwright install)( |$)/,
  /^npm (install|i) (-g|--global) /,
];
const RESOLVES = [
  /^(pip install|uv (pip (install|sync)|tool install|add|lock)|pipx (install|inject)|hatch env create)( |$)/,
  /^(poetry (self add|add)|pdm add|go install)( |$)/,
];
/** They resolve only where the repository has no such file. */
const LOCKED: [command: RegExp, lock: string][] = [
  [/^uv sync( |$)/, 'uv.lock'],
  [/^poetry (install|sync)( |$)/, 'poetry.lock'],
  [/^pdm (install|sync)( |$)/, 'pdm.lock'],
  [/^pipenv (install|sync)( |$)/, 'Pipfile.lock'],
  [/^npm (install|i)( |$)/, 'package-lock.json'],
  [/^pnpm (install|i)( |$)/, 'pnpm-lock.yaml'],
  [/^yarn( install( |$)|$| --frozen-lockfile| --immutable)/, 'yarn.lock'],
];
/** These make an install into a check, or choose versions although there is a lock. */
const CHECKING_OPTION = / --(check|check-exists|dry-run)\b/;
const RESOLVING_OPTION = / (--upgrade|-U|--resolution)\b/;

export interface EffectContext {
  /** That of a step that names none. */
  shell: string | undefined;
  hasLock(name: string): boolean;
}

export function effectOf(surveyed: SurveyedStep, context: EffectContext): Effect {
  const { step, isSkipped, script, plan, children } = surveyed;
  if (isSkipped) return 'sets-up';
  if (children) return most(children.map((child) => effectOf(child, context)));
  if (script === undefined) return plan?.effect ?? 'checks';
  // What is not known yet, such as an earlier step's output, could hold any command.
  if (!surveyed.isScriptKnown || !/^((ba)?sh( |$)|$)/.test(step.shell ?? context.shell ?? '')) return 'checks';
  const { commands, errors } = parse(script);
  return errors?.length ? 'checks' : ofStatements(commands, context);
}

export function most(effects: Effect[]): Effect {
  return EFFECTS.findLast((effect) => effects.includes(effect)) ?? 'sets-up';
}

function ofStatements(statements: readonly Statement[], context: EffectContext, isCondition = false): Effect {
  return most(statements.map((each) => (each.background ? 'checks' : ofNode(each.command, context, isCondition))));
}

function ofNode(node: Statement['command'], context: EffectContext, isCondition: boolean): Effect {
  switch (node.type) {
    case 'Command':
      return ofCommand(node, context, isCondition);
    case 'TestCommand':
      return isCondition && !JSON.stringify(node).includes('CommandExpansion') ? 'sets-up' : 'checks';
    case 'Pipeline':
    case 'AndOr':
      return most(node.commands.map((part) => ofNode(part, context, isCondition)));
    case 'Subshell':
    case 'BraceGroup':
      return ofStatements(node.body.commands, context);
    case 'If':
      return most([
        ...[node, ...node.elif].flatMap((branch) => [
          ofStatements(branch.clause.commands, context, true),
          ofStatements(branch.then.commands, context),
        ]),
        ofStatements(node.else?.commands ?? [], context),
      ]);
    default:
      return 'checks';
  }
}

function ofCommand({ name, prefix, suffix, args }: Command, context: EffectContext, isCondition: boolean): Effect {
  const inner = [...(name ? [name] : []), ...prefix, ...suffix].map((part) => ofSubstitutions(part, context));
  const words = name ? [name, ...args].map((word) => (word.type === 'Word' ? word.value : word.text)) : ['true'];
  if (isCondition && /^(\[|test)$/.test(words[0] as string)) return most(inner);
  return most([...inner, ofLine(words.join(' '), context)]);
}

function ofSubstitutions(part: CommandArgument | Redirection, context: EffectContext): Effect {
  if (part.type === 'HereDoc') return 'checks';
  const word = part.type === 'Word' ? part : part.type === 'Assignment' ? part.value : part.target;
  if (word?.type !== 'Word') return word ? 'checks' : 'sets-up';
  const pieces = (word.parts ?? []).flatMap((piece): readonly WordPart[] =>
    piece.type === 'DoubleQuoted' ? piece.parts : [piece],
  );
  return most(
    pieces.map((piece) => {
      if (piece.type === 'CommandExpansion' && piece.script) return ofStatements(piece.script.commands, context);
      return piece.type !== 'SingleQuoted' && /[$<>]\(|`|\bRANDOM\b/.test(piece.text) ? 'checks' : 'sets-up';
    }),
  );
}

function ofLine(line: string, { hasLock }: EffectContext): Effect {
  const command = line
    .replace(/^sudo (-[EH] |\w+=\S* )*/, '')
    .replace(/^\S*\/bin\//, '')
    .replace(/^(poetry run |python[\d.]* -I?m )+/, '')
    .replace(/^pip3[\d.]* /, 'pip ')
    .replace(/^(pip|uv|apt|apt-get)( -[\w-]+)+ (?=\w)/, '$1 ');
  const matches = (pattern: RegExp) => pattern.test(command);
  if (matches(CHECKING_OPTION)) return 'checks';
  if (SETS_UP.some(matches)) return 'sets-up';
  if (INSTALLS.some(matches)) return 'installs';
  if (RESOLVES.some(matches)) return 'resolves';
  const [, lock] = LOCKED.find(([pattern]) => matches(pattern)) ?? [];
  if (!lock) return 'checks';
  return hasLock(lock) && !matches(RESOLVING_OPTION) ? 'installs' : 'resolves';
}
