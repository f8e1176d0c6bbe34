import { isDeepStrictEqual } from 'node:util';
import { calledBy } from '../../workflows/select/calls.ts';
import { requireKnown, type Stop } from '../../workflows/select/routes.ts';
import { hasPython, type Variant, variantsOf } from '../../workflows/select/variants.ts';
import { conditionHolds } from '../../workflows/syntax/evaluate.ts';
import { LIMITS } from '../../workflows/syntax/limits.ts';
import { type Job, jobShape } from '../../workflows/syntax/shapes.ts';
import { needsOf } from '../../workflows/syntax/workflow.ts';
import { oneLine, reasonOf, Unreadable } from '../../workflows/unread.ts';
import { callWorkflow, LEFT_OUT, otherPython, runCombination, type Started } from './combination.ts';
import { assessEarlier, type Earlier, withNeeds } from './needs.ts';
import { combine, decide, type Frame, type Identity, type Outcome, type Walk } from './walk.ts';

/** The wanted jobs of a valid workflow, each as soon as those that it needs have ended. */
export async function walkWorkflow(walk: Walk, frame: Frame): Promise<Map<string, Outcome>> {
  const { workflow, wanted } = frame;
  const ids = Object.keys(workflow.jobs);
  const firsts = wanted?.map(([stop]) => stop as Stop);
  requireKnown(firsts ?? [], 'id', ids, workflow.name);
  const named = ids.filter((id) => firsts?.some((stop) => stop.id === id) ?? true);
  const needed = withNeeds(
    workflow,
    named.flatMap((id) => needsOf(workflow, id)),
  );
  const started = new Map<string, Promise<Outcome>>();
  const outcomesOf = async (some: Iterable<string>) =>
    new Map(await Promise.all([...some].map(async (id) => [id, await start(id)] as const)));
  const start = (id: string): Promise<Outcome> => {
    const routes = wanted?.filter(([stop]) => stop?.id === id) ?? [];
    const outcome =
      started.get(id) ??
      outcomesOf(withNeeds(workflow, needsOf(workflow, id))).then((before) =>
        walkJob(walk, frame, { id, before, routes, isWhole: !wanted || needed.has(id) }),
      );
    started.set(id, outcome);
    return outcome;
  };
  return outcomesOf(ids.filter((id) => named.includes(id) || needed.has(id)));
}

interface Ready {
  id: string;
  before: Map<string, Outcome>;
  /** Those that lead through it. */
  routes: Stop[][];
  /** All its combinations are wanted, whatever the routes say. */
  isWhole: boolean;
}

async function walkJob(walk: Walk, frame: Frame, ready: Ready): Promise<Outcome> {
  const { id, before, routes } = ready;
  const identity = frame.identify(id);
  if (routes.length === 0 && walk.isLeftOut(identity)) return decide(walk, identity, 'left-out', LEFT_OUT);
  const { success, data: job, error } = jobShape.safeParse(frame.workflow.jobs[id], { jitless: true });
  if (!success)
    return decide(
      walk,
      identity,
      'not-covered',
      `we cannot read its ${oneLine(error.issues[0]?.path.join('.') ?? '')}: ${error.issues[0]?.message}`,
    );
  const called = await walk.open(calledBy(job) ?? '');
  const earlier = assessEarlier(job, needsOf(frame.workflow, id), before, called?.text);
  const { needs, status, missing, awaited } = earlier;
  const contexts = { github: { ...frame.github, job: id }, needs, inputs: frame.inputs, vars: {} };
  const isUnknown = (...parts: unknown[]) => Boolean(missing ?? awaited) && /\bneeds\b/i.test(JSON.stringify(parts));
  try {
    if (!isUnknown(job.if) && !conditionHolds(job.if, { contexts, status })) {
      return decide(walk, identity, 'skipped', whySkipped(job, earlier));
    }
    if (missing && isUnknown(job.strategy, job['runs-on'])) return decide(walk, identity, 'not-covered', missing);
    if (awaited) return decide(walk, identity, 'runs', `the outputs of ${awaited} will decide what it runs`);
    const variants = variantsOf(job, { contexts });
    walk.remaining -= variants.length;
    if (walk.remaining < 0) throw new Unreadable(`the workflows have more than the limit of ${LIMITS.jobsOfRun} jobs`);
    const start = ([variant, rest]: [Variant, Stop[][]]) => {
      const { matrix, strategy } = variant;
      const started: Started = {
        id,
        job,
        earlier,
        identity: identifyVariant(identity, variant),
        contexts: { ...contexts, matrix, strategy, secrets: {} },
        isNamed: rest.length > 0,
        hasOtherPython: walk.python !== undefined && !hasPython(variant, walk.python),
      };
      if (!job.uses) return runCombination(walk, frame, started);
      const wanted = ready.isWhole || rest.some((stops) => stops.length === 0) ? undefined : rest;
      return callWorkflow(walk, frame, started, called, (inner) => walkWorkflow(walk, { ...inner, wanted }));
    };
    const outcome = combine(await Promise.all(wantedVariants(variants, ready, identity).map(start)));
    return lacksPython(walk, outcome)
      ? decide(walk, identity, 'not-covered', `its matrix has no Python ${walk.python}`)
      : outcome;
  } catch (error) {
    return decide(walk, identity, 'invalid', reasonOf(error));
  }
}

/** `--python` narrows a matrix. It must not quietly drop a whole job. */
function lacksPython(walk: Walk, { decisions }: Outcome): boolean {
  const left = decisions.filter(({ status, reason }) => status !== 'ci-only' && reason !== LEFT_OUT);
  return left.length > 0 && left.every(({ reason }) => reason === otherPython(walk));
}

/** Each with the rest of the routes that lead through it. */
function wantedVariants(variants: Variant[], { routes, isWhole }: Ready, { name }: Identity): [Variant, Stop[][]][] {
  const stops = routes.map(([stop]) => stop as Stop);
  requireKnown(
    stops,
    'tag',
    variants.map(({ tag }) => tag),
    name,
  );
  return variants.flatMap((variant): [Variant, Stop[][]][] => {
    const fits = ({ tag, matrix }: Stop) =>
      matrix ? isDeepStrictEqual(matrix, variant.matrix) : !tag || tag === variant.tag;
    const rest = routes.filter(([stop]) => fits(stop as Stop)).map((route) => route.slice(1));
    return isWhole || rest.length > 0 ? [[variant, rest]] : [];
  });
}

function identifyVariant(identity: Identity, { tag, matrix }: Variant): Identity {
  const { label, route } = identity;
  return {
    ...identity,
    label: tag ? `${label}@${tag}` : label,
    matrix: Object.keys(matrix).length > 0 ? { ...identity.matrix, ...matrix } : identity.matrix,
    route: { ...route, stops: route.stops.with(-1, { ...(route.stops.at(-1) as Stop), matrix }) },
  };
}

function whySkipped(job: Job, { cause, status }: Earlier): string {
  if (cause) return `it needs ${cause}, which ${status === 'failure' ? 'failed' : 'was skipped'}`;
  return `its \`if\` is false: ${oneLine(job.if ?? '', 120)}`;
}
