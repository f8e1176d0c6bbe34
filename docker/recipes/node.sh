#!/bin/sh
# Installs the conda packages named as arguments in /opt/node.
set -eu
rm -rf /opt/node
/usr/bin/python3 "$(dirname "$0")/conda.py" install /opt/node "$@"
# As on GitHub's runners, `npm install --global` needs no sudo.
chown -R runner: /opt/node
/opt/node/bin/node --print process.versions.node >/out/node
