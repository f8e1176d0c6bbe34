#!/bin/sh
# Installs the Debian packages named as arguments. Reads APT_MIRROR and SSL_CERT_FILE.
set -eu
export DEBIAN_FRONTEND=noninteractive
# A mirror's URL may hold a password, so everything that names it stays in one folder that is removed.
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
chmod 755 "$work"
mkdir -p "$work/lists/partial" "$work/cache/archives/partial" /usr/share/man/man1 /usr/share/man/man7
export APT_CONFIG="$work/apt.conf"
cat >"$APT_CONFIG" <<CONF
Dir::State::lists "$work/lists";
Dir::Cache "$work/cache";
Acquire::Languages "none";
Acquire::Retries "2";
Acquire::https::CaInfo "${SSL_CERT_FILE:-/etc/ssl/certs/ca-certificates.crt}";
APT::Update::Error-Mode "any";
Dpkg::Use-Pty "0";
Dpkg::Options:: "--force-unsafe-io";
// As in Debian's slim image.
Dpkg::Options:: "--path-exclude=/usr/share/doc/*";
Dpkg::Options:: "--path-include=/usr/share/doc/*/copyright";
Dpkg::Options:: "--path-exclude=/usr/share/locale/*/LC_MESSAGES/*.mo";
Dpkg::Options:: "--path-exclude=/usr/share/man/*/*.gz";
CONF
if [ -n "${APT_MIRROR:-}" ]; then
  mirror=${APT_MIRROR%/}
  signed='[signed-by=/usr/share/keyrings/debian-archive-keyring.gpg]'
  printf 'deb %s %s main\n' "$signed" "$mirror trixie" "$signed" "$mirror-security trixie-security" >"$work/sources.list"
  echo "Dir::Etc::sourcelist \"$work/sources.list\"; Dir::Etc::sourceparts \"-\";" >>"$APT_CONFIG"
fi
if ! apt-get -q update; then
  [ -n "${APT_MIRROR:-}" ] || exit 100
  echo "Trying without security updates, which not every mirror has"
  sed -i '$d' "$work/sources.list"
  apt-get -q update
fi
apt-get -q install --yes --no-install-recommends -- "$@"
