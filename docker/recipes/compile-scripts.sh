#!/bin/sh
# Compiles our own scripts, which the user who runs the tests may not write beside.
set -eu
cd "$(dirname "$0")/.."
rm -rf run/__pycache__ pytest/__pycache__
/usr/bin/python3 -I -m compileall -q run
# A checkout's install may have changed its Python, so that one never runs as root.
install -d -o runner pytest/__pycache__
runuser -u runner -- /opt/venv/bin/python -I -m compileall -q pytest
