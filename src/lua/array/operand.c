#include "lua/array/operand.h"

bool ty_is_array(lua_State *L, int index) {
  const ty_handle *handle = ty_to_handle(L, index);
  return handle && (handle->kind == &ty_expression_class || ty_is_view_class(handle->kind));
}

[[noreturn]] void ty_raise_operand_error(lua_State *L, int index, const char *name, const char *expected) {
  ty_raise_error(
      L, CL_INVALID_VALUE, "%s must be %s, got %s%s", name, expected, ty_describe_value(L, index).text,
      lua_isboolean(L, index) ? "; Lua's == gives one boolean, so compare arrays with :eq, :lt and the like"
                              : "");
}

ty_handle *ty_check_array(lua_State *L, int index, const char *name) {
  if (!ty_is_array(L, index)) ty_raise_operand_error(L, index, name, "an array (a buffer or an expression)");
  return ty_check_handle(L, index);
}

void ty_adopt_expression(lua_State *L, ty_handle *handle, ty_expression *node) {
  handle->is_borrowed = true; /* Other handles and other nodes may share the node. */
  ty_handle_attach_or_raise(L, handle, node);
}

ty_expression *ty_get_array_node(const ty_handle *array) {
  if (array->kind == &ty_expression_class) return ty_ref(ty_handle_get_object(array));
  return ty_expression_new_load(ty_handle_get_object(array), ty_get_array_type(array), 0);
}

void ty_make_expression(lua_State *L, int index) {
  if (ty_check_array(L, index, "the argument")->kind == &ty_expression_class) return;
  ty_handle *handle = ty_push_handle(L, &ty_expression_class, index);
  ty_adopt_expression(L, handle, ty_get_array_node(ty_check_handle(L, index)));
  lua_replace(L, index);
}
