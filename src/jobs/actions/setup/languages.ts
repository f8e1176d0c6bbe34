import { NotCovered } from '../../../errors.ts';
import { oneLine } from '../../../workflows/unread.ts';
import { nodeFor } from '../../machine/versions.ts';
import { type Action, type ActionContext, type Inputs, isOn, StepFailure } from '../action.ts';
import { requireFile, settingIn, versionsIn } from '../version-files.ts';
import { requireOwnArchitecture } from './python.ts';

export const setupNode: Action = {
  inputs: ['node-version', 'node-version-file', 'architecture'],
  ignores: ['cache', 'cache-dependency-path', 'package-manager-cache', 'check-latest', 'token', 'always-auth'],
  async plan(inputs, context) {
    requireOwnArchitecture(inputs);
    const request = await requestedNode(inputs, context);
    return {
      effect: 'sets-up',
      tools: request ? [{ kind: 'node', version: nodeFor(request) }] : [],
      script: 'echo "node-version=$(node --version)" >>"$GITHUB_OUTPUT"',
    };
  },
};

async function requestedNode(inputs: Inputs, context: ActionContext): Promise<string | undefined> {
  const file = inputs['node-version-file'];
  if (inputs['node-version'] || !file) return inputs['node-version'];
  if (!file.endsWith('.json')) return (await versionsIn(context, file, 'nodejs|node'))[0];
  await requireFile(context, file);
  return settingIn(context, file, 'volta.node', 'engines.node');
}

export const setupPnpm: Action = {
  inputs: ['version', 'package_json_file', 'run_install'],
  ignores: ['dest', 'standalone', 'cache', 'cache_dependency_path'],
  async plan(inputs, context) {
    const declared = await settingIn(context, inputs.package_json_file ?? 'package.json', 'packageManager');
    const pinned = /^pnpm@([^+]+)/.exec(declared ?? '')?.[1];
    const version = inputs.version ?? pinned;
    if (!version) throw new StepFailure('no version of pnpm is named, here or as "packageManager" in package.json');
    if (pinned && pinned !== version && context.major >= 4) {
      throw new StepFailure(`the step asks for pnpm ${version}, and package.json for ${pinned}`);
    }
    if (!/^(true|false|null)$/.test(inputs.run_install ?? 'null')) {
      throw new NotCovered('only true and false are honoured for "run_install"');
    }
    const installs = isOn(inputs.run_install);
    return {
      effect: installs ? 'installs' : 'sets-up',
      tools: [{ kind: 'manager', version: `pnpm@${version.replace(/^v|(\.x)+$/g, '')}` }],
      script: installs ? 'pnpm install --recursive' : undefined,
    };
  },
};

export const setupGo: Action = {
  inputs: ['go-version', 'go-version-file', 'architecture'],
  ignores: ['cache', 'cache-dependency-path', 'check-latest', 'token'],
  async plan(inputs, context) {
    requireOwnArchitecture(inputs);
    const request = inputs['go-version'] ?? (await goIn(context, inputs['go-version-file']));
    const version = request.replace(/\.x$/, '');
    if (!/^1\.\d+(\.\d+)?$/.test(version)) {
      throw new NotCovered(`it asks for Go "${oneLine(request)}", and only a version by number can be supplied`);
    }
    return {
      effect: 'sets-up',
      tools: [{ kind: 'go', version }],
      ...(context.major >= 6 && { env: { GOTOOLCHAIN: 'local' } }),
      script: `go env GOVERSION | sed 's/^go/go-version=/' >>"$GITHUB_OUTPUT"`,
    };
  },
};

async function goIn(context: ActionContext, file: string | undefined): Promise<string> {
  if (!file) return '';
  if (!/go\.(mod|work)$/.test(file)) return (await versionsIn(context, file, 'golang'))[0] ?? '';
  const text = await requireFile(context, file);
  const toolchain = context.major >= 6 ? /^toolchain go(\S+)/m.exec(text) : null;
  return (toolchain ?? /^go (\S+)/m.exec(text))?.[1] ?? '';
}
