// Prints the sum of 1, 2 and 3, which needs the library's embedded Lua and kernel files.
#include <cstdio>
#include <lua.hpp>
#include <tycho.h>

int main() {
  lua_State *L = luaL_newstate();
  luaL_openlibs(L);
  tycho_open(L, nullptr);
  bool has_failed = luaL_dostring(L, "return require 'tycho'.default():buffer('int', { 1, 2, 3 }):sum()");
  std::puts(lua_tostring(L, -1));
  lua_close(L);
  return has_failed;
}
