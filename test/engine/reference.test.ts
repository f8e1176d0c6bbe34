import { expect, test } from 'vitest';
import { formatReference, isSameRepository, parseReference, throughMirror } from '../../src/engine/reference.ts';

test.each([
  ['redis', undefined, 'redis', 'latest', 'redis:latest'],
  ['team/app:1.2', undefined, 'team/app', '1.2', 'team/app:1.2'],
  ['localhost/app', 'localhost', 'app', 'latest', 'localhost/app:latest'],
  ['box:5000/a/b:c', 'box:5000', 'a/b', 'c', 'box:5000/a/b:c'],
  ['[::1]:5000/app:1', '[::1]:5000', 'app', '1', '[::1]:5000/app:1'],
  ['images.example/app:1@sha256:ab', 'images.example', 'app', 'sha256:ab', 'images.example/app@sha256:ab'],
])('%s is read and written back', (name, registry, repository, version, written) => {
  expect(parseReference(name)).toEqual({ registry, repository, version });
  expect(formatReference(parseReference(name))).toBe(written);
});

test.each([
  ['redis:7', 'mirror.example', 'mirror.example/library/redis:7'],
  ['team/app@sha256:ab', 'https://mirror.example/hub/', 'mirror.example/hub/team/app@sha256:ab'],
  ['redis:7', 'https://ada:hunter2@mirror.example', 'mirror.example/library/redis:7'],
  ['images.example/app:1', 'mirror.example', 'images.example/app:1'],
  ['redis:7', undefined, 'redis:7'],
])('%s through %s is %s', (name, mirror, source) => {
  expect(formatReference(throughMirror(parseReference(name), mirror))).toBe(source);
});

test.each([
  ['redis:7', 'default.example/library/redis@sha256:ab', true],
  ['library/redis', 'redis@sha256:ab', true],
  ['redis', 'myredis@sha256:ab', false],
  ['one.example/a/b', 'two.example/a/b@sha256:ab', false],
])('%s and %s are one repository: %s', (asked, reported, expected) => {
  expect(isSameRepository(parseReference(asked), parseReference(reported))).toBe(expected);
});
