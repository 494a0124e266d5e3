#!/usr/bin/env bash
# check.sh ARCHIVE GIT_URL ROCKSPEC: installs Tycho by each supported method, removes the sources, and tests the
# installed files.
set -euo pipefail
archive=$1 url=$2 rockspec=$3
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
trap 'echo "install check: failed at line $LINENO" >&2' ERR
set -E
unset LUA_PATH LUA_PATH_5_4 LUA_CPATH LUA_CPATH_5_4 LUA_INIT LUA_INIT_5_4 BUILD PREFIX DESTDIR
export XDG_CACHE_HOME=$work/cache

mkdir "$work/elsewhere"
cp "$(dirname "$0")/../bench/harness/embedded.c" "$work/elsewhere/host.c"
cd "$work/elsewhere"
cat >square.cl <<'END'
typedef struct { int side; } Square;
kernel void square(global int *x) { x[get_global_id(0)] *= x[get_global_id(0)]; }
END
# x:sum() tests that the library's kernel files are embedded.
cat >script.lua <<'END'
local ctx = require "tycho".context()
local x = ctx:buffer("int", { 1, 2, 3 })
ctx:program_file "square.cl":kernel "square":run(#x, x)
print("the sum is " .. x:sum())
END

assert_prints() {
  local expected=$1 output
  shift
  output=$("$@")
  [[ $output == *"$expected"* ]] || { echo "$*: expected '$expected' in the output, got: $output" >&2 && false; }
}

assert_runs_script() { assert_prints "the sum is 14" "$@" script.lua; }

list_files() { (cd "$1" && find . ! -type d | sort); }

check_prefix() {
  local prefix=$1 flags
  local -x PKG_CONFIG_PATH=$prefix/lib/pkgconfig
  assert_runs_script "$prefix/bin/tycho"
  assert_prints "Tycho $(pkg-config --modversion tycho) " "$prefix/bin/tycho" --version
  assert_prints "kernel void square" "$prefix/bin/preprocess_cl" square.cl
  assert_prints "struct Square" "$prefix/bin/convert_cl_structs" square.cl
  assert_runs_script env LUA_CPATH_5_4="$prefix/lib/lua/5.4/?.so" lua5.4

  eval "flags=($(pkg-config --cflags --libs tycho lua5.4))"
  cc host.c "${flags[@]}" -o host
  assert_prints "[libtycho.so.0]" readelf -d host
  assert_runs_script env LD_LIBRARY_PATH="$prefix/lib" ./host
  eval "flags=($(pkg-config --cflags --libs --static tycho lua5.4))"
  cc host.c "${flags[@]/#-ltycho/-l:libtycho.a}" -o host
  assert_runs_script ./host

  [ -z "$(nm -D --defined-only "$prefix/lib/libtycho.so" | grep -vE ' (tycho_|luaopen_tycho)' || true)" ]
  [ -z "$(groff -man -ww -z "$prefix/share/man/man1/preprocess_cl.1" 2>&1)" ]
  assert_prints "@meta tycho" cat "$prefix/share/tycho/meta/tycho.lua"
}

echo "From the archive, into a prefix with a space"
tar -xzf "$archive" -C "$work"
make -s -C "$work"/tycho-* install PREFIX="$work/first prefix"
rm -r "$work"/tycho-*
check_prefix "$work/first prefix"

echo "From $url, staged with DESTDIR"
git clone -q -c advice.detachedHead=false "$url" "$work/clone"
make -s -C "$work/clone" install DESTDIR="$work/stage" PREFIX="$work/second"
[ ! -e "$work/second" ]
cp -a "$work/stage$work/second" "$work/second"
touch "$work/stage$work/second/lib/other.so"
make -s -C "$work/clone" uninstall DESTDIR="$work/stage" PREFIX="$work/second"
[ "$(list_files "$work/stage")" = ".$work/second/lib/other.so" ]
(cd "$work/clone" && luarocks --lua-version 5.4 make --tree "$work/rocks" >"$work/rock.log") || { cat "$work/rock.log" && false; }
rm -rf "$work/clone" "$work/stage"
check_prefix "$work/second"
[ "$(list_files "$work/second")" = "$(list_files "$work/first prefix")" ]

echo "As a rock"
assert_runs_script env LUA_CPATH_5_4="$work/rocks/lib/lua/5.4/?.so" lua5.4
luarocks --lua-version 5.4 remove --tree "$work/rocks" tycho >/dev/null
[ ! -e "$work/rocks/lib/lua/5.4/tycho.so" ]

echo "As a rock, from the archive's rockspec"
luarocks --lua-version 5.4 build --tree "$work/rocks" "$rockspec" CFLAGS=-O0 >"$work/rock.log" ||
  { cat "$work/rock.log" && false; }
assert_runs_script env LUA_CPATH_5_4="$work/rocks/lib/lua/5.4/?.so" lua5.4

echo "Every way of installing works."
