import assert from 'node:assert/strict';
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { createInterface } from 'node:readline';
import { test } from 'node:test';
import { renderResults } from './results.js';

/** The real Python server with these notes, for one test. */
async function serve(context, notes) {
  const token = 'secret';
  const child = spawn('python', ['-m', 'notes', ':memory:', '--port=0'], {
    cwd: new URL('..', import.meta.url),
    env: { ...process.env, NOTES_TOKEN: token },
  });
  context.after(() => child.kill());
  const [url] = await once(createInterface(child.stdout), 'line');
  for (const [id, body] of Object.entries(notes)) {
    await fetch(`${url}/notes/${id}`, { method: 'PUT', headers: { Authorization: `Bearer ${token}` }, body });
  }
  return { url, token };
}

test('the best note comes first', async (context) => {
  const server = await serve(context, { bus: 'the bus leaves at nine', tea: 'green tea & rice' });
  assert.match(await renderResults(server, '& tea'), /^<ol><li id="tea">/);
});

test('HTML in a note is only text', async (context) => {
  const server = await serve(context, { snippet: '<script>alert(1)</script>' });
  const page = await renderResults(server, 'alert');
  assert.equal(page, '<ol><li id="snippet">&lt;script&gt;alert(1)&lt;/script&gt;</li></ol>');
});

test("the server's refusal reaches the caller", async (context) => {
  const { url } = await serve(context, {});
  await assert.rejects(renderResults({ url, token: 'wrong' }, 'tea'), /the token is missing or wrong/);
});
