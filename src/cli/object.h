#ifndef TY_CLI_OBJECT_H
#define TY_CLI_OBJECT_H

#include <lauxlib.h>
#include <string.h>

/* Pushes a zeroed userdata of `size` bytes. Its metatable `type_name` has `methods`, and is its own __index.
 */
static inline void *cli_push_object(lua_State *L, const char *type_name, size_t size,
                                    const luaL_Reg *methods) {
  void *object = memset(lua_newuserdatauv(L, size, 0), 0, size);
  if (luaL_newmetatable(L, type_name)) {
    luaL_setfuncs(L, methods, 0);
    lua_pushvalue(L, -1);
    lua_setfield(L, -2, "__index");
  }
  lua_setmetatable(L, -2);
  return object;
}

#endif
