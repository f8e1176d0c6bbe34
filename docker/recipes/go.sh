#!/bin/sh
# go.sh VERSION [host]: installs exactly that Go in /opt/go, by Go's own checksummed download or from a tar of the
# host's installation on standard input.
set -eu
version=$1
rm -rf /opt/go
if [ "${2:-}" = host ]; then
  mkdir /opt/go
  tar --extract --directory /opt/go --no-same-owner
else
  sh "$(dirname "$0")/apt.sh" golang-go
  export GOPATH=/tmp/gopath GOCACHE=/tmp/gopath/cache
  go telemetry off
  downloaded=$(GOTOOLCHAIN="go$version" go env GOROOT)
  cp -RL "$downloaded" /opt/go
  rm -rf "$GOPATH" /usr/lib/go* /usr/share/go* /usr/bin/go /usr/bin/gofmt
fi
chmod -R a+rX /opt/go

found=$(GOTOOLCHAIN=local /opt/go/bin/go env GOVERSION)
[ "$found" = "go$version" ] || { echo "asked for go$version, got $found"; exit 1; }

# One digest for both forms of a release, the archive and the module. They differ only in tests and module files.
cd /opt/go
find bin pkg src -type f ! -name '*go.mod' ! -name '*_test.go' ! -path '*/testdata/*' -print0 |
  LC_ALL=C sort -z | xargs -0 sha256sum | sha256sum | cut -d' ' -f1 >/out/go-digest
