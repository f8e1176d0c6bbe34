import { PortableNames } from '../../artifacts/portable-names.ts';
import { UsageError } from '../../errors.ts';
import { RECEIPT_FILE } from '../../report/receipt.ts';
import { filesOf } from '../../run/drift.ts';
import type { Session } from '../../session/session.ts';
import { type Change, changeOf } from '../../workflows/select/change.ts';
import { githubContext } from '../../workflows/select/github.ts';
import { compileFilter } from '../../workflows/select/patterns.ts';
import { parseRoute, type Route, shortNameOf } from '../../workflows/select/routes.ts';
import { activityOf, whyNotStarted } from '../../workflows/select/trigger.ts';
import { readWorkflows, repositoryNamedIn, requireValid, type Workflows } from '../../workflows/select/workflows.ts';
import { LIMITS } from '../../workflows/syntax/limits.ts';
import { eventsOf, WORKFLOWS, type Workflow } from '../../workflows/syntax/workflow.ts';
import { LEFT_OUT } from './combination.ts';
import { walkWorkflow } from './jobs.ts';
import { type Decision, decide, type Identity, type Walk } from './walk.ts';

export interface Selection {
  /** Jobs by name, id or label. Default: those that the change would start. */
  names?: string[] | undefined;
  routes?: Route[] | undefined;
  /** Ignores `paths` filters. */
  all?: boolean | undefined;
}

/** The workflows of a change, read and checked. */
export interface Choice {
  session: Session;
  change: Change;
  /** To the jobs that were named, if any were. */
  routes: Route[] | undefined;
  hasPullRequestWorkflow: boolean;
  /** Decides each job as GitHub would, and hands over those that can run. */
  walk(pass: Pass): Promise<Decision[]>;
}

export type Pass = Pick<Walk, 'obstacleOf' | 'perform' | 'platform'> & Partial<Pick<Walk, 'onDecided'>>;

export async function choose(session: Session, selection: Selection): Promise<Choice> {
  const found = await changeOf(session);
  const files = await readWorkflows(filesOf(found.snapshot));
  const repository = repositoryNamedIn(files, found.pullRequest.repository);
  const change = { ...found, pullRequest: { ...found.pullRequest, repository } };
  const leaveOut = session.project.config.check.leave_out.map((text) =>
    text.replace(/[?+[\\]/g, '\\$&').replace(/\*+/g, '**'),
  );
  const isLeftOut = compileFilter(leaveOut);
  const readable = [...files.values()].filter((each): each is Workflow => !(each instanceof UsageError));
  const routes = selection.routes ?? routesOf(selection.names ?? [], files, readable);
  const open = async (name: string) => {
    const file = files.get(name);
    return file && session.once(`valid ${change.snapshot.tree} ${name}`, () => requireValid(file));
  };
  const isWanted = (name: string) => routes?.some(({ workflow }) => workflow === name) ?? true;
  // A broken workflow that neither runs in pull requests nor was edited is none of this change's business.
  for (const [name, file] of files) {
    if (!isWanted(name) || (!routes && isLeftOut(`${name}#*`))) continue;
    const matters = file instanceof UsageError || eventsOf(file).pull_request || !change.base;
    if (matters || (await change.base?.changedFiles())?.includes(`${WORKFLOWS}/${name}`)) await open(name);
  }

  const walkFile = async (walk: Walk, workflow: Workflow): Promise<Decision[]> => {
    const identify = (id: string): Identity => ({
      name: `${workflow.name}#${id}`,
      label: shortNameOf(readable, workflow, id),
      file: workflow.file,
      line: workflow.lineOf(['jobs', id]),
      route: { workflow: workflow.name, stops: [{ id }] },
    });
    const wanted = routes?.filter((route) => route.workflow === workflow.name).map(({ stops }) => stops);
    const ids = Object.keys(workflow.jobs).filter((id) => wanted?.some(([stop]) => stop?.id === id) ?? true);
    const target = routes
      ? {}
      : { branch: change.base?.branch, changedFiles: selection.all ? undefined : change.base?.changedFiles };
    const reason = await whyNotStarted(workflow, target);
    if (reason) return ids.flatMap((id) => decide(walk, identify(id), 'not-started', reason).decisions);
    if (!routes && isLeftOut(`${workflow.name}#*`)) {
      return ids.flatMap((id) => decide(walk, identify(id), 'left-out', LEFT_OUT).decisions);
    }
    const github = githubContext(change.pullRequest, { file: workflow.file, name: workflow.title }, '');
    github.event.action = activityOf(workflow) as string;
    const outcomes = await walkWorkflow(walk, { workflow, github, inputs: {}, identify, wanted });
    return [...outcomes.values()].flatMap(({ decisions }) => decisions);
  };
  return {
    session,
    change,
    routes,
    hasPullRequestWorkflow: readable.some(activityOf),
    async walk(pass) {
      const labels = new PortableNames();
      labels.of(RECEIPT_FILE);
      const walk: Walk = {
        onDecided: () => {},
        ...pass,
        open,
        labels,
        remaining: LIMITS.jobsOfRun,
        python: session.options.python,
        isLeftOut: ({ name, label, route }) => [name, label, route.stops[0]?.id ?? ''].some(isLeftOut),
      };
      const wanted = readable.filter(({ name }) => isWanted(name));
      return (await Promise.all(wanted.map((workflow) => walkFile(walk, workflow)))).flat();
    },
  };
}

function routesOf(names: string[], files: Workflows, readable: Workflow[]): Route[] | undefined {
  try {
    return names.length > 0 ? names.map((name) => parseRoute(name, readable)) : undefined;
  } catch (error) {
    // The job may be in a file that cannot be read.
    throw [...files.values()].find((file) => file instanceof UsageError) ?? error;
  }
}
