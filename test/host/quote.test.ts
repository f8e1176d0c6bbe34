import { expect, test } from 'vitest';
import { quoteWord } from '../../src/host/quote.ts';

test.each([
  ['win32', "it's ‘mine’", "'it''s ‘‘mine’’'"],
  ['win32', 'C:\\app', 'C:\\app'],
  ['linux', "it's ‘mine’", "'it'\\''s ‘mine’'"],
] as const)('on %s, %s is quoted as %s', (platform, word, quoted) => {
  expect(quoteWord(word, platform)).toBe(quoted);
});
