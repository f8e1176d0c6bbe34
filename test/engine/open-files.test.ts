import { expect, test } from 'vitest';
import { limitPrefix } from '../../src/engine/containers/open-files.ts';

test.each([
  ['1024 524288\n', '--nofile=65536:'],
  ['1073741816 1073741816\n', '--nofile=65536:'],
  ['1024 4096\n', '--nofile=4096:'],
  ['65536 65536\n', undefined],
  ['20000 20000\n', undefined],
  ['', undefined],
])('with the limits %j, a command gets %s', (printed, option) => {
  expect(limitPrefix(printed)[1]).toBe(option);
});
