import type { Image } from '../../engine/images.ts';
import type { Builder, StepOptions } from '../../images/builder.ts';
import type { DescribedRecipe, Describer } from '../../images/describer.ts';
import type { ConnectedSession } from '../../session/connect.ts';
import type { Session } from '../../session/session.ts';

/** A recipe, with the commands that it would have run. */
export interface RecordedRecipe extends Omit<DescribedRecipe, 'from'> {
  commands: (StepOptions & { words: string[] })[];
}

export interface Recorder {
  /** Toolchains and services take it for a session with an engine. */
  session: ConnectedSession;
  /** The recipes that make an image from the base, in order. */
  recipesOf(image: Image): RecordedRecipe[];
  /** Returns and forgets the recipes that need the checkout. */
  takeInstalls(): RecordedRecipe[];
}

export function createRecorder(session: Session): Recorder {
  const recipes = new Map<string, RecordedRecipe[]>();
  const installs: RecordedRecipe[] = [];
  const recipesOf = ({ id }: Image) => recipes.get(id) ?? [];
  const describer: Describer = {
    base: {
      id: 'base',
      name: 'base',
      platform: '',
      digest: undefined,
      env: {},
      ports: [],
      healthCheck: undefined,
      labels: {},
    },
    async image({ from, ...recipe }, steps) {
      const recorded = { ...recipe, commands: [] };
      const labels = await steps(recordingBuilder(recorded));
      const id = `${recipes.size}`;
      recipes.set(id, [...recipesOf(from), recorded]);
      return { ...from, id, env: { ...from.env, ...recipe.env }, labels: { ...from.labels, ...labels } };
    },
    async install({ from, ...recipe }, steps) {
      const recorded = { ...recipe, commands: [] };
      await steps(recordingBuilder(recorded));
      installs.push(recorded);
      return from;
    },
  };
  // The Dockerfile is for every platform, so the locks are applied when it is built.
  const describing = { ...session, describer, lock: undefined, platform: 'linux/amd64' };
  return { session: describing as unknown as ConnectedSession, recipesOf, takeInstalls: () => installs.splice(0) };
}

function recordingBuilder({ commands }: RecordedRecipe): Builder {
  return {
    run: async (words, options) => void commands.push({ ...options, words }),
    capture: async () => '',
    // A recipe checks that it got the version that it asked for, as in "python=3.12".
    take: async () => commands.at(-1)?.words.at(-1)?.split('=')[1] ?? '',
  } as Partial<Builder> as Builder;
}
