#!/bin/bash
# The container's main process. It gives "runner" what it needs to work in the checkout, and then waits.
# Its arguments are the folders of the checkout that a volume covers.
set -euo pipefail

# On Linux, files that are made here must be their owner's on the host.
if ! runuser -u runner -- test -w /workspace; then
  owner=$(stat -c %u:%g /workspace)
  sed -i -E "s/^runner:x:[0-9]+:[0-9]+:/runner:x:$owner:/" /etc/passwd
  sed -i -E "s/^runner:x:[0-9]+:/runner:x:${owner#*:}:/" /etc/group
fi
if [ -S /var/run/docker.sock ] && ! grep -q ^engine: /etc/group; then
  echo "engine:x:$(stat -c %g /var/run/docker.sock):runner" >>/etc/group
fi

if [ ! -e /run/owned ]; then
  chown -R runner: /home/runner
  # Owning the folders is enough to install packages, and spares a second copy of every file.
  find /opt/venv /opt/node /sources /builds /cache /out /scratch ${TMPDIR:+"$TMPDIR"} -type d -exec chown runner: {} +
  for folder; do
    chown runner: "/workspace/$folder"
    # Where the host had no such folder, the engine made an empty one that only root could use.
    find "/mnt/checkout/$folder" -maxdepth 0 -empty -user root -exec chown runner: {} +
  done
  touch /run/owned
fi
exec sleep infinity
