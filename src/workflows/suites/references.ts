import path from 'node:path';
import { isKnown, namesRunnerPath, pathWithin, quoteForUser, TEMP } from '../steps/markers.ts';
import type { Build, Checkout } from '../steps/state.ts';
import { Unreadable } from '../unread.ts';
import { type Draft, freshName, fromProject } from './draft.ts';

/** Writes a value of the runner in our format. A checkout or build that it names joins the draft. */
export function toConfigText(draft: Draft, value: string): string {
  if (!isKnown(value)) throw new Unreadable('its value is a secret, or known only to the runner');
  const { builds, checkouts, root } = draft.call.runner;
  const paths: [string, () => string][] = [
    ...builds.toReversed().map((build): [string, () => string] => [build.output, () => addBuild(draft, build)]),
    ...checkouts.map((checkout): [string, () => string] => [
      checkout.folder,
      () => `sources.${addSource(draft, checkout)}`,
    ]),
    [root, () => 'workspace'],
    [TEMP, () => 'tmp'],
  ];
  let text = value.replaceAll('${', () => '$${');
  for (const [file, refer] of paths.toSorted(([first], [second]) => second.length - first.length)) {
    const [head = '', ...tails] = text.split(file);
    text = head + tails.map((tail) => (/^[\w.-]/.test(tail) ? file : `\${${refer()}}`) + tail).join('');
  }
  if (namesRunnerPath(text)) throw new Unreadable(`${quoteForUser(value)} names something that only the runner has`);
  return text;
}

/** A suite gets a source or a build only by referring to it, so one that CI's tests find some other way is a gap. */
export function noteUnreferenced(draft: Draft): void {
  const { builds, checkouts } = draft.call.runner;
  const origins = [
    ...checkouts.filter((item) => !(sourceName(draft, item) in draft.sources)).map((item) => item.repository.origin),
    ...builds.filter((item) => !(buildName(draft, item) in draft.builds)).map((item) => item.origin),
  ];
  const reason = 'no variable or argument of the tests gives the absolute path of what it makes';
  draft.unread.push(...origins.map((origin) => ({ ...origin, reason })));
}

export function checkoutOf({ call }: Draft, file: string): Checkout | undefined {
  return call.runner.checkouts.findLast(({ folder }) => pathWithin(folder, file) !== undefined);
}

function addSource(draft: Draft, checkout: Checkout): string {
  const name = sourceName(draft, checkout);
  draft.sources[name] = { repository: checkout.repository.value, revision: checkout.revision.value };
  draft.places.set(`sources.${name}`, checkout.repository.origin);
  draft.places.set(`sources.${name}.revision`, checkout.revision.origin);
  return name;
}

function addBuild(draft: Draft, build: Build): string {
  const name = buildName(draft, build);
  const checkout = checkoutOf(draft, build.folder);
  const where = checkout
    ? { source: addSource(draft, checkout), path: pathWithin(checkout.folder, build.folder) || undefined }
    : { path: fromProject(draft, build.folder) };
  draft.builds[name] = { go: build.go.value, ...where, package: build.package };
  draft.places.set(`builds.${name}`, build.origin);
  draft.places.set(`builds.${name}.go`, build.go.origin);
  return `builds.${name}`;
}

const sourceName = ({ call }: Draft, item: Checkout) =>
  nameAmong(call.runner.checkouts, item, (c) => c.repository.value);
const buildName = ({ call }: Draft, item: Build) => nameAmong(call.runner.builds, item, (build) => build.output);

function nameAmong<Item>(items: Item[], item: Item, pathOf: (item: Item) => string): string {
  const taken: string[] = [];
  for (const other of items.slice(0, items.indexOf(item) + 1)) {
    taken.push(freshName(path.posix.basename(pathOf(other)), taken));
  }
  return taken.at(-1) ?? '';
}
