/* Reads a script's tables through __index and __len, and detects keys that are not list indices. While a
 * metamethod runs, every library call raises, so the objects that a binding has fetched stay valid. A
 * function that returns false has set the runtime's error to the cause, which the caller prefixes with a
 * name. */
#ifndef TY_LUA_SUPPORT_TABLE_H
#define TY_LUA_SUPPORT_TABLE_H

#include "lua/support/error.h"

static inline bool ty_has_metatable(lua_State *L, int table) {
  if (!lua_getmetatable(L, table)) return false;
  lua_pop(L, 1);
  return true;
}
bool ty_has_length_metamethod(lua_State *L, int table);

/* Pushes table[name]. If that is nil and the table has __len, pushes table[position] unless `position` is 0.
 */
[[nodiscard]] bool ty_push_inherited(lua_State *L, int table, const char *name, size_t position);
/* If metamethods supply the length or any element of the table at `index`, replaces the table with a plain
 * list. Without __len, indices up to `expected_length` are looked up; an `expected_length` of 0 means any
 * length. */
[[nodiscard]] bool ty_resolve_list(lua_State *L, int index, size_t expected_length);

#define TY_COMPONENT_NAMES "xyzw"
/* Returns whether the value at `index` is a userdata of the host's that may have an __index. */
bool ty_is_foreign_userdata(lua_State *L, int index);
/* Pushes a list of the fields x, y, z and w of the object at `index`, up to the first that it lacks. For a
 * userdata without `x`, the list has its elements from index 1: `expected_count` of them unless it has __len.
 */
[[nodiscard]] bool ty_push_components(lua_State *L, int index, size_t expected_count);

/* Fails for any key other than 1 to `length` and the `n` of table.pack. The caller must reject nil elements.
 */
[[nodiscard]] bool ty_check_list_keys(lua_State *L, int table, size_t length);

/* Calls ty_resolve_list and ty_check_list_keys, and returns the length. Errors name the list as `what`. */
size_t ty_check_list(lua_State *L, int index, const char *what);
/* Raises the runtime's error, prefixed with `what`. */
[[noreturn]] void ty_raise_prefixed_error(lua_State *L, const char *what);

extern const luaL_Reg ty_table_helpers[];

#endif
