import { UsageError } from '../errors.ts';
import type { Config } from '../project/schema.ts';
import { locateKeys } from './compare/config-lines.ts';
import { findDifferences } from './compare/differences.ts';
import { planOf } from './compare/facts.ts';
import { type DriftFinding, differenceFinding, uncomparedFinding, unreadFinding } from './compare/findings.ts';
import { findMissingSuites, findMissingVariants, REQUIRED } from './compare/missing.ts';
import { readPins } from './compare/pins.ts';
import type { ProjectFiles } from './files.ts';
import { remember, withMemory } from './project-files.ts';
import { type JobReading, readJob, unreadFile } from './read-job.ts';
import type { CiRun } from './suites/runs.ts';
import { listWorkflows, loadWorkflow, WORKFLOWS, type Workflow } from './syntax/workflow.ts';
import { type Place, reasonOf, Unreadable } from './unread.ts';

export type { DriftFinding } from './compare/findings.ts';

export interface DriftOptions {
  /** The name to print for the configuration. */
  configFile: string;
  configText: string;
  /** Compare only these, and do not look for suites that are missing. */
  suites?: string[];
}

interface Comparison {
  config: Config;
  files: ProjectFiles;
  workflow(name: string): Promise<Workflow>;
  /** By "file#id". */
  job(key: string): Promise<JobReading>;
  placeOf(suite: string, key: string): Place;
  /** The runs that some suite has been compared with. */
  mirrored: Set<CiRun>;
}

/** Compares each suite that has a `job` with that job. No finding means that they agree. */
export async function findDrift(config: Config, given: ProjectFiles, options: DriftOptions): Promise<DriftFinding[]> {
  const comparison = startComparison(config, withMemory(given), options);
  const findings: DriftFinding[] = [];
  for (const [name, { job, acknowledged }] of Object.entries(config.suites)) {
    if (!job || (options.suites && !options.suites.includes(name) && !options.suites.includes('all'))) continue;
    try {
      findings.push(...withoutAcknowledged(await compareSuite(comparison, name, job, acknowledged), acknowledged));
    } catch (error) {
      const reason = error instanceof UsageError ? error.message : reasonOf(error);
      findings.push(uncomparedFinding(name, job, reason, comparison.placeOf(name, 'job')));
    }
  }
  if (options.suites) return findings;
  const acknowledged = Object.values(config.suites).flatMap((suite) => suite.acknowledged);
  return [...findings, ...withoutAcknowledged(await findMissing(comparison), acknowledged)];
}

function startComparison(config: Config, files: ProjectFiles, { configFile, configText }: DriftOptions): Comparison {
  const workflow = remember((name) => loadWorkflow(files, name));
  const job = remember(async (key) => {
    const [name, id] = [key.slice(0, key.lastIndexOf('#')), key.slice(key.lastIndexOf('#') + 1)];
    const loaded = await workflow(name);
    if (!Object.hasOwn(loaded.jobs, id)) throw new Unreadable('the workflow has no such job');
    return readJob(files, loaded, id);
  });
  let lineOf: ReturnType<typeof locateKeys> | undefined;
  const placeOf = (suite: string, key: string) => {
    lineOf ??= locateKeys(configText);
    return { file: configFile, line: lineOf(suite, key) };
  };
  return { config, files, workflow, job, placeOf, mirrored: new Set() };
}

async function compareSuite(comparison: Comparison, name: string, job: string, acknowledged: string[]) {
  const { config, files, placeOf, mirrored } = comparison;
  const planned = planOf(config, name);
  const ours = { ...planned, pins: await readPins(files, planned.plan) };
  const required = planned.plan.suite.policy === 'project' ? name : undefined;
  const candidates = candidatesIn(await comparison.job(job), required, acknowledged);
  const compared = [];
  for (const run of candidates.filter(({ refusal }) => !refusal)) {
    compared.push({ run, differences: await findDifferences(files, ours, run) });
  }
  // A job may run pytest several times. The suite mirrors the run that is most like it.
  const [best] = compared.toSorted((first, second) => first.differences.length - second.differences.length);
  if (!best) {
    const command = required ? `pytest ${REQUIRED} ${required}` : 'pytest';
    throw new Unreadable(candidates[0]?.refusal?.reason ?? `no step of the job is read as running ${command}`);
  }
  mirrored.add(best.run);
  return [
    ...best.differences.map((item) => differenceFinding(name, item, item.ours.place ?? placeOf(name, item.ours.key))),
    ...best.run.unread.map((step) => unreadFinding(name, step)),
  ];
}

/** A run that hides its pytest command is like every suite, so it is a last resort unless the suite names it. */
function candidatesIn({ runs, refusal }: JobReading, required: string | undefined, acknowledged: string[]): CiRun[] {
  if (refusal) throw new Unreadable(refusal.reason);
  const hidden = runs.filter(({ call }) => call.hiddenBy !== undefined);
  const plain = runs.filter((run) => !hidden.includes(run) && (!required || run.requiredSuite === required));
  if (plain.length === 0) return hidden;
  // An acknowledged step before a plain run is that run's business, and must not take its place.
  const isBefore = (step: string) => plain.some(({ unread }) => unread.some((item) => item.acknowledgement === step));
  const isNamed = ({ call: { origin } }: CiRun) =>
    !required && acknowledged.includes(origin.acknowledgement) && !isBefore(origin.acknowledgement);
  return [...plain, ...hidden.filter(isNamed)];
}

async function findMissing({ config, files, workflow, job, mirrored }: Comparison): Promise<DriftFinding[]> {
  const findings: DriftFinding[] = [];
  const suites = Object.values(config.suites);
  // Such a project may name a required suite in a script, where only reading the job finds it.
  const hasPolicy = suites.some(({ policy }) => policy === 'project');
  for (const name of await listWorkflows(files)) {
    const loaded = await workflow(name).catch(async (error) => {
      const bytes = await files.read(`${WORKFLOWS}/${name}`).catch(() => undefined);
      const mayRequire = bytes ? Buffer.from(bytes).includes(REQUIRED) : hasPolicy;
      const unread = unreadFile(name, reasonOf(error), bytes);
      if (mayRequire) findings.push(unreadFinding(undefined, unread));
    });
    for (const [id, raw] of Object.entries(loaded?.jobs ?? {})) {
      const key = `${name}#${id}`;
      const namesRequired = JSON.stringify([raw, loaded?.env]).includes(REQUIRED);
      if (!namesRequired && !hasPolicy && !suites.some((suite) => suite.job === key)) continue;
      const reading = await job(key);
      findings.push(...findMissingVariants(reading, mirrored), ...findMissingSuites(config, reading, mirrored));
      if (namesRequired && reading.refusal) findings.push(unreadFinding(undefined, reading.refusal));
    }
  }
  return [...new Map(findings.map((finding) => [finding.acknowledgement, finding])).values()];
}

function withoutAcknowledged(findings: DriftFinding[], acknowledged: string[]): DriftFinding[] {
  return findings.filter(({ acknowledgement }) => !acknowledgement || !acknowledged.includes(acknowledgement));
}
