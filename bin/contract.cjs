#!/usr/bin/env node
require('./load.cjs').loadCli().start(process.argv.slice(2));
