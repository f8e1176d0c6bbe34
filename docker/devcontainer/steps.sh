# shellcheck shell=bash
# What setup.sh is written with.

await_start() {
  for _ in $(seq 600); do
    [ ! -e /run/owned ] || return 0
    sleep 0.1
  done
  echo "The container's start.sh did not finish. Its log tells why." >&2
  return 1
}

# uv_sync FLAG...: uv downloads from the URLs in uv.lock, so a mirror is first asked for the same versions and hashes.
uv_sync() {
  if [ -n "${UV_DEFAULT_INDEX:-}" ]; then
    uv export --frozen --quiet --no-emit-local "$@" | uv pip install --no-deps --requirements - ||
      echo "The mirror lacks something, so uv.lock's own URLs are tried."
  fi
  uv sync --frozen --inexact "$@"
}

# fetch_source URL COMMIT FOLDER
fetch_source() {
  git init --quiet "$3" &&
    GIT_TERMINAL_PROMPT=0 git -C "$3" fetch --quiet --depth=1 -- "$1" "$2" &&
    git -C "$3" checkout --quiet --detach "$2"
}

# go_on_without WHAT: a source that needs a login, or is out of reach, must not keep the container from opening.
go_on_without() {
  echo "The tests that need $1 will not work. To try again: bash .devcontainer/setup.sh" >&2
}

# await_service NAME SECONDS PORT
await_service() {
  local deadline=$((SECONDS + $2))
  until (: <"/dev/tcp/localhost/$3") 2>/dev/null; do
    [ "$SECONDS" -le "$deadline" ] || { echo "The service \"$1\" did not open port $3." >&2; return 1; }
    sleep 0.2
  done
}
