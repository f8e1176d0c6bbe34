import path from 'node:path';
import { readScript } from '../shell/script.ts';
import { checkShape, type Step, stepShape } from '../syntax/shapes.ts';
import type { KeyPath } from '../syntax/yaml.ts';
import { type Origin, reasonOf, Unreadable } from '../unread.ts';
import { isBystander, readAction } from './actions.ts';
import { openAction } from './composite.ts';
import { holds, interpolate } from './expressions.ts';
import { isKnown, quoteForUser, UNKNOWN, WORKSPACE } from './markers.ts';
import { addCommand, type Reading, type Variables } from './state.ts';
import type { StepList } from './step-list.ts';

const SHELL = /^(bash|sh)$|^bash( -e| -eo pipefail| -euo pipefail| --noprofile| --norc)* \{0\}$/;

export async function readSteps(reading: Reading, list: StepList): Promise<void> {
  for (const [index, raw] of list.steps.entries()) {
    const keys = [...list.keys, index];
    const { name, uses, run }: Record<string, unknown> = Object(raw);
    const label = [name, uses, run].find((text) => typeof text === 'string') ?? `step ${index + 1}`;
    const origin = list.originOf(label, raw, keys);
    const [commands, unread] = [reading.commands.length, reading.runner.unread.length];
    try {
      await readStep(reading, checkShape(stepShape, raw), origin, { ...list, keys });
    } catch (error) {
      reading.runner.unread.push({ ...origin, reason: reasonOf(error) });
    }
    if (holds(String(Object(raw)['continue-on-error'] ?? false), list.scope)) {
      for (const item of [...reading.commands.slice(commands), ...reading.runner.unread.slice(unread)])
        item.mayFail = true;
    }
  }
}

type KeyContext = Pick<StepList, 'originOf' | 'scope'>;

export function readVariables(
  texts: Record<string, string>,
  keys: KeyPath,
  { originOf, scope }: KeyContext,
): Variables {
  return new Map(
    Object.entries(texts).map(([name, text]) => [
      name,
      { value: interpolate(text, scope), origin: originOf(`variable ${name}`, text, [...keys, name]) },
    ]),
  );
}

export function readMinutes(text: string | undefined, keys: KeyPath, { originOf, scope }: KeyContext) {
  if (!text) return undefined;
  return { value: interpolate(text, scope), origin: originOf('timeout-minutes', text, [...keys, 'timeout-minutes']) };
}

async function readStep(reading: Reading, step: Step, origin: Origin, outer: StepList): Promise<void> {
  const { runner, commands } = reading;
  const around = { ...outer, scope: { ...outer.scope, env: new Map([...runner.env, ...outer.env]) } };
  const env = new Map([...outer.env, ...readVariables(step.env, [...outer.keys, 'env'], around)]);
  const scope = { ...outer.scope, env: new Map([...runner.env, ...env]) };
  const here = {
    ...outer,
    env,
    scope,
    minutes: readMinutes(step['timeout-minutes'], outer.keys, around) ?? outer.minutes,
  };
  const runs = holds(step.if, scope);
  if (runs === false) return;
  // The step is still read, as if it ran.
  if (runs === undefined && !isBystander(step.uses ?? '')) {
    runner.unread.push({ ...origin, reason: `it runs only if ${quoteForUser(step.if ?? '')}` });
  }
  if (step.uses === undefined) {
    const before = commands.length;
    await readRun(reading, step, origin, here);
    for (const command of commands.slice(before)) command.minutes = here.minutes;
  } else if (step.uses.startsWith('./')) {
    const inner = await openAction(reading, step, origin, here);
    if (inner) await readSteps(reading, inner);
  } else await readAction(reading, step.uses, readInputs(step, origin, here), origin);
}

function readInputs(step: Step, origin: Origin, { document, keys, scope }: StepList): Variables {
  const inputs: Variables = new Map();
  for (const [name, text] of Object.entries(step.with)) {
    const [value, line] = [interpolate(text, scope).trim(), document.lineOf([...keys, 'with', name])];
    if (value) inputs.set(name.toLowerCase(), { value, origin: { ...origin, line } });
  }
  return inputs;
}

async function readRun(reading: Reading, step: Step, origin: Origin, here: StepList): Promise<void> {
  const { document, keys, scope, depth } = here;
  if (step.run === undefined) throw new Unreadable('it has neither `run` nor `uses`');
  const settings = { ...here.defaults, ...step };
  const cwd = path.posix.resolve(WORKSPACE, interpolate(settings['working-directory'] ?? '.', scope));
  if (!isKnown(cwd)) throw new Unreadable('only the runner knows its working-directory');
  const text = interpolate(step.run, scope);
  const env = new Map([...reading.runner.env, ...here.env]);
  if (!SHELL.test(interpolate(settings.shell ?? 'bash', scope))) {
    const command = addCommand(reading, { words: [], env, cwd, origin }, `${settings.shell}: ${text}`);
    command.reason = `the shell ${quoteForUser(settings.shell ?? '')} is not read`;
    return;
  }
  const isBlock = document.isBlock([...keys, 'run']);
  const line = document.lineOf([...keys, 'run']) + Number(isBlock);
  const shell = { env, locals: new Map(), positional: [UNKNOWN], cwd, origin, depth };
  await readScript(reading, { text, shell, line, isFolded: !isBlock });
}
