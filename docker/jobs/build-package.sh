#!/bin/sh
# build-package.sh SOURCE DIST [--sdist|--wheel]: builds a Python package into DIST, checks it, and sets the outputs
# of hynek/build-and-inspect-python-package.
set -eu
source=$1 dist=$2
shift 2
PATH=$PATH:/opt/tools/bin
cd "$source"
SOURCE_DATE_EPOCH=$(git log -1 --pretty=%ct) uv build --no-create-gitignore --out-dir "$dist" "$@"
cd "$dist"
[ "${1:-}" = --sdist ] || (cd "$OLDPWD" && uvx --no-config check-wheel-contents "$dist"/*.whl)
uvx --no-config twine check --strict ./*

if [ "${1:-}" = --sdist ]; then
  metadata=$(tar --extract --to-stdout --wildcards --no-wildcards-match-slash --file ./*.tar.gz '*/PKG-INFO')
else
  metadata=$(unzip -p ./*.whl '*.dist-info/METADATA')
fi
field() { printf '%s\n' "$metadata" | sed -n "/^\$/q; s/^$1\$/\\1/p"; }
versions=$(field 'Classifier: Programming Language :: Python :: \([0-9]*\.[0-9]*\)' | jq -cnR '[inputs]')
cat >>"$GITHUB_OUTPUT" <<OUTPUTS
package_name=$(field 'Name: \(.*\)')
package_version=$(field 'Version: \(.*\)')
supported_python_classifiers_json_array=$versions
supported_python_classifiers_json_job_matrix_value={"python-version": $versions}
OUTPUTS
