import { NotCovered } from '../../errors.ts';
import { type ExpressionScope, fillTable } from '../../workflows/syntax/evaluate.ts';
import { INSERT } from '../../workflows/syntax/shapes.ts';
import { oneLine } from '../../workflows/unread.ts';
import type { Action, ActionContext, Inputs } from './action.ts';
import { downloadArtifact, uploadArtifact } from './artifacts.ts';
import { checkout } from './checkout.ts';
import { allsGreen, black, buildPackage, preCommit, ruff } from './checks.ts';
import { pathsFilter } from './paths-filter.ts';
import { installAction, setupJust } from './setup/just.ts';
import { setupGo, setupNode, setupPnpm } from './setup/languages.ts';
import { setupPython } from './setup/python.ts';
import { actionsPoetry, installHatch, installPoetry, setupPdm } from './setup/python-tools.ts';
import { setupUv } from './setup/uv.ts';

const doesNothing: Action = { inputs: [], ignores: 'the rest', plan: () => ({ effect: 'sets-up' }) };

/** Always a miss, as in a first run. */
const cache: Action = {
  inputs: ['fail-on-cache-miss'],
  ignores: 'the rest',
  plan(inputs) {
    if (inputs['fail-on-cache-miss'] === 'true') throw new NotCovered('it needs a cache that another run has saved');
    return { effect: 'sets-up' };
  },
};

const redis: Action = {
  inputs: ['redis-version', 'redis-port'],
  ignores: ['redis-remove-container', 'redis-container-name'],
  plan: ({ 'redis-version': version = 'latest', 'redis-port': port = '6379' }) => ({
    effect: 'sets-up',
    services: { [`redis-${port}`]: { image: `redis:${version}`, ports: [`${port}:6379`] } },
  }),
};

/** For a setup action with a cache of its own, which a later step may ask about. */
function withMiss(action: Action): Action {
  return {
    ...action,
    async plan(inputs, context) {
      const plan = await action.plan(inputs, context);
      return { ...plan, outputs: { ...plan.outputs, 'cache-hit': 'false' } };
    },
  };
}

/** docs/jobs.md lists the same. */
export const ACTIONS: Record<string, Action> = {
  'actions/checkout': checkout,
  'actions/setup-python': withMiss(setupPython),
  'astral-sh/setup-uv': withMiss(setupUv),
  'hynek/setup-cached-uv': setupUv,
  'snok/install-poetry': installPoetry,
  'abatilo/actions-poetry': actionsPoetry,
  'pdm-project/setup-pdm': setupPdm,
  'pypa/hatch': installHatch,
  'actions/setup-node': withMiss(setupNode),
  'pnpm/action-setup': setupPnpm,
  'actions/setup-go': withMiss(setupGo),
  'extractions/setup-just': setupJust,
  'taiki-e/install-action': installAction,
  'supercharge/redis-github-action': redis,
  'actions/cache': cache,
  'actions/cache/restore': cache,
  'actions/cache/save': doesNothing,
  'actions/upload-artifact': uploadArtifact,
  'actions/download-artifact': downloadArtifact,
  'pre-commit/action': preCommit,
  'astral-sh/ruff-action': ruff,
  'psf/black': black,
  'hynek/build-and-inspect-python-package': buildPackage,
  'dorny/paths-filter': pathsFilter,
  're-actors/alls-green': allsGreen,
  'codecov/codecov-action': doesNothing,
  'codecov/test-results-action': doesNothing,
  'coverallsapp/github-action': doesNothing,
  'andremiras/coveralls-python-action': doesNothing,
  'codacy/codacy-coverage-reporter-action': doesNothing,
  'step-security/harden-runner': doesNothing,
};

export interface ActionUse {
  name: string;
  action: Action;
  version: Pick<ActionContext, 'ref' | 'major'>;
  /** The part of `with` that is not ignored, not yet evaluated. */
  given: Record<string, string>;
}

export function findAction(uses: string, given: Record<string, string>): ActionUse {
  const [name = '', ref = ''] = uses.toLowerCase().split('@');
  const action = Object.hasOwn(ACTIONS, name) ? ACTIONS[name] : undefined;
  if (!action) throw new NotCovered(`it uses ${oneLine(uses.replace(/@.*/, ''))}, which has no equivalent here`);
  const major = Number(/^v?(\d{1,3})(\.|$)/.exec(ref)?.[1] ?? Number.POSITIVE_INFINITY);
  const counted = Object.entries(given).filter(([key]) => key === INSERT || !isIgnored(action, key.toLowerCase()));
  return { name, action, version: { ref, major }, given: Object.fromEntries(counted) };
}

export function inputsOf({ name, action, given }: ActionUse, scope: ExpressionScope): Inputs {
  const inputs = Object.entries(fillTable(given, scope))
    .map(([key, value]) => [key.toLowerCase(), value.trim()] as const)
    .filter(([key, value]) => value && !isIgnored(action, key));
  const [unknown] = inputs.find(([key]) => !action.inputs.includes(key)) ?? [];
  if (unknown) throw new NotCovered(`the input "${oneLine(unknown)}" of ${name} is not honoured here`);
  return Object.fromEntries(inputs);
}

function isIgnored({ inputs, ignores }: Action, key: string): boolean {
  return ignores === 'the rest' ? !inputs.includes(key) : Boolean(ignores?.includes(key));
}
