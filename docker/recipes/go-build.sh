#!/bin/sh
# go-build.sh OUTPUT PACKAGE [FLAG...]: verifies the modules of this folder and builds one program.
set -eu
output=$1
package=$2
shift 2
export PATH="/opt/go/bin:$PATH" GOTOOLCHAIN=local CGO_ENABLED=0 GOMODCACHE=/cache/go/modules GOCACHE=/cache/go/build
# Go's index of packages trusts sizes and times, and would spare Go from opening the files that decide the build.
export GODEBUG=goindex=0
go telemetry off 2>/dev/null || true
go mod download
go mod verify
go build -mod=readonly -trimpath "$@" -o "$output" "$package"
go version -m "$output" >/out/build-info
