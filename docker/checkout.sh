#!/bin/sh
# Usage: checkout.sh FOLDER [--backdate] < TRANSFER
#
# Makes FOLDER hold a snapshot. It writes only what differs from the snapshot that FOLDER held before.
# --backdate is for images: it dates the files in the past.
#
# A transfer (src/snapshots/transfer) starts with the line "snapshot TREE.HEAD.REFS BASE add|replace ORIGIN", with "-"
# for none. Four parts follow, each after a line with its length: the submodules in the format of `git ls-tree`,
# packed-refs, the shallow commits, and a pack of commits to add or to replace ours. The rest is a pack of files.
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
  date --date=2001-01-01T00:00:00Z +%s >"$state/time"
  git hash-object -w -t tree /dev/null >"$state/id"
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

# Reads a length, and copies that many bytes of the transfer.
receive() {
  read -r length
  [ "$length" -eq 0 ] || head -c "$length"
}

# Commits have packs of their own, so that a checkout at depth 1 cannot name those of an earlier checkout.
receive_objects() {
  receive >"$state/commits.pack"
  name=$(git index-pack "$state/commits.pack")
  git index-pack --stdin >/dev/null
  [ "$commits" = add ] || rm -f .git/objects/pack/pack-commits-*
  for file in "$state"/commits.*; do mv -f "$file" ".git/objects/pack/pack-commits-$name.${file##*.}"; done
}

# Caches trust a file's size and time, often in whole seconds, so two contents of one path must never share a time.
# Each checkout into a folder takes a later second than the one before. In an image the step to it comes from the
# tree's id: builders that share a download cache then differ, though they run at the same moment. A running
# container takes the present, so that an edit is newer than whatever was built there.
choose_time() {
  read -r last <"$state/time"
  time=$(date +%s.%N)
  step=$((1 + 0x$(printf %.6s "$tree")))
  if [ -n "$backdate" ] && [ $((last + step)) -lt "${time%.*}" ]; then
    time=$((last + step)).$(printf %09d "0x$(printf %.7s "${tree#??????}")")
  elif [ "${time%.*}" -le "$last" ]; then
    time=$((last + 1)).${time#*.}
  fi
  echo "${time%.*}" >"$state/time"
}

date_written_files() {
  # Through a new link, a path shows another file, which may have the size and time of the one it showed before.
  if [ -z "$only_edits" ] && grep -qz '^:[0-7]* 120000 ' "$state/changes"; then
    git ls-files -z >"$state/written"
  fi
  [ -s "$state/written" ] || return 0
  choose_time
  sed -z 's|^|./|' "$state/written" | xargs -0 -r touch --no-create --no-dereference --date="@$time"
  # Matching many names takes longer than looking at every file.
  if [ "$(wc -c <"$state/written")" -gt 5000 ]; then
    git update-index -q --refresh
  else
    git --literal-pathspecs add --refresh --pathspec-from-file="$state/written" --pathspec-file-nul
  fi
}

# Only a change is written, so that what an install or a shell has fetched stays.
write_refs() {
  if [ "$head" = - ]; then echo 'ref: refs/heads/main'; else echo "$head"; fi >.git/HEAD
  [ "$head.$refs" != "$old_head.$old_refs" ] || return 0
  rm -f .git/shallow .git/packed-refs
  [ ! -s "$state/shallow" ] || mv "$state/shallow" .git/shallow
  [ ! -s "$state/refs" ] || mv "$state/refs" .git/packed-refs
  [ "$refs" != "$old_refs" ] || return 0
  git config --remove-section remote.origin 2>/dev/null || true
  [ "$origin" = - ] ||
    printf '[remote "origin"]\n\turl = %s\n\tfetch = +refs/heads/*:refs/remotes/origin/*\n' "$origin" >>.git/config
}

backdate=${2-}
[ $# -eq 1 ] || { [ $# -eq 2 ] && [ "$2" = --backdate ]; } || fail 'usage: checkout.sh FOLDER [--backdate]'
read -r kind id base commits origin || fail 'the transfer is empty'
[ "$kind" = snapshot ] || fail 'the input is not a transfer'
IFS=. read -r tree head refs <<END
$id
END

[ -d "$1" ] || mkdir -p -- "$1"
cd -P -- "$1"
state=.git/contract
unset GIT_OBJECT_DIRECTORY GIT_COMMON_DIR GIT_CONFIG_COUNT
# The index is our own, so that Git commands typed in a shell cannot mislead the next call.
export GIT_DIR="$PWD/.git" GIT_WORK_TREE="$PWD" GIT_INDEX_FILE="$PWD/$state/index"
export GIT_CONFIG_GLOBAL=/dev/null GIT_CONFIG_NOSYSTEM=1 GIT_ATTR_NOSYSTEM=1 LC_ALL=C
# A large file is streamed, and not held in memory. An install may have added hooks.
export GIT_CONFIG_PARAMETERS="'core.bigFileThreshold=8m' 'core.packedGitWindowSize=16m' 'core.packedGitLimit=64m' \
'core.hooksPath=/dev/null'"

if [ "$base" != - ]; then
  grep -qsxF "$base" "$state/applied" || fail "$1 does not hold the snapshot $base"
fi
[ ! -e "$state/busy" ] || fail "an earlier checkout into $1 was cut short"
[ -f "$state/id" ] || (unset GIT_WORK_TREE && create_repository)
IFS=. read -r old old_head old_refs <"$state/id"
for section in submodules refs shallow; do receive >"$state/$section"; done
receive_objects

: >"$state/busy"
write_refs
git diff-tree -r -z --name-only --no-renames --diff-filter=d "$old" "$tree" >"$state/written"
git diff-tree -r -z --no-renames "$old" "$tree" >"$state/changes"
# Most runs follow edits to plain files, and each process here is time that the user waits.
only_edits=
grep -qzE '^:(.* )?(000000|120000|160000) |(^|/)\.gitattributes$' "$state/changes" || only_edits=yes
if [ ! -f "$GIT_INDEX_FILE" ]; then
  git read-tree --reset -u "$tree"
elif [ "$old" != "$tree" ]; then
  if [ -z "$only_edits" ] && grep -qzE '(^|/)\.gitattributes$' "$state/changes"; then
    list_conversions >"$state/before"
    git read-tree --reset -u "$old" "$tree"
    rewrite_converted_files
  else
    git read-tree --reset -u "$old" "$tree"
  fi
  [ -n "$only_edits" ] || remove_abandoned_folders
fi
date_written_files

cp --preserve=timestamps --remove-destination "$GIT_INDEX_FILE" .git/index
# With submodules as links again, `git status` and `git ls-files` answer as they do in CI.
[ ! -s "$state/submodules" ] || GIT_INDEX_FILE=.git/index git update-index --index-info <"$state/submodules"

echo "$id" >"$state/id"
echo "$id" >>"$state/applied"
cd "$state"
rm -f submodules refs shallow written changes moved paths attributes before after converted busy
