/* Arrays on the Lua stack. An array is a buffer, a strided view or an expression. */
#ifndef TY_LUA_ARRAY_OPERAND_H
#define TY_LUA_ARRAY_OPERAND_H

#include "array/expression.h"
#include "array/strided_view.h"
#include "lua/command/call.h"

bool ty_is_array(lua_State *L, int index);
/* Returns the live array at `index`, or raises an error that calls the value `name`. */
ty_handle *ty_check_array(lua_State *L, int index, const char *name);
[[noreturn]] void ty_raise_operand_error(lua_State *L, int index, const char *name, const char *expected);

static inline const ty_type *ty_get_array_type(const ty_handle *array) {
  const ty_object *object = ty_handle_get_object(array);
  if (array->kind == &ty_expression_class) return ((const ty_expression *)object)->type;
  return array->kind == &ty_buffer_class ? ((const ty_memory *)object)->type
                                         : ((const ty_strided_view *)object)->view.type;
}

static inline ty_shape ty_get_array_shape(const ty_handle *array) {
  const ty_object *object = ty_handle_get_object(array);
  return array->kind == &ty_expression_class ? ((const ty_expression *)object)->shape
                                             : ty_object_get_view(object).shape;
}

static inline bool ty_is_flexible(const ty_handle *array) {
  return array->kind == &ty_expression_class &&
         ((ty_expression *)ty_handle_get_object(array))->typing.is_flexible;
}

/* Returns a new reference to the expression node for `array`, or null on failure. */
[[nodiscard]] ty_expression *ty_get_array_node(const ty_handle *array);
/* Transfers the new `node` to `handle`. If `node` is null, raises the runtime's error. */
void ty_adopt_expression(lua_State *L, ty_handle *handle, ty_expression *node);
/* Replaces the array at `index` with an expression. */
void ty_make_expression(lua_State *L, int index);

#endif
