#!/bin/sh
# Trusts the certificates in the folder named as the argument, beside the public ones.
set -eu
bundle=$(mktemp)
find "$1" -type f \( -iname '*.pem' -o -iname '*.crt' \) -exec awk 1 {} + | tr -d '\r' >"$bundle"
# apt downloads as another user.
chmod 644 "$bundle"
SSL_CERT_FILE=$bundle sh "$(dirname "$0")/../recipes/apt.sh" ca-certificates
if [ -s "$bundle" ]; then
  mv "$bundle" /usr/local/share/ca-certificates/devcontainer.crt
  update-ca-certificates
fi
