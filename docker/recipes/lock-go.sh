#!/bin/sh
# lock-go.sh VERSION PLATFORM: digests Go for a platform such as linux-arm64, without running it.
set -eu
export GOPATH=/tmp/gopath GOCACHE=/tmp/gopath/cache GOTOOLCHAIN=local
module="golang.org/toolchain@v0.0.1-go$1.$2"
/opt/go/bin/go mod download "$module"
sh "$(dirname "$0")/go-digest.sh" "$GOPATH/pkg/mod/$module"
