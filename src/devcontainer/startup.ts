import path from 'node:path';
import type { Provisioned } from '../environment/provision.ts';
import { WORKSPACE } from '../host/container-paths.ts';
import { quoteWord } from '../host/quote.ts';
import { secondsOf } from '../host/units.ts';
import { repositoryPath } from '../project/paths.ts';
import { fillPlaceholders } from '../project/placeholders.ts';
import type { SuitePlan } from '../project/plan.ts';
import { splitServices } from './services.ts';

const POSTGRES_SECONDS = 60;

/** What docker/devcontainer/start.sh needs to know of the suite, as Bash arrays. */
export function renderStartup(
  plan: SuitePlan,
  { services: images }: Pick<Provisioned, 'services'>,
  values: Map<string, string>,
  subfolder: string,
): string {
  const services = Object.entries(splitServices(plan).beside).flatMap(([name, service]) => {
    const ports = service.port ? [service.port] : (images[name]?.ports ?? []);
    const seconds = 'timeout' in service ? Math.ceil(secondsOf(service.timeout)) : POSTGRES_SECONDS;
    return ports.length > 0 ? [[name, seconds, ...ports].join(' ')] : [];
  });
  const arrays = {
    directory: [path.posix.join(WORKSPACE, repositoryPath(subfolder, plan.suite.directory))],
    services,
    setup: plan.suite.setup.map((command) => fillPlaceholders(command, values)),
  };
  return Object.entries(arrays)
    .map(([name, words]) => `${name}=(${words.map((word) => quoteWord(word, 'linux')).join(' ')})\n`)
    .join('');
}
