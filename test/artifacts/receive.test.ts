import { readdirSync } from 'node:fs';
import path from 'node:path';
import fc from 'fast-check';
import { pack } from 'tar-stream';
import { expect, test } from 'vitest';
import { PortableNames } from '../../src/artifacts/portable-names.ts';
import { receiveArtifacts } from '../../src/artifacts/receive.ts';
import { temporaryFolder } from '../support/repository.ts';

test('any names become distinct ones that every OS accepts', () => {
  const segment = fc.oneof(
    fc.string({ unit: 'binary', minLength: 1, maxLength: 80 }),
    fc.constantFrom('..', 'a', 'A', 'con', '.git', 'a.'),
  );
  const files = fc.array(fc.array(segment, { minLength: 1, maxLength: 4 }).map((steps) => steps.join('/')));
  fc.assert(
    fc.property(files, (originals) => {
      const names = new PortableNames();
      const results = originals.map((file) => names.of(file));
      expect(new Set(results.map((steps) => steps.join('/').toLowerCase())).size).toBe(originals.length);
      for (const step of results.flat()) {
        expect(step).not.toMatch(/[<>:"/\\|?*\p{Cc}]|[. ]$|^(con|\.git)$|^$/iu);
        expect(Buffer.byteLength(step)).toBeLessThan(255);
      }
    }),
    { seed: 11, numRuns: 200 },
  );
});

test('a tar with links and paths that climb writes only regular files, inside the folder', async () => {
  const parent = temporaryFolder();
  const { tar, received } = receiveArtifacts(path.join(parent, 'run'), []);
  const sent = pack();
  sent.entry({ name: 'files/link', type: 'symlink', linkname: parent });
  sent.entry({ name: 'files/link/through.txt' }, 'a');
  sent.entry({ name: '../../above.txt' }, 'b');
  sent.entry({ name: 'receipt.json' }, '{"verdict":"passed"}');
  sent.finalize();
  for await (const chunk of sent) tar.write(chunk);
  tar.end();

  expect(await received).toEqual({ files: 3, leftOut: 1 });
  const written = readdirSync(parent, { recursive: true, withFileTypes: true }).filter((entry) => !entry.isDirectory());
  expect(
    written
      .map((entry) => path.relative(parent, path.join(entry.parentPath, entry.name)).replaceAll(path.sep, '/'))
      .sort(),
  ).toEqual(['run/.written', 'run/files/._/._/above.txt', 'run/files/link/through.txt', 'run/files/receipt.json']);
});
