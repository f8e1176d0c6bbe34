import { type Place, Unreadable } from '../unread.ts';
import { type Action, actionShape, checkShape, type Step, stepShape } from './shapes.ts';
import { type KeyPath, parseYaml, type YamlDocument } from './yaml.ts';

export type PlacedStep = Step & Place;

export interface LocalAction extends Pick<Action, 'inputs' | 'outputs'> {
  file: string;
  steps: PlacedStep[];
}

/** The steps at `keys` of a workflow or an action, each with its line. It throws `Unreadable`. */
export function placeSteps(document: YamlDocument, file: string, keys: KeyPath, steps: unknown[]): PlacedStep[] {
  return steps.map((step, index) => {
    const line = document.lineOf([...keys, index]);
    try {
      return { ...checkShape(stepShape, step), file, line };
    } catch (error) {
      throw error instanceof Unreadable ? new Unreadable(`${file}:${line}: ${error.message}`) : error;
    }
  });
}

/** The action.yml of a composite action. It throws `Unreadable`, also for another kind of action. */
export function parseAction(bytes: Uint8Array, file: string): LocalAction {
  const document = parseYaml(bytes);
  const { inputs, outputs, runs } = checkShape(actionShape, document.data);
  return { file, inputs, outputs, steps: placeSteps(document, file, ['runs', 'steps'], runs.steps) };
}
