import { expect, test } from 'vitest';
import { followPhases } from '../../src/cli/details.ts';
import { followDownloads } from '../../src/cli/downloads.ts';
import { describePull } from '../../src/engine/registry/progress.ts';

test("apt's packages are counted, and its lists are not", () => {
  const lines = [
    'Get:1 http://mirror.example/debian trixie/main amd64 Packages [9679 kB]',
    '0 upgraded, 2 newly installed, 0 to remove and 0 not upgraded.',
    'Get:1 http://mirror.example/debian trixie/main amd64 git amd64 1:2.47.3-0 [8862 kB]',
    'Get:2 http://mirror.example/debian trixie/main amd64 libpq5 amd64 17.6-0 [236 kB]',
    'Unpacking libpq5:amd64 (17.6-0) ...',
  ];
  expect(lines.map(followDownloads())).toEqual([
    ...lines.slice(0, 2),
    'Fetching git (1 of 2)',
    'Fetching libpq5 (2 of 2)',
    'Unpacking libpq5 (1 of 2)',
  ]);
});

test("uv's large wheels are summed", () => {
  const lines = ['Downloading numpy (15.0MiB)', 'Downloading torch (1.0GiB)', ' Downloaded numpy'];
  expect(lines.map(followDownloads()).at(-1)).toBe('Fetching torch (15.7 MB of 1.09 GB)');
});

test("a pull's layers are summed", () => {
  const messages = [
    { id: 'a', status: 'Downloading', progressDetail: { current: 1e6, total: 30e6 } },
    { id: 'a', status: 'Download complete', progressDetail: {} },
    { id: 'b', status: 'Downloading', progressDetail: { current: 5e6, total: 10e6 } },
  ];
  expect(messages.map(describePull()).at(-1)).toBe('Fetching layers (35 MB of 40 MB)');
});

test('a log hears of a long phase every ten seconds', () => {
  let now = 0;
  const detailOf = followPhases(() => now);
  detailOf({ type: 'phase-start', title: 'install' });
  const due = [4000, 11_000, 15_000, 22_000].map((time) => {
    now = time;
    return detailOf({ type: 'phase-output', title: 'install', line: 'working' })?.isDue;
  });
  expect(due).toEqual([false, true, false, true]);
});
