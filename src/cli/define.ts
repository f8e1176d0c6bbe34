import type { Invocation } from './invocation.ts';

/** Turns a command's work into its commander action. The work loads its own code, so that no other command pays for it. */
export type Act = <Arguments extends unknown[]>(
  work: (invocation: Invocation, ...args: Arguments) => Promise<number>,
) => (...args: Arguments) => Promise<void>;
