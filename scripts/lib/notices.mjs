import fs from 'node:fs';
import path from 'node:path';
import { root } from './root.mjs';

/** The licence of each package that has a file in the bundles. @param {string[]} inputs */
export function noticesFor(inputs) {
  const folders = new Set(inputs.flatMap((file) => /^.*node_modules\/(@[^/]+\/)?[^/]+/.exec(file)?.[0] ?? []));
  const notices = [...folders].sort().map((folder) => noticeOf(path.join(root, folder)));
  return ['The bundles in this folder hold code of these packages.\n', ...new Set(notices)].join(
    `\n${'-'.repeat(80)}\n\n`,
  );
}

/** @param {string} folder */
function noticeOf(folder) {
  const { name, version, license, author } = JSON.parse(fs.readFileSync(path.join(folder, 'package.json'), 'utf8'));
  const files = fs.readdirSync(folder).filter((file) => /^(licen[cs]e|copying|notice)/i.test(file));
  const texts = files.map((file) => fs.readFileSync(path.join(folder, file), 'utf8').trim());
  if (!license && texts.length === 0) throw new Error(`${name} names no licence, so it cannot be bundled`);
  const credit = author ? `, by ${author.name ?? author}` : '';
  return `${name} ${version}${credit} (${license ?? 'see below'})\n\n${texts.join('\n\n') || 'The package has no licence file.'}\n`;
}
