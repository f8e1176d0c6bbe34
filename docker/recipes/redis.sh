#!/bin/sh
# Installs Redis or Valkey, from the conda package named as the argument, in /opt/redis.
set -eu
name=${1%%-server*}
/usr/bin/python3 "$(dirname "$0")/conda.py" install /opt/redis "$@"
ln -s /opt/redis/bin/"$name"-* /usr/local/bin/
useradd --uid 999 --system --no-create-home redis
install -d -o redis -g redis /data
"$name-server" --version | sed -E 's/.* v=([0-9.]+).*/\1/' >"/out/$name"
