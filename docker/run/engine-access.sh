#!/bin/sh
# engine-access.sh SCRATCH [IMAGE]: gives the tests' user the engine's socket and the scratch volume. Runs as root.
# With IMAGE, it also checks that the engine tells the truth about a container that fails.
set -eu
export PATH=/usr/sbin:/usr/bin
socket=/var/run/docker.sock
chown runner: "$1"
echo "engine:x:$(stat -c %g "$socket"):runner" >>/etc/group
[ $# -gt 1 ] || exit 0

if ! runuser -u runner -- test -w "$socket"; then
  echo "The tests reach the engine's socket through its group. Give it mode 660."
  exit 1
fi
status=0
docker run --rm --network=none "$2" sh -c 'exit 7' || status=$?
if [ "$status" -ne 7 ]; then
  echo "On this engine, \"docker run --rm\" gave status $status for a container that exited with 7."
  echo "A test could then pass although its container failed. Use Docker, or a newer Podman, for this suite."
  exit 1
fi
