#!/usr/bin/env bash
# Runs the Windows lua.exe with the given arguments. Wine cannot wait for a Linux process, so this script runs
# the shell commands that spec/support/wine.lua sends it, and replies with their exit statuses.
set -u
TYCHO_RELAY=$(mktemp -d)
export TYCHO_RELAY LUA=$BUILD/lua
mkfifo "$TYCHO_RELAY"/{request,reply}
exec 3<>"$TYCHO_RELAY/request" 4<>"$TYCHO_RELAY/reply"
while read -r -u 3; do
  sh "$TYCHO_RELAY/command" 3>&- 4>&-
  printf '%3d' $? >&4
done 2>/dev/null &
trap 'kill $!; rm -r "$TYCHO_RELAY"' EXIT
"$LUA" "$@" 3>&- 4>&- | tr -d '\r'
exit "${PIPESTATUS[0]}"
