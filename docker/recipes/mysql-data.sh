#!/bin/bash
# mysql-data.sh mysql|mariadb [zones]: makes the data folder and runs the SQL on standard input, so that a run only
# has to start the server. With "zones", it also loads the time zones.
set -euo pipefail
name=$1
statements=$(cat)
id mysql >/dev/null 2>&1 || useradd --uid 999 --system --no-create-home mysql
install -d -o mysql -g mysql /var/lib/mysql /var/lib/mysql-files

cat >/etc/my.cnf <<CONF
[client]
socket = /tmp/mysql.sock
[mysqld]
socket = /tmp/mysql.sock
user = mysql
datadir = /var/lib/mysql
# As in the official images.
skip-name-resolve
host-cache-size = 0
# Each run copies the folder and then throws it away: small logs, and no waiting for the disk.
innodb-flush-log-at-trx-commit = 0
innodb-doublewrite = 0
innodb-use-native-aio = 0
sync-binlog = 0
CONF

if [ "$name" = mysql ]; then
  cat >>/etc/my.cnf <<CONF
# conda-forge builds it with other defaults than Oracle does.
character-set-server = utf8mb4
collation-server = utf8mb4_0900_ai_ci
secure-file-priv = /var/lib/mysql-files
mysqlx = OFF
loose-innodb-redo-log-capacity = 16M
CONF
  mysqld --initialize-insecure
  zones=mysql_tzinfo_to_sql
else
  echo 'innodb-log-file-size = 16M' >>/etc/my.cnf
  mariadb-install-db --auth-root-authentication-method=normal --skip-test-db --cross-bootstrap >/dev/null
  zones=mariadb-tzinfo-to-sql
  statements="DROP USER IF EXISTS root@'127.0.0.1', root@'::1'; $statements"
fi

"${name}d" --skip-networking --skip-log-bin &
server=$!
until "$name" --user=root --execute='DO 1' 2>/dev/null; do
  kill -0 "$server"
  sleep 0.1
done
[ -z "${2:-}" ] || "$zones" /usr/share/zoneinfo 2>/dev/null | "$name" --user=root mysql
"$name" --user=root --binary-mode --default-character-set=utf8mb4 <<<"$statements"
kill "$server"
wait "$server"
