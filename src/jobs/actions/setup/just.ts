import { NotCovered } from '../../../errors.ts';
import { RECIPES, SYSTEM_PYTHON } from '../../../host/container-paths.ts';
import { oneLine } from '../../../workflows/unread.ts';
import { TOOL_CACHE } from '../../machine/paths.ts';
import { cannotSupply } from '../../machine/versions.ts';
import { type Action, type ActionPlan, line } from '../action.ts';

export const setupJust: Action = {
  inputs: ['just-version'],
  ignores: ['github-token'],
  plan: (inputs) => just(inputs['just-version']),
};

/** It can name its tool in place of a version, as in @just. */
export const installAction: Action = {
  inputs: ['tool'],
  ignores: ['checksum', 'fallback'],
  plan(inputs, { ref }) {
    const [name = '', version] = (inputs.tool ?? ref).split('@');
    if (name !== 'just')
      throw new NotCovered(`it installs "${oneLine(name)}" with an action that gives only just here`);
    return just(version);
  },
};

function just(version = 'latest'): ActionPlan {
  if (!/^(latest|\*|\d+(\.\d+){0,2})$/.test(version)) throw cannotSupply('just', version);
  const prefix = `${TOOL_CACHE}/just`;
  const spec = /^\d/.test(version) ? `just=${version}` : 'just';
  return {
    effect: 'installs',
    script: line(SYSTEM_PYTHON, '-E', `${RECIPES}/conda.py`, 'install', prefix, spec),
    path: [`${prefix}/bin`],
  };
}
