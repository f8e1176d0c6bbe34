#!/bin/bash
# Written by `contract devcontainer` from contracts.toml.
set -euo pipefail
# shellcheck source=/dev/null
. /opt/contract/devcontainer/steps.sh
await_start

# Node packages
(cd /workspace && /usr/bin/python3 -I /opt/contract/recipes/node-packages.py install npm)
