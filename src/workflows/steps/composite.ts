import { readRunnable } from '../shell/repository.ts';
import { actionShape, checkShape, type Step } from '../syntax/shapes.ts';
import { type KeyPath, parseYaml } from '../syntax/yaml.ts';
import { acknowledgementOf, type Origin, reasonOf, stepName, Unreadable } from '../unread.ts';
import { interpolate } from './expressions.ts';
import { WORKSPACE } from './markers.ts';
import type { Reading } from './state.ts';
import type { StepList } from './step-list.ts';

/** The steps of a composite action of the repository, which a step `uses` by its folder. */
export async function openAction(
  reading: Reading,
  step: Step,
  origin: Origin,
  outer: StepList,
): Promise<StepList | undefined> {
  const { scope } = outer;
  const depth = outer.depth + 1;
  const found =
    (await readRunnable(reading, WORKSPACE, `${step.uses}/action.yml`, depth)) ??
    (await readRunnable(reading, WORKSPACE, `${step.uses}/action.yaml`, depth));
  if (!found) throw new Unreadable('the repository has no such action');
  // An edit to the action is an edit to the step.
  const content = [origin.acknowledgement, found.text];
  try {
    const document = parseYaml(new TextEncoder().encode(found.text));
    const { inputs, runs } = checkShape(actionShape, document.data);
    const given = [
      ...Object.entries(inputs).map(([name, input]) => [name, input?.default ?? '']),
      ...Object.entries(step.with),
    ];
    const values = given.map(([name = '', text = '']) => [name.toLowerCase(), interpolate(text, scope)]);
    const originOf = (label: string, own: unknown, keys: KeyPath) => {
      const name = stepName(label);
      const place = { file: found.file, line: document.lineOf(keys) };
      return { ...origin, ...place, step: name, acknowledgement: acknowledgementOf(name, [content, own]) };
    };
    const list = { ...outer, document, keys: ['runs', 'steps'], steps: runs.steps, defaults: {}, depth };
    return { ...list, originOf, scope: { ...scope, inputs: Object.fromEntries(values) } };
  } catch (error) {
    const acknowledgement = acknowledgementOf(origin.step, content);
    reading.runner.unread.push({ ...origin, acknowledgement, reason: `${found.file}: ${reasonOf(error)}` });
    return undefined;
  }
}
