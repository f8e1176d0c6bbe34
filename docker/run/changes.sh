#!/bin/sh
# Tells what a shell changed in /workspace, apart from the edits that came in from the host meanwhile.
#
#   changes.sh start          from now on
#   changes.sh save <PATHS    prints, as a patch, the shell's changes to paths that an edit is about to replace
#   changes.sh accept <PATHS  the edit has replaced them
#   changes.sh end            prints the shell's changes as a patch
set -eu
cd /workspace
# A repository of its own, so that no Git command typed in the shell can hide a change.
export GIT_DIR=/out/changes GIT_CONFIG_GLOBAL=/dev/null GIT_CONFIG_NOSYSTEM=1 GIT_LITERAL_PATHSPECS=1

create_repository() {
  git init --quiet --bare --template= --object-format="$(git --git-dir=.git rev-parse --show-object-format)"
  echo /workspace/.git/objects >"$GIT_DIR/objects/info/alternates"
  printf '[core]\n\tbare = false\n\tcheckStat = minimal\n\ttrustctime = false\n\tsafecrlf = false\n' >>"$GIT_DIR/config"
  mkdir "$GIT_DIR/info"
  echo __pycache__/ >"$GIT_DIR/info/exclude"
  # Its times spare reading every file.
  cp --preserve=timestamps .git/contract/index "$GIT_DIR/index"
}

record() {
  git update-index --add --remove --replace -z --stdin
}

# Prints what the command adds to the index, and leaves the index as it was.
print_patch() {
  before=$(git write-tree)
  cp --preserve=timestamps "$GIT_DIR/index" "$GIT_DIR/draft"
  export GIT_INDEX_FILE="$GIT_DIR/draft"
  "$@"
  git diff-index --cached --patch --binary --full-index --no-renames --ignore-submodules "$before"
}

add_all() {
  # Status 1: it left out a file that it cannot read, or a new repository.
  git add --all --ignore-errors || [ $? -eq 1 ]
}

[ "$1" != start ] || create_repository
export GIT_WORK_TREE=/workspace
case $1 in
start) add_all ;;
save) print_patch record ;;
accept) record ;;
end) print_patch add_all ;;
esac
