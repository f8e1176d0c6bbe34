// Wheels made on the spot, a package index on loopback that serves them, and a uv.lock that pins them.
import { createHash } from 'node:crypto';
import { once } from 'node:events';
import http from 'node:http';
import { crc32 } from 'node:zlib';

/** @typedef {{ name: string, version: string, file: string, bytes: Buffer }} Wheel */

/** @param {Buffer} bytes */
export const sha256 = (bytes) => createHash('sha256').update(bytes).digest('hex');

/** @param {string} name @param {string} version @param {Record<string, string>} modules @returns {Wheel} */
export function wheelOf(name, version, modules = { [`${name}.py`]: `VERSION = "${version}"\n` }) {
  const info = `${name}-${version}.dist-info`;
  const files = {
    ...modules,
    [`${info}/METADATA`]: `Metadata-Version: 2.1\nName: ${name}\nVersion: ${version}\n`,
    [`${info}/WHEEL`]: 'Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n',
  };
  const record = Object.entries(files).map(
    ([file, text]) => `${file},sha256=${createHash('sha256').update(text).digest('base64url')},${text.length}\n`,
  );
  const bytes = zip({ ...files, [`${info}/RECORD`]: `${record.join('')}${info}/RECORD,,\n` });
  return { name, version, file: `${name}-${version}-py3-none-any.whl`, bytes };
}

/** Uncompressed and undated, so that files of one length give archives of one length. @param {Record<string, string>} files */
function zip(files) {
  const numbers = (/** @type {2 | 4} */ size, /** @type {number[]} */ ...values) =>
    Buffer.from((size === 2 ? Uint16Array : Uint32Array).from(values).buffer);
  let [body, list] = [Buffer.alloc(0), Buffer.alloc(0)];
  for (const [name, text] of Object.entries(files)) {
    const sizes = numbers(4, crc32(text), text.length, text.length);
    const header = [numbers(2, 20, 0, 0, 0, 33), sizes, numbers(2, name.length, 0)];
    const place = [numbers(2, 0, 0, 0), numbers(4, 0, body.length), Buffer.from(name)];
    list = Buffer.concat([list, numbers(4, 0x02014b50), numbers(2, 20), ...header, ...place]);
    body = Buffer.concat([body, numbers(4, 0x04034b50), ...header, Buffer.from(name + text)]);
  }
  const count = Object.keys(files).length;
  const end = [numbers(4, 0x06054b50), numbers(2, 0, 0, count, count), numbers(4, list.length, body.length)];
  return Buffer.concat([body, list, ...end, numbers(2, 0)]);
}

/** Serves whatever is in `wheels` at the time. `env` makes it the user's mirror. @param {Wheel[]} wheels */
export async function serveIndex(wheels) {
  const server = http.createServer(({ url = '' }, response) => {
    const wheel = wheels.find(({ file }) => url === `/files/${file}`);
    const listed = wheels.filter(({ name }) => url === `/simple/${name.replaceAll('_', '-')}/`);
    const links = listed.map(({ file, bytes }) => `<a href="/files/${file}#sha256=${sha256(bytes)}">${file}</a>`);
    // As a public index does, it lets clients keep its answers for a while.
    const headers = { 'cache-control': 'max-age=600', 'content-type': wheel ? 'application/zip' : 'text/html' };
    response.writeHead(wheel || links.length > 0 ? 200 : 404, headers).end(wheel?.bytes ?? links.join('\n'));
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const { port } = /** @type {import('node:net').AddressInfo} */ (server.address());
  const close = () => void server.close().closeAllConnections();
  return { env: { CONTRACT_PYPI: `http://127.0.0.1:${port}/simple` }, close };
}

/** The line of pyproject.toml that asks for them. @param {Wheel[]} wheels */
export function dependenciesOn(wheels) {
  return `dependencies = ${JSON.stringify(wheels.map(({ name, version }) => `${name}==${version}`))}`;
}

/**
 * The lock of a project `app` with those dependencies. Its index does not exist, so only a mirror can serve it.
 * @param {Wheel[]} wheels @param {string} app The lines that give the project's version and source.
 */
export function lockOf(wheels, app = 'version = "1.0"\nsource = { virtual = "." }') {
  const packages = wheels.map(
    ({ name, version, file, bytes }) => `[[package]]
name = "${name}"
version = "${version}"
source = { registry = "https://index.invalid/simple" }
wheels = [{ url = "https://index.invalid/files/${file}", hash = "sha256:${sha256(bytes)}" }]
`,
  );
  return `version = 1
revision = 3
requires-python = ">=3.12"

[[package]]
name = "app"
${app}
dependencies = [${wheels.map(({ name }) => `{ name = "${name}" }`)}]

[package.metadata]
requires-dist = [${wheels.map(({ name, version }) => `{ name = "${name}", specifier = "==${version}" }`)}]

${packages.join('\n')}`;
}
