#!/bin/sh
# mariadb.sh SERIES: installs Debian's MariaDB, which must be of that release series.
set -eu
sh "$(dirname "$0")/apt.sh" mariadb-server-core mariadb-client
# Debian's own settings.
rm -rf /etc/mysql
mariadbd --version | sed -E 's/.* Ver ([0-9.]+).*/\1/' >/out/mariadb
grep -q "^$1\." /out/mariadb || { echo "asked for MariaDB $1, got $(cat /out/mariadb)"; exit 1; }
