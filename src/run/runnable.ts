import type { Writable } from 'node:stream';
import type { Environment } from '../environment/environment.ts';
import type { Provisioned } from '../environment/provision.ts';
import type { SuitePlan } from '../project/plan.ts';
import type { SuiteResult } from '../report/receipt.ts';
import type { ConnectedSession } from '../session/connect.ts';
import type { Step } from '../steps/step.ts';

/** What differs between a suite and a workflow's job. All else about a run is the same for both. */
export interface Runnable {
  /** Enough to name it, to ask for consent and to start its container. */
  plan: SuitePlan;
  /** The command that runs it again. */
  reproduce: string;
  /** Chooses the tree to test, and finds or makes the images for it. */
  prepare(session: ConnectedSession): Promise<Prepared>;
}

export interface Prepared {
  /** Its snapshot is the tree to test, which may be a merge. */
  session: ConnectedSession;
  plan: SuitePlan;
  provisioned: Provisioned;
  /** More variables. The plan's own come first. */
  env: Record<string, string>;
  /** What is already known of the result. */
  known: Partial<SuiteResult>;
  /** The first step, if it may start while the checkout and the services do. */
  earlyStep?(environment: Environment): Step | undefined;
  /** Runs the steps in an environment that is ready, and judges them. It fills in `result` as it goes, for an interrupt to keep. */
  execute(environment: Environment, output: Writable, result: SuiteResult): Promise<void>;
}
