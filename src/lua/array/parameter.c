#include "lua/array/parameter.h"

static const char parameters_key;

/* Pushes the table that maps constant nodes to cl.param objects. Its values are weak. */
static void push_parameters(lua_State *L) {
  if (lua_rawgetp(L, LUA_REGISTRYINDEX, &parameters_key) == LUA_TTABLE) return;
  lua_pop(L, 1);
  lua_newtable(L);
  lua_pushliteral(L, "v");
  lua_setfield(L, -2, "__mode");
  lua_pushvalue(L, -1);
  lua_setmetatable(L, -2);
  lua_pushvalue(L, -1);
  lua_rawsetp(L, LUA_REGISTRYINDEX, &parameters_key);
}

void ty_push_constant_parameter(lua_State *L, const void *constant) {
  push_parameters(L);
  lua_rawgetp(L, -1, constant);
  lua_remove(L, -2);
}

void ty_set_constant_parameter(lua_State *L, int index, const void *constant) {
  push_parameters(L);
  lua_pushvalue(L, index);
  lua_rawsetp(L, -2, constant);
  lua_pop(L, 1);
}
