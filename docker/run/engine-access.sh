#!/bin/sh
# Runs as root in the container of a suite whose tests use the engine.
#   engine-access.sh open SCRATCH IMAGE docker|podman   gives them the engine and the scratch volume
#   engine-access.sh close                              removes the containers and networks that they made
set -eu
export PATH=/usr/sbin:/usr/bin DOCKER_HOST=unix:///run/contract/engine.sock
cd /run/contract

if [ "$1" = close ]; then
  # Every other process, so that none makes more.
  kill -KILL -1 || true
  [ ! -s containers ] || xargs docker rm --force --volumes <containers || true
  [ ! -s networks ] || xargs docker network rm <networks
  exit
fi

chown runner: "$2"
python3 -E -S -B /opt/contract/run/forward_api.py "$3"
[ "$4" = podman ] || exit 0

# Podman 4.3 reports success for every "docker run --rm".
status=0
docker run --rm --network=none "$3" sh -c 'exit 7' || status=$?
if [ "$status" -ne 7 ]; then
  echo "On this engine, \"docker run --rm\" gave status $status for a container that exited with 7."
  echo "A test could then pass although its container failed. Use Docker, or a newer Podman, for this suite."
  exit 1
fi
