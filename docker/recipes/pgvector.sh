#!/bin/sh
# Compiles Debian's source of pgvector for the PostgreSQL on PATH. Reads APT_MIRROR.
set -eu
source=pool/main/p/pgvector/pgvector_0.8.0.orig.tar.gz
sha256=867a2c328d4928a5a9d6f052cd3bc78c7d60228a9b914ad32aa3db88e9de27b0

# shellcheck disable=SC2016 # apt fills it in.
mirror=${APT_MIRROR:-$(apt-get indextargets --no-release-info --format '$(REPO_URI)' 'Release: trixie' | head -n1)}
work=$(mktemp -d)
cd "$work"
# APT_MIRROR has its login encoded twice, for apt.
echo "${mirror%/}/$source" | sed 's/%25/%/g; s/^/url = /' |
  curl --config - --fail --silent --show-error --location --retry 2 --output source.tar.gz
echo "$sha256 source.tar.gz" | sha256sum --check --quiet
tar --extract --file source.tar.gz --strip-components=1

sh "$(dirname "$0")/apt.sh" gcc libc6-dev make
# Without OPTFLAGS it would be built for this machine's processor alone.
make --silent --jobs="$(nproc)" CC=gcc OPTFLAGS= with_llvm=no
make --silent CC=gcc OPTFLAGS= with_llvm=no INSTALL='install -c' MKDIR_P='mkdir -p' install
cd /
rm -r "$work"
apt-get -qq purge --yes --autoremove gcc libc6-dev make >/dev/null
