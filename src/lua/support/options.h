/* Checks of arguments and option tables. These functions never release an object. */
#ifndef TY_LUA_SUPPORT_OPTIONS_H
#define TY_LUA_SUPPORT_OPTIONS_H

#include "base/enum.h"
#include "lua/support/error.h"

/* clang-format off */
#define TY_OPTION_NAMES(X) \
  X(group) X(offset) X(count) X(pad) X(origin) X(region) X(pitch) X(into) X(to_offset) X(to_origin) X(to_pitch) \
  X(width) X(height) X(depth) X(layers) X(format) X(data) X(access) X(zero) X(share) X(wait) X(filter) X(address) \
  X(normalized) X(device) X(profile) X(out_of_order) X(timeout) X(field) X(shape) X(flat) \
  X(max) X(queue) X(after) X(event)
/* clang-format on */

#define TY_OPTION_CONSTANT(name) TY_OPTION_##name,
typedef enum { TY_OPTION_NAMES(TY_OPTION_CONSTANT) TY_OPTION_COUNT } ty_option;

/* A set of options is a bitwise OR of the following masks. TY_POSITIONAL_OPTIONS permits list elements beside
 * the named options. */
#define TY_OPTION_BIT(name) (UINT64_C(1) << TY_OPTION_##name)
#define TY_POSITIONAL_OPTIONS (UINT64_C(1) << 63)

/* The stack index of each option's value; 0 where it is absent. */
typedef struct {
  int indices[TY_OPTION_COUNT];
} ty_options;

/* Pushes the values of the option table at `index`, and raises for a key that is not in `allowed`. An `index`
 * of 0, or nil, means no options. */
void ty_read_options(lua_State *L, int index, uint64_t allowed, ty_options *options);

bool ty_get_boolean_option(lua_State *L, const ty_options *options, ty_option option, bool default_value);
size_t ty_get_size_option(lua_State *L, const ty_options *options, ty_option option, size_t default_value);
int64_t ty_get_enum_option(lua_State *L, const ty_options *options, ty_option option, const ty_enum *names,
                           int64_t default_value);
/* Reads a size or a list of 1 to 3 sizes. Returns their count, or 0 if the option is absent, and leaves the
 * remaining `sizes` unchanged. */
size_t ty_get_sizes_option(lua_State *L, const ty_options *options, ty_option option, size_t sizes[3]);

/* Returns the non-negative integer at `index`, or raises an error that names it as `what`. */
size_t ty_check_size(lua_State *L, int index, const char *what);
size_t ty_check_sizes(lua_State *L, int index, const char *what, size_t sizes[3]);
/* Returns the string at `index`, or raises if the value is not a string or contains a zero byte. */
const char *ty_check_string(lua_State *L, int index, const char *what);
int64_t ty_check_enum(lua_State *L, int index, const char *what, const ty_enum *names);

/* The argument and option checks, exported to the library's Lua modules. */
extern const luaL_Reg ty_option_helpers[];

#endif
