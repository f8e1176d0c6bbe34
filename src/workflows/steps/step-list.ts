import type { Step } from '../syntax/shapes.ts';
import type { KeyPath, YamlDocument } from '../syntax/yaml.ts';
import type { Origin, Sourced } from '../unread.ts';
import type { Scope } from './expressions.ts';
import type { Variables } from './state.ts';

/** Names a part of a file by its label, its content and its keys. */
export type OriginOf = (label: string, content: unknown, keys: KeyPath) => Origin;

/** The steps of a job, or of a composite action. */
export interface StepList {
  document: YamlDocument;
  keys: KeyPath;
  steps: unknown[];
  originOf: OriginOf;
  scope: Scope;
  defaults: Pick<Step, 'shell' | 'working-directory'>;
  /** The variables of the step that uses the action. */
  env: Variables;
  minutes: Sourced<string> | undefined;
  /** How many actions deep it is. */
  depth: number;
}
