#!/bin/sh
# go-digest.sh FOLDER: one digest for both forms of a Go release, the archive and the module.
# They differ only in tests and module files.
set -eu
cd "$1"
find bin pkg src -type f ! -name '*go.mod' ! -name '*_test.go' ! -path '*/testdata/*' -print0 |
  LC_ALL=C sort -z | xargs -0 sha256sum | sha256sum | cut -d' ' -f1 >/out/go-digest
