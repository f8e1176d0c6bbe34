#!/bin/bash
# Runs each time a dev container starts: brings the services up, and the first time runs the suite's setup commands.
set -euo pipefail
here=$(dirname "$0")
directory=() services=() setup=()
# shellcheck source=/dev/null # Written by src/devcontainer/startup.ts.
. "$here/suite.sh"

start_postgres() {
  local data=/var/lib/postgresql/data as_owner=()
  [ "$(id -u)" != 0 ] || as_owner=(runuser -u nobody --)
  ! pgrep --pidfile "$data/postmaster.pid" --exact postgres >/dev/null 2>&1 || return 0
  # After a restart, the process ids in its lock files are those of other programs.
  rm -f "$data/postmaster.pid" /tmp/.s.PGSQL.*.lock
  # The suite's variables are for clients: PGPORT or PGDATA must not move the server.
  "${as_owner[@]}" env --ignore-environment --chdir=/ /opt/postgres/bin/pg_ctl start --wait --silent \
    --pgdata="$data" --log=/var/lib/postgresql/log || { cat /var/lib/postgresql/log; exit 1; }
}

# await_service NAME SECONDS PORT...
await_service() {
  local name=$1 deadline=$((SECONDS + $2)) port
  while [ "$SECONDS" -le "$deadline" ]; do
    for port in "${@:3}"; do
      ! (: <"/dev/tcp/localhost/$port") 2>/dev/null || return 0
    done
    sleep 0.2
  done
  echo "The service \"$name\" did not open its port. If it is new in contracts.toml, run \"contract devcontainer\" with --force." >&2
  exit 1
}

[ ! -d /opt/postgres ] || start_postgres
for service in "${services[@]}"; do
  read -ra words <<<"$service"
  await_service "${words[@]}"
done

# The services keep their data while the container exists.
[ ! -e /out/set-up ] || exit 0
tar --extract --file "$here/installed.tar" --directory /workspace --skip-old-files --no-same-owner
cd "${directory[0]}"
for command in "${setup[@]}"; do
  echo "$ $command"
  bash -e -o pipefail -c "$command"
done
touch /out/set-up
