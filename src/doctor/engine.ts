import { statfs } from 'node:fs/promises';
import { connectEngine, describeEndpoint, type Engine } from '../engine/engine.ts';
import { describeMachine, type EngineMachine } from '../engine/machine.ts';
import { type Finding, problemFrom } from './finding.ts';
import { judgeArchitecture, judgeDisk, judgeMemory } from './machine.ts';
import { type Probe, type ProbeSpec, withProbe } from './probe.ts';
import { checkReach } from './reach.ts';

type Context = Omit<ProbeSpec, 'engine' | 'settings'> & {
  /** Undefined if they cannot be read. */
  settings: ProbeSpec['settings'] | undefined;
};

/** The engine, its machine, and what a container on it reaches. */
export async function checkEngine(context: Context): Promise<Finding[]> {
  let engine: Engine | undefined;
  try {
    engine = await connectEngine(context.host);
    const machine = await describeMachine(engine, context.host.platform);
    const inside = await lookInside(engine, context);
    return [
      { check: 'engine', status: 'ok', message: `${engine.description} at ${describeEndpoint(engine.endpoint)}` },
      judgeArchitecture(engine.platform),
      judgeMemory(machine.memory, context.host.platform),
      judgeDisk(inside.freeBytes ?? (await freeBytesFromHere(machine)), context.host.platform),
      ...inside.findings,
    ];
  } catch (error) {
    const finding = problemFrom('engine', error, 'Restart the engine, then run again.');
    // The usual advice is to repeat the command with --setup, and the doctor changes nothing.
    return [{ ...finding, fix: finding.fix?.replace('Run again with --setup', 'Run "contract setup"') }];
  } finally {
    engine?.close();
  }
}

async function lookInside(engine: Engine, context: Context): Promise<{ findings: Finding[]; freeBytes?: number }> {
  const { settings, host, needs } = context;
  const check = 'network';
  if (!settings) return { findings: [{ check, status: 'unchecked', message: 'the settings cannot be read' }] };
  const look = async (probe: Probe) => ({
    findings: await checkReach(probe, { settings, platform: host.platform, needs }),
    freeBytes: await freeBytesInside(probe),
  });
  const message = 'the engine has no image of ours yet, and the doctor builds and pulls nothing';
  const noImage: Finding = { check, status: 'unchecked', message, fix: 'To make the first: contract setup' };
  return withProbe({ ...context, engine, settings }, look).then(
    (seen) => seen ?? { findings: [noImage] },
    (error) => ({
      findings: [problemFrom('container', error, 'The engine cannot run one. Restart it, or read its log.')],
    }),
  );
}

async function freeBytesInside(probe: Probe): Promise<number | undefined> {
  const digits = /\d+$/.exec((await probe.run('df --block-size=1 --output=avail /')).output)?.[0];
  return digits ? Number(digits) : undefined;
}

async function freeBytesFromHere({ isThisOne, dataFolder }: EngineMachine): Promise<number | undefined> {
  const disk = isThisOne ? await statfs(dataFolder).catch(() => undefined) : undefined;
  return disk && disk.bavail * disk.bsize;
}
