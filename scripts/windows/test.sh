#!/bin/sh
# Runs the given specs on the Windows build in BUILD, with a Wine prefix of its own.
set -eu
build=$(realpath "$BUILD")
export WINEPREFIX="$build/wine" WINEDEBUG=-all WINEDLLOVERRIDES='mscoree,mshtml,winedbg.exe=' LC_ALL=C.UTF-8
export LUA_PATH='/usr/share/lua/5.4/?.lua;/usr/share/lua/5.4/?/init.lua;./?.lua'
export LUA_CPATH="$build/?.dll;$build/modules/?.dll"
mkdir -p "$WINEPREFIX"
trap 'wineserver --kill' EXIT
wineserver --persistent
wineboot --init >"$build/wineboot.log" 2>&1

# The specs start these as they start the Linux programs.
for name in tycho lua preprocess_cl convert_cl_structs; do
  case $name in *_*) cp "$build/tycho.exe" "$build/$name.exe" ;; esac
  printf '#!/bin/sh\nexec "%s" "$0.exe" "$@"\n' "$(command -v wine)" >"$build/$name"
  chmod +x "$build/$name"
done
LUA=scripts/windows/run_busted.sh scripts/dev/test.sh "$@"
