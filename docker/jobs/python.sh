#!/bin/sh
# python.sh VERSION: installs that Python in the tool cache, unless it is there. "3.13t" is a free-threaded build.
set -eu
version=$1
prefix=/opt/hostedtoolcache/python/$version
[ ! -e "$prefix/.complete" ] || exit 0
# tox may ask for one version several times at once.
exec 9>"/tmp/python-$version.lock"
flock 9
[ ! -e "$prefix/.complete" ] || exit 0

case $version in
pypy*) spec= ;;
*t) spec="python ${version%t}.* *_cp3*t" ;;
*) spec="python=$version" ;;
esac
if [ -z "$spec" ] || ! PREFIX=$prefix sh "$(dirname "$0")/../recipes/python.sh" "$spec"; then
  echo "Python \"$version\" cannot be supplied here" | tee /out/not-covered
  exit 1
fi
# A Python that comes while a job runs was not there when the others got our pytest plugin.
[ ! -d /opt/uv-downloads ] ||
  sh "$(dirname "$0")/../pytest/install.sh" "$(find "$prefix"/lib -maxdepth 2 -name argparse.py)"
rm "/tmp/python-$version.lock"
: >"$prefix/.complete"
