#!/bin/sh
# go.sh VERSION [host]: installs exactly that Go in /opt/go, by Go's own checksummed download or from a tar of the
# host's installation on standard input. For a version such as 1.22, it is the newest patch.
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
  # Go downloads no toolchain that it may not check.
  [ "${GOSUMDB:-}" != off ] || unset GOSUMDB
  case $version in
    *.*.* | *[a-z]*) ;;
    *) version=$(GOTOOLCHAIN=local go list -m -f '{{.Version}}' "go@$version") ;;
  esac
  downloaded=$(GOTOOLCHAIN="go$version" go env GOROOT)
  cp -RL "$downloaded" /opt/go
  rm -rf "$GOPATH" /usr/lib/go* /usr/share/go* /usr/bin/go /usr/bin/gofmt
fi
chmod -R a+rX /opt/go

found=$(GOTOOLCHAIN=local /opt/go/bin/go env GOVERSION)
[ "$found" = "go$version" ] || { echo "asked for go$version, got $found"; exit 1; }

printf %s "$version" >/out/go
sh "$(dirname "$0")/go-digest.sh" /opt/go
