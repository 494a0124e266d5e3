/* A host for Microsoft's ABI that links the import libraries and no C library. Its exit status is the
 * script's result. Lua's headers need a C library, so its functions are declared here. */
#include "tycho.h"

lua_State *luaL_newstate(void);
void luaL_openlibs(lua_State *L);
int luaL_loadstring(lua_State *L, const char *source);
void lua_callk(lua_State *L, int argument_count, int result_count, ptrdiff_t context, void *continuation);
int run_host(void);

int run_host(void) {
  static int values[] = {1, 2, 39};
  static const tycho_options options = {.size = sizeof options, .no_files = true};
  lua_State *L = luaL_newstate();
  luaL_openlibs(L);
  tycho_open(L, &options);
  luaL_loadstring(L, "os.exit(require 'tycho'.default():buffer('int', ...):sum(), true)");
  if (tycho_lend(L, values, "int", 3)) lua_callk(L, 1, 0, 0, NULL);
  return 1;
}
