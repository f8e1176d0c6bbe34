#!/bin/sh
# Runs in the environment of contracts.toml beside it, from the repository's root.
set -eu
ruff check --no-cache .
ruff format --no-cache --check .
git ls-files -z '*.sh' .ci/run | xargs -0 shellcheck
unformatted=$("$GOFMT" -l examples test)
[ -z "$unformatted" ] || { echo "Not formatted by gofmt: $unformatted"; exit 1; }
