#!/usr/bin/env bash
# check.sh LUA_SOURCE_DIRECTORY MAKE_PREFIX: builds and runs the engine of this directory by each CMake method.
# MAKE_PREFIX holds the result of `make install`. The library is compiled twice, without optimization.
set -Eeuo pipefail
lua_source_directory=$1 make_prefix=$2
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
trap 'cat "$work/log"; echo "CMake check: failed at line $LINENO" >&2' ERR
unset MAKEFLAGS

configure_engine() { cmake -S spec/cmake -B "$work/build" -G Ninja -DCMAKE_C_FLAGS=-O0 "$@" >"$work/log" 2>&1; }

# check_engine EXPECTED_TYPE METHOD CMAKE_ARGUMENT...
check_engine() {
  local expected_type=$1 method=$2 type=static
  shift 2
  echo "$method, $expected_type"
  rm -rf "$work/build"
  configure_engine -DMETHOD="$method" "$@"
  cmake --build "$work/build" -j "${JOBS:-$(nproc)}" >"$work/log" 2>&1
  "$work/build/engine" >"$work/log"
  [ "$(cat "$work/log")" = 6 ]
  readelf --dynamic "$work/build/engine" >"$work/log"
  if grep -q 'libtycho\.so\.0' "$work/log"; then type=shared; fi
  [ $type = "$expected_type" ]
}

check_engine static add_subdirectory -DTYCHO_SOURCE="$PWD" -DBUILD_SHARED_LIBS=ON \
  -DLUA_SOURCE_DIRECTORY="$lua_source_directory"
configure_engine -DTYCHO_SHARED=ON && false
grep -q "needs a shared Lua" "$work/log"

tar -cf "$work/tycho.tar" CMakeLists.txt sources.mk cmake src lua kernels
check_engine shared FetchContent -DTYCHO_SOURCE="$work/tycho.tar" -DTYCHO_SHARED=ON -DTYCHO_INSTALL=ON
cmake --install "$work/build" --prefix "$work/a prefix" >"$work/log"
check_engine shared find_package -DCMAKE_PREFIX_PATH="$work/a prefix"
check_engine static find_package -DCMAKE_PREFIX_PATH="$make_prefix"
echo "Every CMake method works."
