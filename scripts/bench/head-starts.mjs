import { readdirSync, rmSync } from 'node:fs';
import path from 'node:path';
import envPaths from 'env-paths';
import { contract } from '../lib/projects.mjs';
import { root } from '../lib/root.mjs';
import { edit } from './edits.mjs';
import { race, report } from './measure.mjs';
import { createLarge, createTiny, TINY_TEST } from './sizes.mjs';

/** Each is turned off by removing what it remembers: a folder, and the files in it. @type {Record<string, [string, RegExp]>} */
const REMEMBERED = {
  "V8's code cache": [path.join(root, 'dist'), /\.cache$/],
  "The last image's container": [path.join(envPaths('contractbox', { suffix: '' }).cache, 'projects'), /last-image-/],
};

/** What each saves in a warm run. One that saves under 30 ms on both projects should go. */
export async function benchHeadStarts() {
  for (const [size, project] of Object.entries({ 'a tiny project': createTiny(), '50,000 files': createLarge() })) {
    const run = () => contract(project, 'unit');
    const without = Object.entries(REMEMBERED).map(([name, [folder, pattern]]) => {
      const forget = () => {
        const files = readdirSync(folder, { recursive: true, encoding: 'utf8' });
        for (const file of files.filter((found) => pattern.test(found))) rmSync(path.join(folder, file));
      };
      return [name, () => Promise.resolve(forget()).then(run)];
    });
    const { all = 0, ...times } = await race({ all: run, ...Object.fromEntries(without) }, () =>
      edit(path.join(project, TINY_TEST)),
    );
    for (const [name, seconds] of Object.entries(times)) report(`${name} saves, on ${size}`, seconds - all, 's');
  }
}
