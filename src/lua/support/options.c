#include "lua/support/options.h"

#include <stdlib.h>
#include <string.h>

#include "lua/support/named_options.h"
#include "lua/support/table.h"

#define QUOTE_NAME(name) "'" #name "'",
static const char *const quoted_names[] = {TY_OPTION_NAMES(QUOTE_NAME)};
#define STRINGIFY_NAME(name) #name,
static const char *const names[] = {TY_OPTION_NAMES(STRINGIFY_NAME)};

/* The options that a function accepts: names[i] for each bit i of `allowed`. */
typedef struct {
  const char *const *names;
  uint64_t allowed;
} option_set;

#define FOR_EACH_OPTION(option, set)                                                                         \
  for (uint64_t remaining = (set).allowed & ~TY_POSITIONAL_OPTIONS, option;                                  \
       remaining && (option = (uint64_t)__builtin_ctzll(remaining), true); remaining &= remaining - 1)

/* The key and its value are on top of the stack. */
[[noreturn]] static void raise_unknown_option(lua_State *L, option_set set) {
  ty_runtime *runtime = ty_get_runtime(L);
  if (lua_type(L, -2) == LUA_TSTRING)
    ty_set_error(runtime, CL_INVALID_VALUE, "unknown option '%.60s'", lua_tostring(L, -2));
  else
    ty_set_error(runtime, CL_INVALID_VALUE, "unknown option %s", ty_describe_value(L, -2).text);
  const char *separator = "; the valid ones are ";
  FOR_EACH_OPTION(option, set) {
    ty_error_append(&runtime->error, "%s%s", separator, set.names[option]);
    separator = ", ";
  }
  ty_raise_last_error(L);
}

/* The key and its value are on top of the stack. */
static size_t find_option(lua_State *L, option_set set) {
  size_t length = 0;
  const char *key = lua_type(L, -2) == LUA_TSTRING ? lua_tolstring(L, -2, &length) : "";
  FOR_EACH_OPTION(option, set) {
    const char *name = set.names[option];
    if (*key == *name && strcmp(key, name) == 0 && strlen(key) == length) return option;
  }
  raise_unknown_option(L, set);
}

static void push_inherited_options(lua_State *L, int table, option_set set, int *indices) {
  FOR_EACH_OPTION(option, set) {
    if (indices[option]) continue;
    const ty_error *error = &ty_get_runtime(L)->error;
    if (!ty_push_inherited(L, table, set.names[option], 0))
      ty_raise_error(L, error->code, "'%s'%s", set.names[option], error->message);
    if (lua_isnil(L, -1))
      lua_pop(L, 1);
    else
      indices[option] = lua_gettop(L);
  }
}

/* Pushes the value of each option in `table`, and stores its stack index in `indices`, which is zeroed. */
static void push_options(lua_State *L, int table, option_set set, int *indices) {
  if (!lua_istable(L, table)) ty_raise_value_error(L, table, "the options", "a table");
  if (!lua_checkstack(L, TY_OPTION_COUNT + LUA_MINSTACK))
    ty_raise_error(L, CL_OUT_OF_HOST_MEMORY, "not enough memory");
  for (lua_pushnil(L); lua_next(L, table);) {
    if (set.allowed & TY_POSITIONAL_OPTIONS && lua_isinteger(L, -2) &&
        (lua_Unsigned)lua_tointeger(L, -2) - 1 < lua_rawlen(L, table)) {
      lua_pop(L, 1);
      continue;
    }
    indices[find_option(L, set)] = lua_gettop(L) - 1;
    lua_insert(L, -2);
  }
  if (ty_has_metatable(L, table)) push_inherited_options(L, table, set, indices);
}

void ty_read_options(lua_State *L, int index, uint64_t allowed, ty_options *options) {
  *options = (ty_options){};
  if (index && !lua_isnoneornil(L, index))
    push_options(L, index, (option_set){names, allowed}, options->indices);
}

void ty_read_named_options(lua_State *L, int index, const char *const *option_names, size_t count,
                           int *indices) {
  memset(indices, 0, count * sizeof *indices);
  if (!lua_isnoneornil(L, index))
    push_options(L, index, (option_set){option_names, (UINT64_C(1) << count) - 1}, indices);
}

/* `types` lists Lua type names, joined by " or ". No such name is a substring of another. */
static void check_lua_type(lua_State *L, int index, const char *types, const char *what) {
  if (!strstr(types, luaL_typename(L, index)))
    ty_raise_value_error(L, index, what, lua_pushfstring(L, "a %s", types));
}

size_t ty_check_size(lua_State *L, int index, const char *what) {
  int is_integer = 0;
  lua_Integer size = lua_type(L, index) == LUA_TNUMBER ? lua_tointegerx(L, index, &is_integer) : 0;
  if (!is_integer || size < 0) ty_raise_value_error(L, index, what, "a whole number from 0 to 2^63 - 1");
  return (size_t)size;
}

size_t ty_check_sizes(lua_State *L, int index, const char *what, size_t sizes[3]) {
  if (!lua_istable(L, index)) return sizes[0] = ty_check_size(L, index, what), 1;
  if (!ty_resolve_list(L, index, 0)) ty_raise_prefixed_error(L, what);
  size_t count = lua_rawlen(L, index);
  if (count < 1 || count > 3)
    ty_raise_error(L, CL_INVALID_WORK_DIMENSION, "%s must have 1 to 3 dimensions, got %zu", what, count);
  for (size_t d = 0; d < count; d++) {
    lua_rawgeti(L, index, (lua_Integer)d + 1);
    sizes[d] = ty_check_size(L, -1, what);
    lua_pop(L, 1);
  }
  return count;
}

const char *ty_check_string(lua_State *L, int index, const char *what) {
  if (lua_type(L, index) != LUA_TSTRING) ty_raise_value_error(L, index, what, "a string");
  size_t length;
  const char *text = lua_tolstring(L, index, &length);
  if (strlen(text) != length) ty_raise_error(L, CL_INVALID_VALUE, "%s contains a zero byte", what);
  return text;
}

int64_t ty_check_enum(lua_State *L, int index, const char *what, const ty_enum *choices) {
  const ty_enum *found =
      lua_type(L, index) == LUA_TSTRING ? ty_enum_find(choices, ty_check_string(L, index, what)) : nullptr;
  if (found) return found->value;
  ty_error expected = {};
  for (const ty_enum *choice = choices; choice->name; choice++)
    ty_error_append(&expected, "%s'%s'",
                    choice == choices ? ""
                    : choice[1].name  ? ", "
                                      : " or ",
                    choice->name);
  ty_raise_value_error(L, index, what, expected.message);
}

bool ty_get_boolean_option(lua_State *L, const ty_options *options, ty_option option, bool default_value) {
  int index = options->indices[option];
  if (index && !lua_isboolean(L, index)) ty_raise_value_error(L, index, quoted_names[option], "a boolean");
  return index ? lua_toboolean(L, index) : default_value;
}

size_t ty_get_size_option(lua_State *L, const ty_options *options, ty_option option, size_t default_value) {
  return options->indices[option] ? ty_check_size(L, options->indices[option], quoted_names[option])
                                  : default_value;
}

int64_t ty_get_enum_option(lua_State *L, const ty_options *options, ty_option option, const ty_enum *choices,
                           int64_t default_value) {
  return options->indices[option] ? ty_check_enum(L, options->indices[option], quoted_names[option], choices)
                                  : default_value;
}

size_t ty_get_sizes_option(lua_State *L, const ty_options *options, ty_option option, size_t sizes[3]) {
  int index = options->indices[option];
  if (index && lua_istable(L, index)) ty_check_list(L, index, quoted_names[option]);
  return index ? ty_check_sizes(L, index, quoted_names[option], sizes) : 0;
}

static int compare_names(const void *left, const void *right) {
  return strcmp(*(const char *const *)left, *(const char *const *)right);
}

/* core.read_options(options, types) */
static int read_options(lua_State *L) {
  enum { OPTIONS = 1, TYPES, COPY };
  luaL_checktype(L, TYPES, LUA_TTABLE);
  lua_settop(L, TYPES);
  lua_newtable(L);
  if (lua_isnil(L, OPTIONS)) return 1;
  const char *valid_names[TY_OPTION_COUNT];
  size_t count = 0;
  for (lua_pushnil(L); lua_next(L, TYPES); lua_pop(L, 1)) {
    luaL_argcheck(L, count < TY_OPTION_COUNT && lua_type(L, -2) == LUA_TSTRING, TYPES,
                  "invalid option names");
    valid_names[count++] = lua_tostring(L, -2);
  }
  qsort(valid_names, count, sizeof *valid_names, compare_names);
  int indices[TY_OPTION_COUNT] = {};
  push_options(L, OPTIONS, (option_set){valid_names, (UINT64_C(1) << count) - 1}, indices);
  for (size_t i = 0; i < count; i++) {
    if (!indices[i]) continue;
    lua_getfield(L, TYPES, valid_names[i]);
    const char *types = luaL_checkstring(L, -1);
    check_lua_type(L, indices[i], types, lua_pushfstring(L, "'%s'", valid_names[i]));
    lua_pushvalue(L, indices[i]);
    lua_setfield(L, COPY, valid_names[i]);
    lua_pop(L, 2);
  }
  lua_settop(L, COPY);
  return 1;
}

/* core.expect_type(value, types, what) */
static int expect_type(lua_State *L) {
  check_lua_type(L, 1, luaL_checkstring(L, 2), luaL_checkstring(L, 3));
  return 0;
}

/* core.expect_string(value, what) */
static int expect_string(lua_State *L) {
  ty_check_string(L, 1, luaL_checkstring(L, 2));
  lua_settop(L, 1);
  return 1;
}

/* core.expect_size(value, what) */
static int expect_size(lua_State *L) {
  lua_pushinteger(L, (lua_Integer)ty_check_size(L, 1, luaL_checkstring(L, 2)));
  return 1;
}

const luaL_Reg ty_option_helpers[] = {{"read_options", read_options},
                                      {"expect_type", expect_type},
                                      {"expect_string", expect_string},
                                      {"expect_size", expect_size},
                                      {nullptr, nullptr}};
