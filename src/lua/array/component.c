#include "lua/array/component.h"

#include "array/component.h"
#include "lua/array/expression.h"
#include "lua/array/operand.h"
#include "lua/support/complex.h"
#include "lua/support/type.h"

void ty_push_component(lua_State *L, int index, size_t component) {
  ty_handle *handle = ty_push_handle(L, &ty_expression_class, index);
  ty_expression *vectors = ty_get_array_node(ty_check_array(L, index, "the array"));
  ty_expression *node = vectors ? ty_expression_new_component(vectors, component) : nullptr;
  ty_unref(vectors);
  ty_adopt_expression(L, handle, node);
}

void ty_convert_complex(lua_State *L, int index, const ty_type *type) {
  ty_push_lua_function(L, "array.complex", "convert");
  lua_pushvalue(L, index);
  lua_pushstring(L, type->name);
  lua_pushvalue(L, 1);
  lua_call(L, 3, 1);
  lua_replace(L, index);
}

static void push_part(lua_State *L, int component) {
  ty_push_lua_function(L, "array.complex", "get_part");
  lua_pushvalue(L, 1);
  lua_pushinteger(L, component);
  lua_call(L, 2, 1);
}

void ty_push_real_part(lua_State *L, void *) { push_part(L, 0); }

void ty_push_imaginary_part(lua_State *L, void *) { push_part(L, 1); }

int ty_new_complex(lua_State *L) {
  lua_settop(L, 2);
  if (lua_isnil(L, 2)) {
    lua_pushinteger(L, 0);
    lua_replace(L, 2);
  }
  if (ty_is_array(L, 1) || ty_is_array(L, 2)) {
    ty_push_lua_function(L, "array.complex", "combine");
    lua_insert(L, 1);
    lua_call(L, 2, 1);
    return 1;
  }
  for (int i = 1; i <= 2; i++)
    if (lua_type(L, i) != LUA_TNUMBER) ty_raise_operand_error(L, i, "each part", "an array or a number");
  ty_push_complex_number(L, lua_tonumber(L, 1), lua_tonumber(L, 2));
  return 1;
}

static int select_component(lua_State *L) {
  ty_push_component(L, 1, ty_check_size(L, 2, "the component"));
  return 1;
}

static int pack(lua_State *L) {
  ty_push_packed(L, ty_check_type(L, 1), 2, (size_t)lua_gettop(L) - 1);
  return 1;
}

static int new_constant(lua_State *L) {
  ty_scalar scalar = ty_check_type(L, 3)->scalar;
  lua_settop(L, 2);
  ty_convert_expression(L, 2, scalar);
  return 1;
}

static int is_array(lua_State *L) {
  lua_pushboolean(L, ty_is_array(L, 1));
  return 1;
}

static int is_complex_number(lua_State *L) {
  lua_pushboolean(L, ty_is_complex_number(L, 1));
  return 1;
}

const ty_c_function ty_component_helpers[] = {
    {"select_component", select_component, TY_VARIADIC},   {"pack", pack, TY_VARIADIC},
    {"new_constant", new_constant, TY_VARIADIC},           {"is_array", is_array, TY_VARIADIC},
    {"is_complex_number", is_complex_number, TY_VARIADIC}, {nullptr, nullptr},
};
