#!/usr/bin/env zx
import path from 'node:path';
import { loadCli } from '../bin/load.cjs';
import { scriptArguments } from './lib/arguments.mjs';
import { prepare } from './lib/prepare.mjs';

await prepare();
const relative = path.relative(process.cwd(), import.meta.filename);
const script = (relative.startsWith('..') ? import.meta.filename : relative).replaceAll(path.sep, '/');
await loadCli().start(scriptArguments(), `npx zx ${/\s/.test(script) ? `"${script}"` : script}`);
