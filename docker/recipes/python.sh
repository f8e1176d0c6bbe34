#!/bin/sh
# Installs the conda packages named as arguments in PREFIX, by default /opt/python. Runs as the user who runs the tests.
set -eu
prefix=${PREFIX:-/opt/python}
/usr/bin/python3 "$(dirname "$0")/conda.py" install "$prefix" "$@"
# Before Python 3.12, setuptools comes with it.
"$prefix/bin/python" -I -c 'import ensurepip, sys; sys.version_info < (3, 12) and ensurepip.bootstrap(default_pip=True)'
# As on GitHub's runners, pip is newer than the one that came with this Python.
/opt/tools/bin/uv pip install --no-cache --no-config --python "$prefix/bin/python" --require-hashes \
  --requirements "$(dirname "$0")/pip-requirements.txt"
library=$("$prefix/bin/python" -I -c 'import sysconfig; print(sysconfig.get_path("stdlib"))')
"$prefix/bin/python" -I -m compileall -qq -j0 -x '/(tests?|idlelib|lib2to3)/' "$library" || true
"$prefix/bin/python" -I -c 'import platform; print(platform.python_version(), end="")' >/out/python
/opt/tools/bin/uv --version | cut -d' ' -f2 >/out/uv
