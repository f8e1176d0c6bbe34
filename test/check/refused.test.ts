import { expect, test } from 'vitest';
import { CI, changeOf, jobOf, statusesIn, workflowOf } from './support.ts';

const HEAD = 'on: pull_request\njobs:\n  a:\n    runs-on: ubuntu-latest\n';
const STEPS = '    steps:\n      - run: make\n';
const range = (length: number) => Array.from({ length }, (_, index) => index);
const CALLED = workflowOf({ a: jobOf() }, { workflow_call: { inputs: { size: { type: 'number', required: true } } } });
const calling = (job: object) => workflowOf({ a: { uses: './.github/workflows/called.yml', ...job } });
const wide = jobOf('true', { strategy: { matrix: { n: range(256) } }, 'runs-on': 'macos-14' });

test.each<[string, string | Buffer, RegExp]>([
  ['broken YAML', `${HEAD}\tsteps: [`, /:5: not valid YAML/],
  ['UTF-16', Buffer.from(`\uFEFF${HEAD}`, 'utf16le'), /:1: .*not UTF-8/],
  ['an unknown key', `${HEAD}${STEPS}        shel: bash\n`, /:7: .*'shel'/],
  ['a step with run and uses', `${HEAD}${STEPS}        uses: a/b@v1\n`, /:7: .*'uses'/],
  ['a repeated step id', `${HEAD}${STEPS}        id: x\n      - { run: a, id: x }\n`, /:8: .*'x'/],
  ['no runner', `on: pull_request\njobs:\n  a:\n${STEPS}`, /:4: .*runs-on/],
  ['an open expression', `${HEAD}    steps:\n      - run: echo \${{ github.sha\n`, /:6: .*not closed/],
  ['a context out of place', `${HEAD}    if: secrets.A\n${STEPS}`, /:5: .*'secrets'/],
  ['an unknown need', `${HEAD}    needs: b\n${STEPS}`, /:5: "a" needs "b"/],
  ['a cycle', `${HEAD}    needs: a\n${STEPS}`, /:5: "a" needs itself/],
  ['an unknown event', workflowOf({ a: jobOf() }, 'pull_requests'), /:1: .*Did you mean "pull_request"/],
  ['both filters', workflowOf({ a: jobOf() }, { pull_request: { paths: ['a'], 'paths-ignore': ['b'] } }), /:2: .*both/],
  ['an empty axis', `${HEAD}    strategy: { matrix: { n: [] } }\n${STEPS}`, /:3: "n" of the matrix has no values/],
  ['a missing workflow', calling({ uses: './.github/workflows/gone.yml' }), /:3: .*does not exist/],
  ['a missing input', calling({}), /:3: .*needs the input "size"/],
  ['an unknown input', calling({ with: { size: 1, sise: 2 } }), /:3: .*has no input "sise"/],
  ['a call of itself', workflowOf({ a: { uses: `./${CI}` } }, ['pull_request', 'workflow_call']), /limit of 10/],
  ['too much text', `${HEAD}${STEPS}#${'x'.repeat(300_000)}`, /256 KiB/],
  ['too many combinations', workflowOf({ a: jobOf('true', { strategy: { matrix: { n: range(257) } } }) }), /256/],
  ['too many jobs', workflowOf({ a: wide, b: wide, c: wide, d: wide, e: wide }), /limit of 1024/],
])('a workflow with %s is an error with its file and line', async (_, text, message) => {
  const repository = changeOf({ '.github/workflows/called.yml': CALLED }, { [CI]: text });
  const error = await statusesIn(repository).catch((failure) => failure);
  expect(error).toMatchObject({ exitCode: 2, message: expect.stringMatching(/^\.github\/workflows\/ci\.yml:\d+: /) });
  expect(error.message).toMatch(message);
});

test.each<[string, string]>([
  ['a BOM and CRLF', `\uFEFF${HEAD}${STEPS}`.replaceAll('\n', '\r\n')],
  ['anchors', `${HEAD}    steps:\n      - &step { run: make }\n      - *step\n`],
  ['an expression for env', `${HEAD}    env: \${{ fromJSON('{"A":1}') }}\n${STEPS}`],
  ['a step that it does not have', `${HEAD}${STEPS}        if: steps.gone.outputs.hit != 'true'\n`],
  ['a filter that the event lacks', workflowOf({ a: jobOf() }, { pull_request: { tags: ['v*'] } })],
])('a workflow with %s is accepted, as on GitHub', async (_, text) => {
  expect(await statusesIn(changeOf({ [CI]: text }))).toEqual({ a: 'runs' });
});

test('a mistake in a workflow of other events counts only when the change edits that workflow', async () => {
  const release = { '.github/workflows/release.yml': workflowOf({ up: { steps: [] } }, 'release') };
  const files = { [CI]: HEAD + STEPS };
  expect(await statusesIn(changeOf({ ...files, ...release }))).toEqual({ a: 'runs', up: 'not-started' });
  await expect(statusesIn(changeOf(files, release))).rejects.toThrow('release.yml:4');
});
