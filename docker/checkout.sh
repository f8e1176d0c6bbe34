#!/bin/sh
# Usage: checkout.sh FOLDER [--backdate] < TRANSFER
#
# Makes FOLDER hold a snapshot. It writes only what differs from the snapshot that FOLDER held before.
# A transfer (src/git/transfer.ts) is a line "snapshot TREE HEAD BASE", with "-" for none, then a line for each
# submodule in the format of `git ls-tree`, an empty line, and a pack.
set -eu

fail() {
  echo "checkout.sh: $1" >&2
  exit 1
}

create_repository() {
  format=sha1
  [ "${#tree}" -eq 40 ] || format=sha256
  git init --quiet --template= --initial-branch=main --object-format="$format"
  # Inodes and change times differ in each container of an image.
  printf '[core]\n\tcheckStat = minimal\n\ttrustctime = false\n\tfsync = none\n[gc]\n\tauto = 0\n' >>.git/config
  mkdir -p "$state" .git/info .git/hooks
  git hash-object -w -t tree /dev/null >"$state/tree"
}

list_conversions() {
  git ls-files -z >"$state/paths"
  git check-attr --cached -z --stdin text eol crlf ident working-tree-encoding <"$state/paths" >"$state/attributes"
  # Each answer is three fields. They become one record: the attribute, its value, the path.
  sed -z 'N; N; s/^\([^\x00]*\)\x00\([^\x00]*\)\x00\(.*\)$/\2=\3\t\1/' "$state/attributes" | sort -z
}

# An edit to .gitattributes changes the line endings of files that did not change themselves.
rewrite_converted_files() {
  list_conversions >"$state/after"
  comm -z -13 "$state/before" "$state/after" | cut -z -f 2- | sort -z -u >"$state/converted"
  git ls-files -z --stage | sed -z -n 's/^100[^\t]*\t//p' | sort -z | comm -z -12 - "$state/converted" >"$state/paths"
  xargs -0 -r rm -rf -- <"$state/paths"
  git checkout-index --force --index -z --stdin <"$state/paths"
  cat "$state/paths" >>"$state/written"
}

# Python trusts bytecode by the size and time of its source, which need not end in .py. Reads names.
remove_bytecode() {
  # shellcheck disable=SC2016 # The inner shell expands these.
  sed -z 's|^|./|' | xargs -0 -r sh -c '
    for file; do
      cache=${file%/*}/__pycache__ name=${file##*/}
      [ -d "$cache" ] || continue
      for bytecode in "$cache/${name%.*}".*.pyc "$cache/$name"cpython-*.pyc; do
        [ ! -f "$bytecode" ] || printf "%s\0" "$bytecode"
      done
    done' sh >"$state/bytecode"
  xargs -0 -r rm -f -- <"$state/bytecode"
}

# A deleted package that kept its __pycache__ would still import, as a namespace package.
remove_abandoned_folders() {
  git diff-tree -r -t -z --no-renames --diff-filter=AD "$old" "$tree" >"$state/moved"
  # shellcheck disable=SC2016 # The inner shell expands these.
  sed -z -n 'N; s|^:040000[^\x00]*\x00|./|p' "$state/moved" | sort -z -r | xargs -0 -r sh -ec '
    for folder; do
      [ -d "$folder" ] && [ "$(realpath "$folder")" = "$(realpath -s "$folder")" ] || continue
      rm -rf -- "$folder/__pycache__"
      rmdir --ignore-fail-on-non-empty -- "$folder"
    done' sh
  # A submodule that is no longer initialised stays, empty.
  sed -z -n 'N; s|^:000000 160000[^\x00]*\x00|./|p' "$state/moved" | xargs -0 -r mkdir -p
}

[ $# -eq 1 ] || { [ $# -eq 2 ] && [ "$2" = --backdate ]; } || fail 'usage: checkout.sh FOLDER [--backdate]'
read -r kind tree head base || fail 'the transfer is empty'
[ "$kind" = snapshot ] || fail 'the input is not a transfer'
submodules=
while IFS= read -r line && [ -n "$line" ]; do
  submodules="$submodules$line
"
done

[ -d "$1" ] || mkdir -p -- "$1"
cd -P -- "$1"
state=.git/contract
unset GIT_OBJECT_DIRECTORY GIT_COMMON_DIR GIT_CONFIG_COUNT GIT_CONFIG_PARAMETERS
# The index is our own, so that Git commands typed in a shell cannot mislead the next call.
export GIT_DIR="$PWD/.git" GIT_WORK_TREE="$PWD" GIT_INDEX_FILE="$PWD/$state/index"
export GIT_CONFIG_GLOBAL=/dev/null GIT_CONFIG_NOSYSTEM=1 GIT_ATTR_NOSYSTEM=1 LC_ALL=C

if [ "$base" != - ]; then
  grep -qsxF "$base" "$state/applied" || fail "$1 does not hold the snapshot $base"
fi
[ ! -e "$state/busy" ] || fail "an earlier checkout into $1 was cut short"
[ -f "$state/tree" ] || (unset GIT_WORK_TREE && create_repository)
read -r old <"$state/tree"
git index-pack --stdin >/dev/null

: >"$state/busy"
git diff-tree -r -z --name-only --no-renames "$old" "$tree" >"$state/changed"
[ $# -eq 1 ] || git diff-tree -r -z --name-only --no-renames --diff-filter=d "$old" "$tree" >"$state/written"
if [ ! -f "$GIT_INDEX_FILE" ]; then
  git read-tree --reset -u "$tree"
elif [ "$old" != "$tree" ]; then
  remove_bytecode <"$state/changed"
  if grep -qzE '(^|/)\.gitattributes$' "$state/changed"; then
    list_conversions >"$state/before"
    git read-tree --reset -u "$old" "$tree"
    rewrite_converted_files
  else
    git read-tree --reset -u "$old" "$tree"
  fi
  remove_abandoned_folders
fi

if [ $# -eq 2 ]; then
  sed -z 's|^|./|' "$state/written" | xargs -0 -r touch --no-dereference --date=2001-01-01T00:00:00Z
  git update-index -q --refresh
  # A link has bytecode of its own, and its target may have changed while keeping its size and, now, its time.
  git ls-files -z --stage >"$state/paths"
  sed -z -n 's/^120000[^\t]*\t//p' "$state/paths" | remove_bytecode
fi

cp --preserve=timestamps --remove-destination "$GIT_INDEX_FILE" .git/index
# With submodules as links again, `git status` and `git ls-files` answer as they do in CI.
[ -z "$submodules" ] || printf %s "$submodules" | GIT_INDEX_FILE=.git/index git update-index --index-info

if [ "$head" = - ]; then
  echo 'ref: refs/heads/main' >.git/HEAD
else
  echo "$head" >.git/HEAD
  echo "$head" >>.git/shallow
fi
echo "$tree" >"$state/tree"
echo "$tree.$head" >>"$state/applied"
cd "$state"
rm -f changed written moved paths attributes before after converted bytecode busy
