#include "lua/support/type.h"

#include <string.h>

#include "lua/support/complex.h"
#include "lua/support/member.h"
#include "lua/support/options.h"

static const char token_metatable_key;

/* Anchored in the registry until the state closes, because core objects point to the type and to the names in
 * its user value. */
typedef struct {
  ty_token token;
  ty_type type;
  size_t live_memory_count;
  ty_field fields[];
} declared_type;

const ty_type *ty_check_element_type(lua_State *L, int index) {
  const ty_type *type = ty_check_type(L, index);
  if (type->size == 0) ty_raise_error(L, CL_INVALID_VALUE, "the type %s has no size", type->name);
  return type;
}

const ty_type *ty_check_type(lua_State *L, int index) {
  const ty_token *token = ty_to_tagged_userdata(L, index, ty_type_tag);
  if (token) return token->type;
  if (lua_type(L, index) != LUA_TSTRING)
    ty_raise_value_error(L, index, "the type", "a name such as 'float4', or a program's type");
  const ty_type *type = ty_find_builtin_type(ty_check_string(L, index, "the type"));
  if (!type)
    ty_raise_error(L, CL_INVALID_VALUE,
                   "unknown type '%.60s'; the built-in ones are bool, char, uchar, short, ushort, int, uint, "
                   "long, ulong, half, float, double, their vectors, complex64 and complex128, and "
                   "program:type(name) gives the others",
                   lua_tostring(L, index));
  return type;
}

static ty_token *push_token(lua_State *L, ty_token token, size_t size) {
  ty_token *userdata = lua_newuserdatauv(L, size, token.tag == ty_type_tag ? 2 : 0);
  *userdata = token;
  lua_rawgetp(L, LUA_REGISTRYINDEX, &token_metatable_key);
  lua_setmetatable(L, -2);
  return userdata;
}

static int new_bit_pattern(lua_State *L) {
  int is_integer = 0;
  lua_Integer pattern = lua_type(L, 1) == LUA_TNUMBER ? lua_tointegerx(L, 1, &is_integer) : 0;
  if (!is_integer) ty_raise_value_error(L, 1, "the pattern", "an integer");
  push_token(L, (ty_token){ty_bits_tag, nullptr, (uint64_t)pattern}, sizeof(ty_token));
  return 1;
}

static int new_local_memory(lua_State *L) {
  const ty_type *type = ty_check_type(L, 1);
  push_token(L, (ty_token){ty_scratch_tag, type, ty_check_size(L, 2, "the count")}, sizeof(ty_token));
  return 1;
}

static int index_token(lua_State *L) {
  if (!ty_to_tagged_userdata(L, 1, ty_type_tag)) return 0;
  lua_getiuservalue(L, 1, 2);
  lua_pushvalue(L, 2);
  /* `fields` is nil for a type that is not a struct, and is not reported as an unknown member. */
  if (lua_rawget(L, -2) != LUA_TNIL ||
      (lua_type(L, 2) == LUA_TSTRING && strcmp(lua_tostring(L, 2), "fields") == 0))
    return 1;
  lua_pop(L, 1);
  return ty_raise_unknown_member(L, 1);
}

static int token_to_string(lua_State *L) {
  const char *name = ty_get_token_name(L, 1);
  lua_pushstring(L, name == ty_type_tag ? ty_check_type(L, 1)->name : name);
  return 1;
}

void ty_open_tokens(lua_State *L) {
  static const ty_c_function metamethods[] = {{"__index", index_token, TY_VARIADIC},
                                              {"__tostring", token_to_string, TY_VARIADIC},
                                              {nullptr, nullptr}};
  static const ty_c_function functions[] = {
      {"bits", new_bit_pattern, 1}, {"scratch", new_local_memory, 2}, {nullptr, nullptr}};
  lua_newtable(L);
  ty_set_functions(L, "type:", metamethods);
  lua_pushliteral(L, "tycho value");
  lua_setfield(L, -2, "__metatable");
  lua_rawsetp(L, LUA_REGISTRYINDEX, &token_metatable_key);
  ty_set_functions(L, "cl.", functions);
  push_token(L, (ty_token){.tag = ty_null_tag}, sizeof(ty_token));
  lua_setfield(L, -2, "null");
  ty_open_complex_numbers(L);
}

static size_t read_size_field(lua_State *L, int table, const char *name) {
  lua_getfield(L, table, name);
  size_t size = ty_check_size(L, -1, name);
  lua_pop(L, 1);
  return size;
}

static const ty_type *read_type_field(lua_State *L, int table, const char *name) {
  const ty_type *type = lua_getfield(L, table, name) == LUA_TNIL ? nullptr : ty_check_type(L, -1);
  lua_pop(L, 1);
  return type;
}

static const char *read_name_field(lua_State *L, int table) {
  lua_getfield(L, table, "name");
  const char *name = ty_check_string(L, -1, "name");
  lua_pop(L, 1);
  return name;
}

static void read_fields(lua_State *L, declared_type *declared, size_t count) {
  ty_type *type = &declared->type;
  type->kind = TY_STRUCT;
  type->count = count;
  type->fields = declared->fields;
  type->live_memory_count = &declared->live_memory_count;
  for (size_t i = 0, end = 0; i < count; i++) {
    lua_rawgeti(L, 1, (lua_Integer)i + 1);
    ty_field *field = &declared->fields[i];
    *field =
        (ty_field){read_name_field(L, -1), read_size_field(L, -1, "offset"), read_type_field(L, -1, "type")};
    if (!field->type || !ty_is_range_in_bounds(field->offset, field->type->size, type->size))
      ty_raise_error(L, CL_INVALID_VALUE, "a field lies outside its struct");
    type->overlapping |= field->offset < end;
    end = ty_max(end, field->offset + field->type->size);
    lua_pop(L, 1);
  }
}

/* new_type(layout, public fields). The layout has name, size and align, with `builtin`, or `element` and
 * `count`, or a list of { name, offset, type }. It must not change afterwards. */
static int new_type(lua_State *L) {
  luaL_checktype(L, 1, LUA_TTABLE);
  luaL_checktype(L, 2, LUA_TTABLE);
  size_t field_count = lua_rawlen(L, 1);
  ty_token token = {ty_type_tag, read_type_field(L, 1, "builtin"), 0};
  declared_type *declared =
      (declared_type *)push_token(L, token, sizeof *declared + field_count * sizeof(ty_field));
  for (int i = 1; i <= 2; i++) {
    lua_pushvalue(L, i);
    lua_setiuservalue(L, -2, i);
  }
  if (token.type) return 1;
  ty_type *type = &declared->type;
  *type =
      (ty_type){.name = read_name_field(L, 1), .kind = TY_ARRAY, .element = read_type_field(L, 1, "element")};
  type->size = read_size_field(L, 1, "size");
  type->align = read_size_field(L, 1, "align");
  declared->live_memory_count = 0;
  if (type->element)
    type->count = read_size_field(L, 1, "count");
  else
    read_fields(L, declared, field_count);
  declared->token.type = type;
  lua_pushvalue(L, -1);
  lua_rawsetp(L, LUA_REGISTRYINDEX, declared);
  return 1;
}

/* core.measure_type(type) returns the size, the alignment and, for a struct, the number of buffers and host
 * arrays of that type. */
static int measure_type(lua_State *L) {
  const ty_type *type =
      lua_type(L, 1) == LUA_TSTRING ? ty_find_builtin_type(lua_tostring(L, 1)) : ty_check_type(L, 1);
  if (!type) return 0;
  lua_pushinteger(L, (lua_Integer)type->size);
  lua_pushinteger(L, (lua_Integer)type->align);
  lua_pushinteger(L, type->live_memory_count ? (lua_Integer)*type->live_memory_count : 0);
  return 3;
}

/* core.split_type(name) returns the component type of a built-in type, the number of components, and whether
 * the type is complex. It returns nothing for any other name. */
static int split_type(lua_State *L) {
  const ty_type *type = ty_find_builtin_type(luaL_checkstring(L, 1));
  if (!type) return 0;
  lua_pushstring(L, ty_type_get_base(type)->name);
  lua_pushinteger(L, (lua_Integer)type->count);
  lua_pushboolean(L, type->is_complex);
  return 3;
}

static int get_scalar_types(lua_State *L) {
  static const char *const class_names[] = {[TY_SIGNED_CLASS] = "signed",
                                            [TY_UNSIGNED_CLASS] = "unsigned",
                                            [TY_FLOAT_CLASS] = "floating_point",
                                            [TY_BOOL_CLASS] = "boolean"};
  lua_createtable(L, 0, TY_SCALAR_COUNT);
  for (int scalar = 0; scalar < TY_SCALAR_COUNT; scalar++) {
    const ty_scalar_traits *traits = &ty_scalar_traits_table[scalar];
    lua_newtable(L);
    lua_pushstring(L, class_names[traits->scalar_class]);
    lua_setfield(L, -2, "class");
    lua_pushinteger(L, traits->size);
    lua_setfield(L, -2, "size");
    if (traits->scalar_class != TY_FLOAT_CLASS) {
      lua_pushinteger(L, traits->min);
      lua_setfield(L, -2, "min");
      lua_pushinteger(L, (lua_Integer)traits->max);
      lua_setfield(L, -2, "max");
    }
    lua_setfield(L, -2, ty_get_builtin_type((ty_scalar)scalar, 1)->name);
  }
  return 1;
}

const luaL_Reg ty_type_helpers[] = {{"get_scalar_types", get_scalar_types},
                                    {"new_type", new_type},
                                    {"measure_type", measure_type},
                                    {"split_type", split_type},
                                    {nullptr, nullptr}};
