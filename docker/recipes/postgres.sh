#!/bin/sh
# Installs the conda packages named as arguments in /opt/postgres.
set -eu
/usr/bin/python3 "$(dirname "$0")/conda.py" install /opt/postgres "$@"
useradd --uid 999 --system --no-create-home postgres
install -d -o postgres -g postgres -m 700 /var/lib/postgresql/data
/opt/postgres/bin/postgres --version | cut -d' ' -f3 >/out/postgres
