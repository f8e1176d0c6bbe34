#!/bin/bash
# Initialises a PostgreSQL cluster with the databases named as arguments, so that a run only has to start it.
# Reads DB_USER, DB_PASSWORD, DB_PORT and DB_EXTENSIONS. Runs as postgres.
set -euo pipefail
export PATH="/opt/postgres/bin:$PATH" PGDATA=/var/lib/postgresql/data TZ=Etc/UTC

for extension in ${DB_EXTENSIONS:-}; do
  if [ ! -e "$(pg_config --sharedir)/extension/$extension.control" ]; then
    echo "PostgreSQL has no extension \"$extension\". For one that we do not ship, use a service with an \"image\"."
    exit 1
  fi
done

login=(--auth=trust)
if [ -n "${DB_PASSWORD:-}" ]; then
  printf '%s\n' "$DB_PASSWORD" >/tmp/password
  login=(--auth-local=trust --auth-host=scram-sha-256 --pwfile=/tmp/password)
fi
# Small log segments: each run copies the cluster.
initdb --username="$DB_USER" "${login[@]}" --locale=en_US.utf8 --encoding=UTF8 --wal-segsize=1 --no-sync
rm -f /tmp/password
cat >>"$PGDATA/postgresql.conf" <<CONF
port = $DB_PORT
fsync = off
max_wal_size = 1GB
CONF

pg_ctl start --wait --silent --options='-c listen_addresses='
for database in "$@"; do
  [ "$database" = postgres ] || createdb --host=/tmp --port="$DB_PORT" --username="$DB_USER" -- "$database"
done
pg_ctl stop --wait --silent
