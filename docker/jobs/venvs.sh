#!/bin/sh
# Looks at the Pythons and virtual environments that a job's cached steps left.
#
# venvs.sh list    prints their folders, the project's last
# venvs.sh local   prints the .dist-info folder of each local package that uv built
set -eu

list_venvs() {
  find "$HOME" /workspace -maxdepth 6 \( -name node_modules -o -name site-packages \) -prune \
    -o -name pyvenv.cfg -printf '%h\n' || true
}

if [ "$1" = list ]; then
  ls -d /opt/hostedtoolcache/python/*
  list_venvs
  exit
fi
list_venvs | while IFS= read -r venv; do
  grep -q '^uv = ' "$venv/pyvenv.cfg" || continue
  grep -ls '"dir_info"' "$venv"/lib/python3*/site-packages/*/direct_url.json | sed 's|/direct_url.json$||'
done
