import { readMetadata, writeMetadata } from '../cache/metadata.ts';
import { digestOf } from '../host/digest.ts';
import type { SuitePlan } from '../project/plan.ts';
import type { ConnectedSession } from '../session/connect.ts';
import { type SuiteContainer, startContainer } from './container.ts';

/** Gives a container of that image, for that plan. */
export type ContainerSource = (plan: SuitePlan, imageId: string) => Promise<SuiteContainer>;

/**
 * Starts the image that the suite last used, while the snapshot is still being taken. It is nearly always the right
 * one; if not, it is replaced.
 */
export function startLastImage(session: ConnectedSession, guessedPlan: SuitePlan): ContainerSource {
  const lastId = readMetadata<string>(session, keyOf(session, guessedPlan));
  let guess = lastId ? startContainer(session, guessedPlan, lastId).catch(() => undefined) : undefined;
  return async (plan, imageId) => {
    const started = await guess;
    guess = undefined;
    if (started && imageId === lastId) return started;
    void started?.stop();
    expectImage(session, guessedPlan, imageId);
    return startContainer(session, plan, imageId);
  };
}

/** Says which image the suite's next run should start. */
export function expectImage(session: ConnectedSession, plan: SuitePlan, imageId: string): void {
  writeMetadata(session, keyOf(session, plan), imageId);
}

function keyOf({ platform }: ConnectedSession, { label, python }: SuitePlan): string {
  return `last-image-${digestOf(platform, label, python?.version)}`;
}
