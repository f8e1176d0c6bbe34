#!/bin/sh
# Hooks our plugin into Debian's Python and each Python under /opt, and so into every virtual environment made from them.
set -eu
here=$(dirname "$0")

if [ "$#" -eq 0 ]; then
  rm -rf "$here/__pycache__"
  install -d -o runner "$here/__pycache__"
  find /usr/lib/python3* /opt \( -name site-packages -o -name node_modules -o -path '*/lib/python3*/*' -type d \) -prune \
    -o -regex '.*/lib/python3\.\([89]\|[1-9][0-9]\)t?/argparse\.py' -type f -print |
    while read -r module; do
      # A checkout's install may have changed a Python that it owns, so that one never runs as root.
      runuser -u "$(stat -c %U "$module")" -- sh "$0" "$module"
    done
  exit
fi

library=$(dirname "$1")
python=${library%/lib/*}/bin/$(basename "$library")
grep -q _ContractboxFinder "$1" || cat "$here/hook.py" >>"$1"
[ ! -x "$python" ] || "$python" -I -S -m compileall -qq "$1" "$here"/contractbox_*.py || true
