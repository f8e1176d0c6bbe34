import type { Config } from '../project/schema.ts';
import { locateKeys } from './compare/config-lines.ts';
import { type DriftFinding, differenceFinding, uncomparedFinding, unreadFinding } from './compare/findings.ts';
import { findMissingSteps, findMissingSuites, findMissingVariants } from './compare/missing.ts';
import { compareSuite, REQUIRED, type SuiteComparison } from './compare/suite.ts';
import type { ProjectFiles } from './files.ts';
import { remember, withMemory } from './project-files.ts';
import { type JobVariant, readJob, refusalOf, splitJobKey, unreadFile, unreadJob } from './read-job.ts';
import { listWorkflows, loadWorkflow, WORKFLOWS, type Workflow } from './syntax/workflow.ts';
import { type Place, reasonOf } from './unread.ts';

export type { DriftFinding } from './compare/findings.ts';

export interface DriftOptions {
  /** The name to print for the configuration. */
  configFile: string;
  configText: string;
  /** Report only on these, and do not look for suites that are missing. */
  suites?: string[];
}

interface Comparison {
  config: Config;
  files: ProjectFiles;
  workflow(name: string): Promise<Workflow>;
  /** By "file#id". */
  job(key: string): Promise<JobVariant[]>;
  placeOf(suite: string, key: string): Place;
}

/** Compares each suite that has a `job` with that job. No finding means that each step is mirrored or acknowledged. */
export async function findDrift(config: Config, given: ProjectFiles, options: DriftOptions): Promise<DriftFinding[]> {
  const comparison = startComparison(config, withMemory(given), options);
  const isAsked = (name: string) => !options.suites || options.suites.includes(name) || options.suites.includes('all');
  const keys = Object.entries(config.suites).flatMap(([name, { job }]) => (job && isAsked(name) ? [job] : []));
  const findings: DriftFinding[] = [];
  for (const key of new Set(keys)) findings.push(...(await compareJob(comparison, key)));
  const ofSuites = findings.filter(({ suite }) => suite !== undefined && isAsked(suite));
  if (options.suites) return ofSuites;
  const others = [...findings.filter(({ suite }) => suite === undefined), ...(await findMissing(comparison))];
  const acknowledged = Object.values(config.suites).flatMap((suite) => suite.acknowledged);
  const unique = new Map(others.map((finding) => [finding.acknowledgement, finding]));
  for (const { acknowledgement } of ofSuites) unique.delete(acknowledgement);
  return [...ofSuites, ...withoutAcknowledged([...unique.values()], acknowledged)];
}

function startComparison(config: Config, files: ProjectFiles, { configFile, configText }: DriftOptions): Comparison {
  const workflow = remember((name) => loadWorkflow(files, name));
  const job = remember(async (key) => {
    const [name, id] = splitJobKey(key);
    return readJob(files, await workflow(name), id);
  });
  let lineOf: ReturnType<typeof locateKeys> | undefined;
  const placeOf = (suite: string, key: string) => {
    lineOf ??= locateKeys(configText);
    return { file: configFile, line: lineOf(suite, key) };
  };
  return { config, files, workflow, job, placeOf };
}

/** The suites that name one job mirror it together. */
async function compareJob({ config, files, job, placeOf }: Comparison, key: string): Promise<DriftFinding[]> {
  const suites = Object.entries(config.suites).filter(([, suite]) => suite.job === key);
  const findings: DriftFinding[] = [];
  const compared = new Map<string, SuiteComparison>();
  for (const [name] of suites) {
    try {
      compared.set(name, await compareSuite(files, config, name, await job(key)));
    } catch (error) {
      findings.push(uncomparedFinding(name, key, refusalOf(error), placeOf(name, 'job')));
    }
  }
  if (compared.size === 0) return findings;
  const acknowledged = suites.flatMap(([, suite]) => suite.acknowledged);
  const steps = findMissingSteps(config, await job(key), [...compared.values()]).filter(
    (step) => !acknowledged.includes(step.acknowledgement),
  );
  for (const [name, { differences, lacking }] of compared) {
    const rest = steps.filter((step) => !lacking.some((own) => own.acknowledgement === step.acknowledgement));
    const own = [
      ...differences.map((item) => differenceFinding(name, item, item.ours.place ?? placeOf(name, item.ours.key))),
      ...[...lacking, ...rest].map((step) => unreadFinding(name, step)),
    ];
    findings.push(...withoutAcknowledged(own, config.suites[name]?.acknowledged ?? []));
  }
  return [...findings, ...findMissingVariants([...compared.values()])];
}

async function findMissing({ config, files, workflow, job }: Comparison): Promise<DriftFinding[]> {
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
    if (!loaded) continue;
    for (const [id, raw] of Object.entries(loaded.jobs)) {
      const key = `${name}#${id}`;
      const namesRequired = JSON.stringify([raw, loaded.env]).includes(REQUIRED);
      if (!namesRequired && !hasPolicy && !suites.some((suite) => suite.job === key)) continue;
      try {
        findings.push(...findMissingSuites(config, await job(key)));
      } catch (error) {
        const unread = unreadJob(loaded, id, error);
        if (namesRequired) findings.push(unreadFinding(undefined, unread));
      }
    }
  }
  return findings;
}

function withoutAcknowledged(findings: DriftFinding[], acknowledged: string[]): DriftFinding[] {
  return findings.filter(({ acknowledgement }) => !acknowledgement || !acknowledged.includes(acknowledgement));
}
