#!/bin/sh
# What jobs take for granted on GitHub's runner, apart from Python and Node.
set -eu
sh "$(dirname "$0")/../recipes/apt.sh" bc build-essential bzip2 file gawk gettext-base gnupg iproute2 iputils-ping jq \
  less libffi-dev libpq-dev libsqlite3-dev libssl-dev libyaml-dev lsb-release lsof nano netcat-openbsd openssh-client \
  pipx pkg-config psmisc python3-dev rsync sqlite3 sudo time tree unzip wget xxd xz-utils zip zlib1g-dev zstd

cat >/etc/sudoers.d/runner <<'SUDOERS'
runner ALL=(ALL:ALL) NOPASSWD: ALL
Defaults !fqdn
Defaults env_keep += "APT_MIRROR SSL_CERT_FILE http_proxy https_proxy no_proxy"
SUDOERS
chmod 440 /etc/sudoers.d/runner

install -d -o runner -g runner /opt/hostedtoolcache /opt/hostedtoolcache/python
