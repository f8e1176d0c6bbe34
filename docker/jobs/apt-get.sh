#!/bin/sh
# Stands in for apt and apt-get. As on GitHub's runner, the package lists are there and every answer is yes.
# recipes/apt.sh knows the user's mirror. It ends with "apt-get ... -- ARGUMENTS", which comes back to this script.
set -eu
case "${JOB_APT:-} $*" in
" "*) ;;
*" -- "*)
  while [ "$1" != -- ]; do shift; done
  shift
  exec /usr/bin/apt-get --yes -q "$@"
  ;;
*) exec /usr/bin/apt-get "$@" ;;
esac
[ -z "${APT_CONFIG:-}" ] || exec /usr/bin/apt-get "$@"

if [ "$(id -u)" -ne 0 ]; then
  # The steps of a job with a `container` expect to be root.
  [ -z "${CONTRACT_IN_CONTAINER:-}" ] || exec sudo apt-get "$@"
  exec /usr/bin/apt-get "$@"
fi
for word; do
  case $word in
  -*) ;;
  update) exit 0 ;;
  *) break ;;
  esac
done
JOB_APT=1 exec sh "$(dirname "$0")/../recipes/apt.sh" "$@"
