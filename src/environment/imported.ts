import { PassThrough } from 'node:stream';
import { text } from 'node:stream/consumers';
import { IMPORTED, readMetadata, writeMetadata } from '../cache/metadata.ts';
import { exec } from '../engine/exec.ts';
import { digestOf } from '../host/digest.ts';
import type { SuitePlan } from '../project/plan.ts';
import type { ConnectedSession } from '../session/connect.ts';
import type { Environment } from './environment.ts';
import { expectImage } from './head-start.ts';
import { type Provisioned, provision } from './provision.ts';

// A suite imports few of a large project's modules, so those are compiled ahead only once a run has shown which.
// Only their names come from the run.

/** Fewer are compiled sooner in each run. */
const WORTH_AN_IMAGE = 50;
const MAX_FILES = 50_000;
const MAX_LIST_BYTES = 10_000_000;

export interface FinishedRun {
  session: ConnectedSession;
  plan: SuitePlan;
  provisioned: Provisioned;
}

/** Makes the image again with what this run had to compile. A red run may have stopped early, so each verdict counts. */
export async function keepImported(run: FinishedRun, environment: Environment, verdict: string): Promise<void> {
  const { session, plan, provisioned } = run;
  let { image } = provisioned;
  const commands = provisioned.toolchains.map(({ precompile }) => precompile?.listCompiled(image)).filter(isGiven);
  const key = `listed-${digestOf(session.platform, plan.label, plan.python?.version, verdict)}`;
  if (commands.length === 0 || readMetadata(session, key) === image.id) return;

  const compiled = (await Promise.all(commands.map((command) => linesFrom(environment, command)))).flat();
  if (compiled.length >= WORTH_AN_IMAGE) {
    let imported = readMetadata<string[]>(session, IMPORTED) ?? [];
    const all = [...new Set([...imported, ...compiled])];
    if (all.length - imported.length >= WORTH_AN_IMAGE) {
      imported = all.slice(-MAX_FILES);
      writeMetadata(session, IMPORTED, imported);
    }
    ({ image } = await provision(session, plan, provisioned.toolchains, imported));
    expectImage(session, plan, image.id);
  }
  writeMetadata(session, key, image.id);
}

async function linesFrom({ container, command: { user, signal } }: Environment, command: string[]): Promise<string[]> {
  const stdout = new PassThrough();
  const limited = ['sh', '-c', `timeout 60 "$@" 2>/dev/null | head -c ${MAX_LIST_BYTES}`, 'sh', ...command];
  const listing = exec(container.handle, limited, { user, signal, stdout, stderr: stdout }).finally(() => stdout.end());
  const [output] = await Promise.all([text(stdout), listing]);
  return output.split('\n').filter(Boolean);
}

function isGiven<Value>(value: Value | undefined): value is Value {
  return value !== undefined;
}
