#!/bin/sh
# install-tool.sh ARGUMENT...: installs a Python program for an action, in an environment of its own.
# The arguments are those of `uv tool install`. Neither the job's settings for uv nor the project's apply.
set -eu
unset UV_PYTHON UV_RESOLUTION UV_PRERELEASE UV_EXCLUDE_NEWER UV_CONSTRAINT UV_OVERRIDE UV_MANAGED_PYTHON
unset UV_PYTHON_PREFERENCE UV_OFFLINE UV_REQUIRE_HASHES
export UV_TOOL_DIR=/opt/hostedtoolcache/tools UV_TOOL_BIN_DIR="${TOOL_BIN:-$HOME/.local/bin}"
exec /opt/tools/bin/uv tool install --no-config --force --compile-bytecode --python "$(command -v python3)" "$@"
