import { calledBy, inputsOf, outputsOf } from '../../workflows/select/calls.ts';
import type { JobContexts } from '../../workflows/select/planned-job.ts';
import { runnerOf } from '../../workflows/select/runner.ts';
import { fillText } from '../../workflows/syntax/evaluate.ts';
import { LIMITS } from '../../workflows/syntax/limits.ts';
import type { Job } from '../../workflows/syntax/shapes.ts';
import type { Workflow } from '../../workflows/syntax/workflow.ts';
import { oneLine, Unreadable } from '../../workflows/unread.ts';
import type { Earlier } from './needs.ts';
import { type ChosenJob, combine, decide, type Frame, type Identity, type Outcome, type Walk } from './walk.ts';

const UNWRITTEN = /\bgithub\.event\.pull_request\.(title|body)\b/i;

/** One combination of a job that GitHub would start now. */
export interface Started {
  id: string;
  job: Job;
  identity: Identity;
  contexts: JobContexts;
  earlier: Earlier;
  isNamed: boolean;
  hasOtherPython: boolean;
}

export const LEFT_OUT = 'leave_out names it';
export const otherPython = ({ python }: Walk) => `it is not on Python ${python}`;

export async function runCombination(walk: Walk, { workflow }: Frame, started: Started): Promise<Outcome> {
  const { id, job, contexts, earlier, isNamed } = started;
  const { labels, obstacle } = await runnerOf(job['runs-on'], { contexts }, walk.platform);
  const omitted = obstacle?.status !== 'ci-only' && omit(walk, started);
  if (omitted) return omitted;
  if (obstacle) return decide(walk, started.identity, obstacle.status, obstacle.reason);
  const identity = { ...started.identity, label: walk.labels.of(started.identity.label).join('') };
  const chosen: ChosenJob = {
    ...identity,
    id,
    workflow,
    job,
    runsOn: labels,
    contexts,
    address: started.identity.label,
    isNamed,
    allowedToFail: fillText(job['continue-on-error'] ?? '', { contexts }) === 'true',
    hasInputs: earlier.hasInputs,
    differences: earlier.differences,
  };
  const reason = whyUnknowable(job) ?? (await walk.obstacleOf(chosen));
  if (reason) return decide(walk, { ...identity, chosen }, 'not-covered', reason);
  const performed = await walk.perform(chosen);
  if (!performed) return decide(walk, { ...identity, chosen }, 'runs');
  const { result, outputs } = performed;
  const status = result.verdict === 'not-covered' ? 'not-covered' : 'runs';
  const why = status === 'not-covered' ? result.problems[0]?.message : undefined;
  return {
    ...decide(walk, { ...identity, chosen, result }, status, why),
    result: result.verdict === 'failed' && !chosen.allowedToFail ? 'failure' : 'success',
    known: result.verdict === 'passed' || result.verdict === 'failed' ? 'all' : 'none',
    outputs,
  };
}

/** A job with `uses`. `walkCalled` goes through the jobs of the workflow that it calls. */
export async function callWorkflow(
  walk: Walk,
  { github }: Frame,
  started: Started,
  workflow: Workflow | undefined,
  walkCalled: (frame: Omit<Frame, 'wanted'>) => Promise<Map<string, Outcome>>,
): Promise<Outcome> {
  const { job, identity, contexts } = started;
  const omitted = omit(walk, started);
  if (omitted) return omitted;
  const uses = oneLine(job.uses ?? '', 120);
  if (!calledBy(job)) return decide(walk, identity, 'not-covered', `it calls ${uses}, which is not in this checkout`);
  if (!workflow) throw new Unreadable(`it calls ${uses}, which does not exist`);
  const { name, label, route } = identity;
  if (route.stops.length >= LIMITS.workflowDepth) {
    throw new Unreadable(`workflows call one another deeper than the limit of ${LIMITS.workflowDepth}`);
  }
  const inputs = inputsOf(workflow, job, { contexts });
  const identify = (id: string): Identity => ({
    name: `${name}/${id}`,
    label: `${label}+${id}`,
    file: workflow.file,
    line: workflow.lineOf(['jobs', id]),
    matrix: identity.matrix,
    route: { ...route, stops: [...route.stops, { id }] },
  });
  const outcomes = await walkCalled({ workflow, github, inputs, identify });
  const whole = combine([...outcomes.values()]);
  if (whole.known === 'later' || whole.known === 'none') return { ...whole, outputs: {} };
  const jobs = Object.fromEntries([...outcomes].map(([id, { result, outputs }]) => [id, { result, outputs }]));
  return { ...whole, outputs: outputsOf(workflow, { contexts: { github, inputs, vars: {}, jobs } }) };
}

function omit(walk: Walk, { identity, earlier, isNamed, hasOtherPython }: Started): Outcome | undefined {
  if (!isNamed && walk.isLeftOut(identity)) return decide(walk, identity, 'left-out', LEFT_OUT);
  if (hasOtherPython) return decide(walk, identity, 'left-out', otherPython(walk));
  return earlier.missing ? decide(walk, identity, 'not-covered', earlier.missing) : undefined;
}

/** A condition may look at the title, as for "WIP", but a step that checks it would check one that we made up. */
function whyUnknowable({ env, steps }: Job): string | undefined {
  const [, part] = UNWRITTEN.exec(JSON.stringify([env, steps.map((step) => ({ ...Object(step), if: '' }))])) ?? [];
  return part && `it reads the ${part} of the pull request, which only GitHub has`;
}
