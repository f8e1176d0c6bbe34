// Removes the images and volumes of projects that used one cache folder. Shared images stay.
import fs from 'node:fs';
import path from 'node:path';
import { $, sleep } from '../lib/zx.mjs';

/** Children before their parents. */
const KINDS = ['suite', 'workspace', 'build', 'project', 'dependencies', 'wheels'];

/** @param {string} cacheHome */
export function createTidier(cacheHome) {
  const markers = path.join(cacheHome, 'contractbox', 'used');
  const used = () => (fs.existsSync(markers) ? fs.readdirSync(markers) : []);
  const docker = $({ quiet: true, nothrow: true });

  /** Returns those that a container which is still ending holds. @param {string[]} names */
  async function remove(names) {
    const isOf = (/** @type {string} */ kind) => (/** @type {string} */ name) => name.startsWith(`${kind}-`);
    const images = KINDS.flatMap((kind) => names.filter(isOf(kind)));
    const volumes = names.filter((name) => /^contractbox-cache-[0-9a-f]+$/.test(name));
    const tagOf = (/** @type {string} */ name) => `contractbox/${name.replace('-', ':')}`;
    const removals = [
      images.length > 0 && (await docker`docker rmi ${images.map(tagOf)}`),
      volumes.length > 0 && (await docker`docker volume rm ${volumes}`),
    ];
    const refusals = removals.flatMap((result) => (result ? result.stderr.split('\n') : []));
    const isHeld = (/** @type {string} */ name) =>
      refusals.some((line) => line.includes(name.slice(-24)) && !/no such/i.test(line));
    for (const name of [...images, ...volumes]) if (!isHeld(name)) fs.rmSync(path.join(markers, name));
    return [...images, ...volumes].filter(isHeld);
  }

  return {
    /** Removes what only this work used. @template Result @param {() => Promise<Result>} work */
    async removingAfter(work) {
      const before = new Set(used());
      const result = await work();
      await remove(used().filter((name) => !before.has(name)));
      return result;
    },
    async removeAll() {
      for (let tries = 0; tries < 20 && (await remove(used())).length > 0; tries++) await sleep(500);
    },
  };
}
