#include "lua/support/member.h"

#include <string.h>

#include "lua/support/function.h"

int ty_raise_unknown_member(lua_State *L, int table_count) {
  if (lua_type(L, 2) != LUA_TSTRING || *lua_tostring(L, 2) == '_') {
    lua_pushnil(L);
    return 1;
  }
  ty_push_lua_function(L, "member", "raise_unknown");
  lua_pushvalue(L, 2);
  lua_rotate(L, -2 - table_count, 2);
  lua_call(L, 1 + table_count, 1);
  return 1;
}

static int index_missing_key(lua_State *L) {
  luaL_checktype(L, 1, LUA_TTABLE);
  lua_settop(L, 2);
  lua_pushvalue(L, 1);
  return ty_raise_unknown_member(L, 1);
}

void ty_set_strict_index(lua_State *L, const char *owner) {
  size_t length = strlen(owner);
  lua_createtable(L, 0, 1);
  ty_push_state(L);
  lua_pushlstring(L, owner, length - (length && strchr(":.", owner[length - 1])));
  lua_pushcclosure(L, index_missing_key, 2);
  lua_setfield(L, -2, "__index");
  lua_setmetatable(L, -2);
}

/* core.make_public(prefix, functions, can_yield) returns a table that wraps each function in a public
 * closure. */
static int make_public(lua_State *L) {
  const char *prefix = luaL_checkstring(L, 1);
  luaL_checktype(L, 2, LUA_TTABLE);
  bool can_yield = lua_toboolean(L, 3);
  lua_settop(L, 2);
  lua_newtable(L);
  for (lua_pushnil(L); lua_next(L, 2); lua_pop(L, 1)) {
    luaL_checktype(L, 5, LUA_TFUNCTION);
    lua_pushvalue(L, 4);
    ty_push_state(L);
    lua_pushfstring(L, "%s%s", prefix, luaL_checkstring(L, 6));
    lua_pushvalue(L, 5);
    ty_wrap_lua_function(L, can_yield);
    lua_rawset(L, 3);
  }
  ty_set_strict_index(L, prefix);
  return 1;
}

const luaL_Reg ty_member_helpers[] = {{"make_public", make_public}, {nullptr, nullptr}};
