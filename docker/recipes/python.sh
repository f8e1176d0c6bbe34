#!/bin/sh
# Installs the conda packages named as arguments in /opt/python. Runs as the user who runs the tests.
set -eu
/usr/bin/python3 "$(dirname "$0")/conda.py" install /opt/python "$@"
/opt/python/bin/python -m ensurepip --default-pip
# As on GitHub's runners, pip is newer than the one that came with this Python.
uv pip install --no-cache --no-config --python /opt/python/bin/python --require-hashes \
  --requirements "$(dirname "$0")/pip-requirements.txt"
/opt/python/bin/python -m compileall -qq -j0 -x '/(tests?|idlelib|lib2to3)/' /opt/python/lib/python3.[0-9][0-9] /opt/python/lib/python3.[89] || true
/opt/python/bin/python -c 'import platform; print(platform.python_version(), end="")' >/out/python
uv --version | cut -d' ' -f2 >/out/uv
