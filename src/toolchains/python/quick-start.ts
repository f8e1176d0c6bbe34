import path from 'node:path';
import { parse } from 'smol-toml';
import type { Image } from '../../engine/images.ts';
import { hasCode } from '../../errors.ts';
import { SCRIPTS, USER } from '../../host/container-paths.ts';
import { digestOf } from '../../host/digest.ts';
import { makeImage } from '../../images/recipe.ts';
import { ownScript, withDownloads } from '../../images/traced/attempt.ts';
import type { TracedRecipe } from '../../images/traced/traced.ts';
import type { Installer } from '../../project/tables/python.ts';
import type { ConnectedSession } from '../../session/connect.ts';
import { foldersUpFrom, MAX_LOCK_BYTES, nearestLock } from './lock.ts';

// An install of uv.lock may start from an image that has most of its packages. docker/python/update.py then makes
// that, file for file, a whole install.

/** Up to this share of changed packages, the earlier image is used. */
const SMALL_CHANGE = 0.25;
/** Fewer packages are installed sooner than a second image is made. */
const WORTH_SHARING = 20;
const UV_FILES = ['uv.lock', 'pyproject.toml', 'uv.toml'];
/** These choose packages, or concern builds. Any other setting of uv may change how a wheel is installed. */
const HARMLESS = new Set(
  `sources workspace package managed conflicts default-groups dependency-groups environments required-environments index
  index-strategy index-url extra-index-url dev-dependencies constraint-dependencies override-dependencies
  build-constraint-dependencies extra-build-dependencies build-backend cache-keys required-version exclude-newer
  exclude-newer-package prerelease resolution fork-strategy python-preference python-downloads`.split(/\s+/),
);

export function withQuickStart(session: ConnectedSession, recipe: TracedRecipe, installer: Installer): TracedRecipe {
  const pinsOf = async () => {
    const lock = await nearestLock(recipe.snapshot, recipe.folder);
    return `${lock}`.split('[[package]]').map((entry) => digestOf(entry).slice(0, 6));
  };
  return {
    ...recipe,
    finish: async () => ({ pins: (await pinsOf()).join(' ') }),
    async chooseStart(earlier) {
      // Below another install, an earlier image has an earlier checkout.
      if (recipe.from.labels.snapshot) return undefined;
      const [pins, known] = [await pinsOf(), new Set(earlier?.labels.pins?.split(' '))];
      const changes = pins.filter((pin) => !known.has(pin)).length + Math.abs(pins.length - known.size);
      if (changes <= pins.length * SMALL_CHANGE) return earlier;
      if (pins.length <= WORTH_SHARING) return undefined;
      // The install itself then fails too, and says why, or manages without.
      return wheelsImage(session, recipe, installer, pins).catch((error) =>
        hasCode(error, 'provision') ? undefined : Promise.reject(error),
      );
    },
  };
}

/**
 * The wheels that the lock pins by hash. Every project with the same lock shares it, so nothing in it may run: it gets
 * no checkout, and no command follows the one that unpacks them.
 */
async function wheelsImage(
  session: ConnectedSession,
  { from, scripts, snapshot, folder }: TracedRecipe,
  installer: Installer,
  pins: string[],
): Promise<Image | undefined> {
  const names = foldersUpFrom(folder).flatMap((above) => UV_FILES.map((name) => path.posix.join(above, name)));
  const contents = await Promise.all(names.map((name) => snapshot.read(name, MAX_LOCK_BYTES)));
  if (!names.every((name, index) => isHarmless(name, contents[index]))) return undefined;
  const files = Object.fromEntries(names.map((name, index) => [name, contents[index]?.toString('base64')]));
  const request = JSON.stringify({
    files,
    folder,
    installer: { ...installer, staleLock: undefined, isStaleLockChosen: undefined },
  });
  const recipe = { kind: 'wheels', title: 'wheels of uv.lock', from, scripts, inputs: request };
  return makeImage(session, { ...recipe, downloads: 'shared', cache: 'wheels' }, async (builder) => {
    const command = withDownloads(ownScript(`${SCRIPTS}/python/wheels.py`));
    await builder.run(command, { user: USER, input: Buffer.from(request) });
    return { pins: pins.join(' ') };
  });
}

function isHarmless(name: string, content: Buffer | undefined): boolean {
  if (!content || name.endsWith('.lock')) return true;
  try {
    const table = parse(new TextDecoder().decode(content)) as { tool?: { uv?: object } };
    return Object.keys(name.endsWith('uv.toml') ? table : (table.tool?.uv ?? {})).every((key) => HARMLESS.has(key));
  } catch {
    return false;
  }
}
