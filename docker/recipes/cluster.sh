#!/bin/bash
# Initialises a PostgreSQL cluster with the databases named as arguments, so that a run only has to start it.
# Reads DB_USER, DB_PASSWORD, DB_EXTENSIONS, DB_POSTGIS, DB_INITDB_ARGS, PGPORT and TZ. Runs as postgres.
set -euo pipefail
export PGDATA=/var/lib/postgresql/data PGHOST=/tmp PGUSER=$DB_USER

for extension in $DB_EXTENSIONS; do
  if [ ! -e "$(pg_config --sharedir)/extension/$extension.control" ]; then
    echo "PostgreSQL has no extension \"$extension\". For one that we do not ship, use a service with an \"image\"."
    exit 1
  fi
done

major=$(pg_config --version | grep -oE '[0-9]+' | head -n1)
options=(--auth=trust)
if [ -n "$DB_PASSWORD" ]; then
  printf '%s\n' "$DB_PASSWORD" >/tmp/password
  # Each version's own default.
  if [ "$major" -ge 14 ]; then method=scram-sha-256; else method=md5; fi
  options=(--auth-local=trust "--auth-host=$method" --pwfile=/tmp/password)
fi
# Small log segments: each run copies the cluster.
[ "$major" -lt 11 ] || options+=(--wal-segsize=1)
read -ra more <<<"$DB_INITDB_ARGS"
initdb --username="$DB_USER" --no-sync "${options[@]}" "${more[@]}"
rm -f /tmp/password
cat >>"$PGDATA/postgresql.conf" <<CONF
port = $PGPORT
fsync = off
max_wal_size = 1GB
CONF

pg_ctl start --wait --silent --options='-c listen_addresses='
for database in "$@"; do
  [ "$database" = postgres ] || createdb -- "$database"
done
# As the postgis/postgis image does.
if [ -n "$DB_POSTGIS" ]; then
  psql --quiet --dbname=postgres --command='CREATE DATABASE template_postgis IS_TEMPLATE true'
  for database in template_postgis "$@"; do
    printf 'CREATE EXTENSION %s;' postgis postgis_topology fuzzystrmatch postgis_tiger_geocoder |
      PGDATABASE=$database psql --quiet --set=ON_ERROR_STOP=1
  done
fi
pg_ctl stop --wait --silent
