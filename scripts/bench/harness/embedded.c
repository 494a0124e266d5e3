/* A minimal embedding program: runs one script in its own Lua state, with Tycho linked in. */
#include <lauxlib.h>
#include <lualib.h>
#include <stdio.h>

#include "tycho.h"

int main(int argc, char **argv) {
  lua_State *L = argc == 2 ? luaL_newstate() : NULL;
  if (!L) return 2;
  luaL_openlibs(L);
  tycho_open(L, NULL);
  int failed = luaL_dofile(L, argv[1]);
  if (failed) (void)fprintf(stderr, "%s\n", lua_tostring(L, -1));
  lua_close(L);
  return failed;
}
