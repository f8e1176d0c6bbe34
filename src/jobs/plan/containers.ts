import { NotCovered } from '../../errors.ts';
import { type MappedService, servicesFromWorkflow, type WorkflowService } from '../../services/from-workflow.ts';
import { type ExpressionScope, fillData } from '../../workflows/syntax/evaluate.ts';
import { checkShape, type Job, serviceShape } from '../../workflows/syntax/shapes.ts';
import { oneLine } from '../../workflows/unread.ts';
import { nodeFor, pythonFor, type Tool } from '../machine/versions.ts';
import { sourcesIn } from './expressions.ts';
import type { SurveyedStep } from './survey.ts';

// A job's `container`, its `services`, and the containers that its steps start.

const OFFICIAL_IMAGE =
  /^(?:docker\.io\/)?(?:library\/)?(python|node)(?::(?:latest|(\d[\d.]*|lts)?(?:-?(?:slim|bullseye|bookworm|trixie))*))?$/;
const DOCKER_COMMAND = /(?:^|[;&|(`]|\b(?:sudo|then|do|if|until|while)\s)[ \t]*docker[ -]([^\n;|]*)/gm;

export interface JobContainer {
  tool: Tool;
  env: Record<string, string>;
}

export function planContainer({ container }: Job, scope: ExpressionScope): JobContainer | undefined {
  const filled = fillData(container, scope);
  if (!filled) return undefined;
  const { image, env, options, volumes } = checkShape(serviceShape, filled);
  if (!image) return undefined;
  const [, name, version] = OFFICIAL_IMAGE.exec(image) ?? [];
  if (!name) throw new NotCovered(`it runs in the container ${oneLine(image)}, which has no equivalent here`);
  if (options || volumes.length > 0) throw new NotCovered("its container's options and volumes are not honoured here");
  const tool: Tool =
    name === 'python'
      ? { kind: 'python', version: pythonFor(version ?? '3') }
      : { kind: 'node', version: nodeFor(version === 'lts' ? 'lts/*' : (version ?? 'latest')) };
  return { tool, env };
}

export function declaredServices({ services }: Job, scope: ExpressionScope): Record<string, WorkflowService> {
  const filled = Object.entries(fillData(services ?? {}, scope) as object);
  return Object.fromEntries(filled.map(([name, service]) => [name, checkShape(serviceShape, service ?? '')]));
}

export function mapServices(services: Record<string, WorkflowService>): Record<string, MappedService> {
  const mapped = servicesFromWorkflow(services);
  for (const [name, { gaps }] of Object.entries(mapped)) {
    if (gaps.length > 0) throw new NotCovered(`its service ${oneLine(name)} cannot run here: ${gaps.join('; ')}`);
  }
  return mapped;
}

/** Throws for a use of the engine that would give another result than in CI. */
export function needsEngine(steps: SurveyedStep[], job: Job): boolean {
  const scripts = steps.map(({ script = '' }) => script.replaceAll('\\\n', ' ')).join('\n');
  const commands = [...scripts.matchAll(DOCKER_COMMAND)].map(([, rest = '']) => rest.trim());
  const plugin = commands.map((rest) => /^(compose|buildx)\b/.exec(rest)?.[1]).find(Boolean);
  if (plugin) throw new NotCovered(`it runs docker ${plugin}, which is not installed here`);
  // The engine would look for the folder on its own machine.
  if (commands.some((rest) => /^(run|create)\b.*\s((-v|--volume)[ =]["']?[/.$~`]|--mount[ =]\S*bind)/.test(rest))) {
    throw new NotCovered('it mounts a folder of the runner in a container');
  }
  const sources = sourcesIn([job.steps, job.outputs]).join('\n');
  return commands.length > 0 || /\bjob\.(services\.[\w-]+\.(id|network)|container)\b/i.test(sources);
}
