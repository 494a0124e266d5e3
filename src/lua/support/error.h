#ifndef TY_LUA_SUPPORT_ERROR_H
#define TY_LUA_SUPPORT_ERROR_H

#include "lua/support/state.h"

/* Pushes the runtime's error as "file:line: operation: message [CODE]". The position and the operation are
 * those of the script's call, even if the failure occurred in a nested library call. */
void ty_push_error(lua_State *L);
[[noreturn]] void ty_raise_last_error(lua_State *L);
#define ty_raise_error(L, code, ...)                                                                         \
  (ty_set_error(ty_get_runtime(L), code, __VA_ARGS__), ty_raise_last_error(L))

static inline void ty_raise_unless(lua_State *L, bool ok) {
  if (!ok) ty_raise_last_error(L);
}

/* Describes a value for an error message, as in "2.5", "a table" or "a buffer of int". Runs no Lua code. */
typedef struct {
  char text[96];
} ty_description;
ty_description ty_describe_value(lua_State *L, int index);

/* Raises "`what` must be `expected`, got <the value at `index`>". */
[[noreturn]] void ty_raise_value_error(lua_State *L, int index, const char *what, const char *expected);

extern const luaL_Reg ty_error_helpers[];

/* Writes the file and the line of the script that called the library, or as much of the end of that text as
 * fits in `size` bytes. The text is empty if no script did. */
void ty_format_script_location(lua_State *L, char *text, size_t size);

#endif
