import { provision } from '../environment/provision.ts';
import { planSuites, type SuitePlan } from '../project/plan.ts';
import { connect } from '../session/connect.ts';
import type { SessionOptions } from '../session/options.ts';
import { inSession } from '../session/session.ts';

export interface ListedSuite {
  name: string;
  python: string[];
  node: string | undefined;
  contracts: string[];
  services: string[];
  builds: string[];
  sources: string[];
  docker: boolean;
  /** Whether a run would find everything ready. False without an engine. */
  warm: boolean;
}

export interface SuiteList {
  project: { name: string; directory: string };
  suites: ListedSuite[];
  /** One entry for each suite and Python version, as a GitHub Actions matrix. */
  matrix: { include: { suite: string; python: string | undefined }[] };
  /** Suites that the checkout requires and the built-in profile lacks. */
  missing: string[];
}

/** Reads only: it starts, builds and downloads nothing. */
export function listSuites(options: SessionOptions = {}): Promise<SuiteList> {
  return inSession({ ...options, setup: false, confirm: undefined }, async (session) => {
    const { name, directory, config, missingSuites } = session.project;
    const plans = planSuites(config, ['all'], options.python);
    const isWarm = (plan: SuitePlan) =>
      connect(session)
        .then((connected) => provision({ ...connected, lookOnly: true }, plan))
        .then(
          () => true,
          () => false,
        );
    const describe = async (suite: string): Promise<ListedSuite> => {
      const versions = plans.filter((plan) => plan.name === suite);
      const [plan] = versions as [SuitePlan];
      return {
        name: suite,
        python: versions.flatMap(({ python }) => python?.version ?? []),
        node: plan.node?.version,
        contracts: plan.suite.contracts,
        services: Object.keys(plan.services),
        builds: Object.keys(plan.builds),
        sources: Object.keys({ ...plan.sources, ...plan.buildSources }),
        docker: plan.suite.docker,
        warm: (await Promise.all(versions.map(isWarm))).every(Boolean),
      };
    };
    return {
      project: { name, directory },
      suites: await Promise.all(Object.keys(config.suites).map(describe)),
      matrix: { include: plans.map((plan) => ({ suite: plan.name, python: plan.python?.version })) },
      missing: missingSuites,
    };
  });
}
