import { expect, test } from 'vitest';
import { createRedactor, withoutCredentials } from '../../src/host/secrets.ts';
import type { Settings } from '../../src/host/settings.ts';

const redactorOf = (settings: Partial<Settings>) => createRedactor(settings as Settings);

test.each([
  ['https://ada:p@ss@index.example/a@b', 'https://index.example/a@b'],
  ['ada:hunter2@proxy.example:3128', 'proxy.example:3128'],
  ['https://a:1@one.example,https://b:2@two.example|direct', 'https://one.example,https://two.example|direct'],
  ['https://index.example/@scope', 'https://index.example/@scope'],
])('%s loses its login', (url, expected) => {
  expect(withoutCredentials(url)).toBe(expected);
});

test.each(['apt', 'conda', 'pypi', 'go', 'proxy', 'registry'])(
  'the password of %s is hidden in every encoding',
  (key) => {
    const redact = redactorOf({ [key]: 'https://ada:p%40ss%2fword@index.example' });
    const forms = ['p%40ss%2fword', 'p@ss/word', 'p%40ss%2Fword', 'p%2540ss%252fword', btoa('ada:p@ss/word')];
    expect(redact(`ada ${forms.join(' ')}`)).toBe('ada *** *** *** *** ***');
  },
);

test.each(['token-123@', 'token-123:@'])('a token in place of a name is hidden: %s', (login) => {
  expect(redactorOf({ pypi: `https://${login}index.example` })('sent token-123')).toBe('sent ***');
});

test('a password that holds another is hidden whole', () => {
  const redact = redactorOf({ apt: 'http://a:sesame@one.example', proxy: 'a:sesame-and-more@two.example' });
  expect(redact('sesame-and-more')).toBe('***');
});

test('a tiny password is hidden in its URL and garbles nothing else', () => {
  expect(redactorOf({ proxy: 'http://ada:x@proxy.example' })('exit: http://ada:x@proxy.example')).toBe(
    'exit: http://***@proxy.example',
  );
});
