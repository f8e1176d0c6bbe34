#!/bin/sh
# Compiles our plugin, which the user who runs the tests may not write beside.
set -eu
cd "$(dirname "$0")"
[ -x /opt/venv/bin/python ] || exit 0
rm -rf __pycache__
# A checkout's install may have changed its Python, so that one never runs as root.
install -d -o runner __pycache__
runuser -u runner -- /opt/venv/bin/python -I -m compileall -q .
