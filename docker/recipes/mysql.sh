#!/bin/sh
# Installs the conda packages named as arguments in /opt/mysql.
set -eu
/usr/bin/python3 "$(dirname "$0")/conda.py" install /opt/mysql "$@"
ln -s /opt/mysql/bin/mysql* /usr/local/bin/
mysqld --version | sed -E 's/.* Ver ([0-9.]+).*/\1/' >/out/mysql
