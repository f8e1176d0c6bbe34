#!/bin/bash
# Turns a suite's image into a dev container's. Reads OWNER (UID:GID), ENGINE_GROUP and SCRATCH. Runs as root.
set -euo pipefail

# The mounted checkout will hide what the install left in this one, such as a compiled extension.
runuser -u runner -- bash -e -o pipefail -c \
  'cd /workspace && git ls-files -z --others --exclude=__pycache__ | tar --create --null --files-from=-' \
  >"$(dirname "$0")/installed.tar"

if [ -n "$OWNER" ]; then
  sed -i -E "s/^runner:x:[0-9]+:[0-9]+:/runner:x:$OWNER:/" /etc/passwd
  sed -i -E "s/^runner:x:[0-9]+:/runner:x:${OWNER#*:}:/" /etc/group
fi
[ -z "$ENGINE_GROUP" ] || echo "engine:x:$ENGINE_GROUP:runner" >>/etc/group

# The engine follows this link when it mounts the volume, which so has one path for the tests and for the engine.
if [ "$SCRATCH" != /scratch ]; then
  rm -r /scratch
  mkdir -p "$SCRATCH"
  ln -s "$SCRATCH" /scratch
fi

chown -R runner: /home/runner
# Owning the folders is enough to install packages, and spares the image a second copy of every file.
find /opt/venv /opt/python /workspace /sources /builds /cache /out "$SCRATCH" -type d -exec chown runner: {} +
# A checkout that a virtual machine shares may seem to be root's.
git config --system --add safe.directory '*'
# A login shell would lose the suite's Python.
printf 'PATH=%q\n' "$PATH" >/etc/profile.d/contract.sh

if [ -d /opt/postgres ]; then
  # PostgreSQL refuses to run as root.
  if [ "$(id -u runner)" = 0 ]; then server=nobody; else server=runner; fi
  chown -R "$server:" /var/lib/postgresql
fi
