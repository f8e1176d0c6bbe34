import { expect, test } from 'vitest';
import { projectOf, see } from './support.ts';

test('a Go build follows edits of one length: a build tag, and an import', async () => {
  const main = (api: string) => `package main\n\nimport api "app/api/${api}"\n\nfunc main() { println(api.N, f()) }\n`;
  const tagged = (system: string) => `//go:build ${system}\n\npackage main\n\nfunc f() int { return 0 }\n`;
  const project = projectOf(
    '[builds.app]\ngo = "1.26.8"\npath = "."\n[suites.unit]\nrun = ["$APP"]\nenv = { APP = "${builds.app}" }\n',
    {
      'go.mod': 'module app\n\ngo 1.26\n',
      'main.go': main('v1'),
      'tagged.go': tagged('linux'),
      'api/v1/api.go': 'package api\n\nconst N = 1\n',
      'api/v2/api.go': 'package api\n\nconst N = 2\n',
      'docs/page.md': '1',
    },
  );
  expect((await see(project)).said).toBe('1 0');
  expect((await see(project.write({ 'docs/page.md': '2', 'docs/new.md': '' }))).installs).toEqual([]);
  expect((await see(project.write({ 'tagged.go': tagged('plan9') }))).said).toMatch(/^error: .*undefined: f/s);
  expect((await see(project.write({ 'tagged.go': tagged('linux'), 'main.go': main('v2') }))).said).toBe('2 0');
});
