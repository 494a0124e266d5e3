#include "lua/support/table.h"

#include <string.h>

#include "lua/support/tag.h"

#define SET_ERROR(L, ...) ty_fail(ty_get_runtime(L), CL_INVALID_VALUE, __VA_ARGS__)

/* Calls reader(table, name, number) in protected mode, and pushes its result. The collector is stopped
 * meanwhile, because `is_in_metamethod` would also reject a finalizer's calls to the library. */
static bool call_reader(lua_State *L, lua_CFunction reader, int table, const char *name, size_t number) {
  ty_state *state = ty_get_state(L);
  table = lua_absindex(L, table);
  if (!lua_checkstack(L, 4)) return SET_ERROR(L, " does not fit on Lua's stack");
  lua_pushcfunction(L, reader);
  lua_pushvalue(L, table);
  lua_pushlightuserdata(L, (void *)name);
  lua_pushinteger(L, (lua_Integer)number);
  bool was_in_metamethod = state->is_in_metamethod, was_collecting = lua_gc(L, LUA_GCISRUNNING) == 1;
  if (was_collecting) lua_gc(L, LUA_GCSTOP);
  state->is_in_metamethod = true;
  bool ok = lua_pcall(L, 3, 1, 0) == LUA_OK;
  state->is_in_metamethod = was_in_metamethod;
  if (was_collecting) lua_gc(L, LUA_GCRESTART);
  return ok ||
         SET_ERROR(L, " cannot be read: %s",
                   lua_type(L, -1) == LUA_TSTRING ? lua_tostring(L, -1) : ty_describe_value(L, -1).text);
}

/* Iterates over the metatable, because a lookup would allocate the key and so might run a finalizer. */
bool ty_has_length_metamethod(lua_State *L, int table) {
  int top = lua_gettop(L);
  bool found = false;
  if (!lua_getmetatable(L, table)) return false;
  for (lua_pushnil(L); !found && lua_next(L, top + 1); lua_pop(L, 1))
    found = lua_type(L, -2) == LUA_TSTRING && strcmp(lua_tostring(L, -2), "__len") == 0;
  lua_settop(L, top);
  return found;
}

static int read_field(lua_State *L) {
  lua_Integer position = lua_tointeger(L, 3);
  if (lua_getfield(L, 1, lua_touserdata(L, 2)) == LUA_TNIL && position && ty_has_length_metamethod(L, 1))
    lua_geti(L, 1, position);
  return 1;
}

bool ty_push_inherited(lua_State *L, int table, const char *name, size_t position) {
  return call_reader(L, read_field, table, name, position);
}

/* Returns a plain copy, or the table itself if its metamethods add nothing. */
static int read_list(lua_State *L) {
  bool has_length = ty_has_length_metamethod(L, 1), is_proxy = has_length;
  lua_Integer raw_length = (lua_Integer)lua_rawlen(L, 1), expected_length = lua_tointeger(L, 3);
  lua_Integer length = has_length                     ? luaL_len(L, 1)
                       : raw_length < expected_length ? expected_length
                                                      : raw_length;
  if (length < 0) return luaL_error(L, "its __len gives %I", length);
  if (!has_length && !length && lua_geti(L, 1, 1) != LUA_TNIL)
    return luaL_error(L, "its elements come from __index, so it needs a __len");
  for (lua_Integer i = 1; !is_proxy && i <= length; i++, lua_settop(L, 3))
    is_proxy = lua_rawgeti(L, 1, i) == LUA_TNIL && lua_geti(L, 1, i) != LUA_TNIL;
  if (!is_proxy) {
    lua_settop(L, 1);
    return 1;
  }
  lua_newtable(L);
  for (lua_Integer i = 1; i <= length; i++) {
    if (lua_geti(L, 1, i) == LUA_TNIL && has_length)
      return luaL_error(L, "its __len gives %I, but element %I is nil", length, i);
    lua_rawseti(L, -2, i);
  }
  return 1;
}

bool ty_resolve_list(lua_State *L, int index, size_t expected_length) {
  if (!ty_has_metatable(L, index)) return true;
  index = lua_absindex(L, index);
  if (!call_reader(L, read_list, index, nullptr, expected_length)) return false;
  lua_replace(L, index);
  return true;
}

bool ty_is_foreign_userdata(lua_State *L, int index) {
  return lua_type(L, index) == LUA_TUSERDATA && ty_has_metatable(L, index) &&
         !ty_to_tagged_userdata(L, index, &ty_handle_tag) && !ty_get_token_name(L, index);
}

static int index_value(lua_State *L) {
  lua_gettable(L, 1);
  return 1;
}

/* Appends object[key] to the list at index 4 if it is a number or a boolean. Pops the key. The object's
 * __index may raise for a key that it lacks. */
static bool append_component(lua_State *L) {
  lua_pushcfunction(L, index_value);
  lua_pushvalue(L, 1);
  lua_rotate(L, -3, -1);
  bool is_found = lua_pcall(L, 2, 1, 0) == LUA_OK && (lua_type(L, -1) == LUA_TNUMBER || lua_isboolean(L, -1));
  if (is_found) lua_rawseti(L, 4, (lua_Integer)lua_rawlen(L, 4) + 1);
  lua_settop(L, 4);
  return is_found;
}

static int read_components(lua_State *L) {
  lua_createtable(L, 4, 0);
  for (const char *name = TY_COMPONENT_NAMES; *name; name++) {
    lua_pushlstring(L, name, 1);
    if (!append_component(L)) break;
  }
  if (lua_rawlen(L, 4) || lua_istable(L, 1)) return 1;
  lua_Integer length = ty_has_length_metamethod(L, 1) ? luaL_len(L, 1) : lua_tointeger(L, 3);
  for (lua_Integer i = 1; i <= length && i <= lua_tointeger(L, 3) + 1; i++) {
    lua_pushinteger(L, i);
    if (!append_component(L)) break;
  }
  return 1;
}

bool ty_push_components(lua_State *L, int index, size_t expected_count) {
  return call_reader(L, read_components, index, nullptr, expected_count);
}

/* The key and its value are on top. */
static bool check_key(lua_State *L, size_t length) {
  if (lua_isinteger(L, -2)) {
    lua_Integer key = lua_tointeger(L, -2);
    if ((lua_Unsigned)key - 1 < length) return true;
    if (key < 1) return SET_ERROR(L, " has a value at index %lld, but a list starts at index 1", key);
    return SET_ERROR(L, " has a value at index %lld, but none at index %zu", key, length + 1);
  }
  if (lua_type(L, -2) != LUA_TSTRING)
    return SET_ERROR(L, " must be a list, got a table with %s as a key", ty_describe_value(L, -2).text);
  if (strcmp(lua_tostring(L, -2), "n") == 0 && lua_isinteger(L, -1) && (size_t)lua_tointeger(L, -1) == length)
    return true;
  return SET_ERROR(L, " must be a list, got a table with the key '%.60s'", lua_tostring(L, -2));
}

/* Whether lua_next gives the `count` indices after `index` in order, and then, with `is_last`, no other key.
 * An `index` of 0 stands for the start of the table. */
static bool are_keys_in_order(lua_State *L, int table, size_t index, size_t count, bool is_last) {
  int top = lua_gettop(L);
  bool is_in_order = !index || lua_rawgeti(L, table, (lua_Integer)index) != LUA_TNIL;
  index ? lua_pushinteger(L, (lua_Integer)index) : lua_pushnil(L);
  for (size_t i = 1; is_in_order && i <= count; i++, lua_pop(L, 1))
    is_in_order = lua_next(L, table) && lua_isinteger(L, -2) && (size_t)lua_tointeger(L, -2) == index + i;
  is_in_order = is_in_order && !(is_last && lua_next(L, table));
  lua_settop(L, top);
  return is_in_order;
}

/* Checks a long list for extra keys without visiting every key, which would double the conversion time.
 * lua_next gives a table's array part first, so extra keys appear after the last index. If the list continues
 * in the hash part, an extra key breaks the index order at the start, at the end, or at the power of two
 * where the array part ends. */
static bool is_long_plain_list(lua_State *L, int table, size_t length) {
  enum { TAIL_LENGTH = 32 };
  if (length < (size_t)4 * TAIL_LENGTH) return false;
  size_t power_of_two = (size_t)1 << (63 - __builtin_clzll(length - 1));
  bool has_index_0 = lua_rawgeti(L, table, 0) != LUA_TNIL;
  lua_pop(L, 1);
  return !has_index_0 && are_keys_in_order(L, table, 0, 1, false) &&
         are_keys_in_order(L, table, power_of_two, 1, false) &&
         are_keys_in_order(L, table, power_of_two / 2, 1, false) &&
         are_keys_in_order(L, table, length - TAIL_LENGTH, TAIL_LENGTH, true);
}

/* A table with `count` keys is a list unless an element is nil, which the caller rejects. */
static bool has_key_count(lua_State *L, int table, size_t count) {
  for (lua_pushnil(L); lua_next(L, table); lua_pop(L, 1)) count--;
  return count == 0;
}

bool ty_check_list_keys(lua_State *L, int table, size_t length) {
  if (is_long_plain_list(L, table, length) || has_key_count(L, table, length)) return true;
  for (lua_pushnil(L); lua_next(L, table); lua_pop(L, 1))
    if (!check_key(L, length)) return false;
  return true;
}

void ty_raise_prefixed_error(lua_State *L, const char *what) {
  ty_raise_error(L, ty_get_runtime(L)->error.code, "%s%s", what, ty_get_runtime(L)->error.message);
}

size_t ty_check_list(lua_State *L, int index, const char *what) {
  luaL_checkstack(L, 4, nullptr);
  if (!ty_resolve_list(L, index, 0) || !ty_check_list_keys(L, index, lua_rawlen(L, index)))
    ty_raise_prefixed_error(L, what);
  return lua_rawlen(L, index);
}

/* check_list(table, what) returns a plain list. */
static int check_list(lua_State *L) {
  luaL_checktype(L, 1, LUA_TTABLE);
  ty_check_list(L, 1, luaL_checkstring(L, 2));
  lua_settop(L, 1);
  return 1;
}

const luaL_Reg ty_table_helpers[] = {{"check_list", check_list}, {nullptr, nullptr}};
