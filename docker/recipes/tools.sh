#!/bin/sh
# What every environment has: Git, psql, the Docker CLI, strace, uv, conda's installer and the user who runs the tests.
set -eu
here=$(dirname "$0")
sh "$here/apt.sh" ca-certificates curl docker-cli git locales netbase postgresql-client procps python3 python3-pip-whl \
  strace tzdata
localedef -i en_US -f UTF-8 en_US.UTF-8 &
# Debian's own psql is a Perl script that starts this one.
ln -s /usr/lib/postgresql/*/bin/psql /usr/local/bin/psql

pip=$(echo /usr/share/python-wheels/pip-*.whl)/pip
python3 "$pip" install --no-cache-dir --disable-pip-version-check --root-user-action=ignore --progress-bar=off \
  --no-deps --require-hashes --only-binary=:all: --target /opt/tools --requirement "$here/tools-requirements.txt"
wait $!
ln -s /opt/tools/bin/uv /opt/tools/bin/uvx /usr/local/bin/

useradd --uid 1001 --create-home --shell /bin/bash runner
install -d -o runner -g runner /workspace /scratch /cache /out /sources /builds /opt/python /opt/venv
