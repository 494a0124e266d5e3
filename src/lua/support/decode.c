#include "lua/support/decode.h"

#include <limits.h>

#include "base/scalar.h"
#include "lua/support/complex.h"

/* A bool is a Lua boolean in a struct, and elsewhere 0 or 1, as in array arithmetic. */
TY_INLINE void push_scalar(lua_State *L, ty_scalar scalar, const unsigned char *source, bool is_in_struct) {
  if (ty_scalar_is_floating_point(scalar))
    lua_pushnumber(L, ty_load_float(source, scalar));
  else if (scalar == TY_BOOL)
    is_in_struct ? lua_pushboolean(L, *source) : lua_pushinteger(L, *source != 0);
  else
    lua_pushinteger(L, ty_load_integer(source, scalar));
}

static void push_table(lua_State *L, size_t element_count, size_t fields, const ty_handle *owner) {
  if (element_count > INT_MAX)
    ty_raise_error(L, CL_INVALID_VALUE, "%zu elements are too many for a table; use a host array",
                   element_count);
  lua_createtable(L, (int)element_count, (int)fields);
  if (!ty_handle_get_object(owner))
    ty_raise_error(L, CL_INVALID_MEM_OBJECT, "the memory was released while it was being read");
}

static void push_value(lua_State *L, const ty_type *type, const unsigned char *source, const ty_handle *owner,
                       bool is_in_struct);

static void push_list(lua_State *L, const ty_type *type, size_t count, const unsigned char *source,
                      const ty_handle *owner, bool is_in_struct) {
  push_table(L, count, 0, owner);
  bool has_scalar_elements = type->kind == TY_SCALAR;
  if (!has_scalar_elements) luaL_checkstack(L, 4, nullptr);
  ty_scalar scalar = type->scalar;
  for (size_t i = 0, size = type->size; i < count; i++, source += size) {
    has_scalar_elements ? push_scalar(L, scalar, source, is_in_struct)
                        : push_value(L, type, source, owner, is_in_struct);
    lua_rawseti(L, -2, (lua_Integer)i + 1);
  }
}

static void push_value(lua_State *L, const ty_type *type, const unsigned char *source, const ty_handle *owner,
                       bool is_in_struct) {
  if (type->kind == TY_SCALAR) {
    push_scalar(L, type->scalar, source, is_in_struct);
  } else if (type->kind != TY_STRUCT) {
    push_list(L, type->element, type->count, source, owner, is_in_struct);
    if (type->is_complex) ty_set_complex_metatable(L);
  } else {
    push_table(L, 0, type->count, owner);
    luaL_checkstack(L, 4, nullptr);
    for (const ty_field *field = type->fields; field < type->fields + type->count; field++) {
      push_value(L, field->type, source + field->offset, owner, true);
      lua_setfield(L, -2, field->name);
    }
  }
}

void ty_decode_list(lua_State *L, const ty_type *type, size_t count, const unsigned char *source,
                    const ty_handle *owner) {
  push_list(L, type, count, source, owner, false);
}

void ty_decode(lua_State *L, const ty_type *type, const unsigned char *source, const ty_handle *owner) {
  push_value(L, type, source, owner, false);
}
