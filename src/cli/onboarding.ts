import type { Command } from 'commander';
import type { Act } from './define.ts';
import type { Invocation } from './invocation.ts';

export function defineOnboarding(_program: Command, _act: Act): void {}

export async function pickSuites(_invocation: Invocation): Promise<string[]> {
  return [];
}
