#include "lua/array/evaluate.h"

#include "lua/array/launch.h"
#include "lua/array/operand.h"
#include "lua/memory/buffer.h"

/* Evaluates the expression at index 1. Returns the number of results on top of the stack: the new buffer, and
 * an event if the options ask for one. */
static int evaluate_into_new_buffer(lua_State *L, ty_array_launch_request *request, bool is_temporary) {
  const ty_expression *node = ty_check_self(L, &ty_expression_class);
  request->is_in_double = !request->is_requested_by_script && node->typing.is_flexible;
  const ty_type *type =
      request->is_in_double ? ty_get_builtin_type(TY_DOUBLE, node->type->count) : node->type;
  ty_raise_unless(L, ty_check_numeric(ty_get_runtime(L), type));
  ty_shape shape = node->shape;
  ty_push_result_buffer(L, type, node->count, is_temporary);
  int target_index = lua_gettop(L);
  ty_buffer *buffer = ty_check_object(L, target_index, &ty_buffer_class, nullptr);
  ty_buffer_set_shape(buffer, &shape);
  ty_view output = ty_buffer_get_view(buffer);
  int event_count = ty_store_expression(L, request, target_index, &output);
  lua_pushvalue(L, target_index);
  lua_insert(L, -1 - event_count);
  return 1 + event_count;
}

int ty_eval(lua_State *L) {
  lua_settop(L, 2);
  bool is_expression = ty_has_class(L, 1, &ty_expression_class);
  ty_make_expression(L, 1);
  return evaluate_into_new_buffer(L,
                                  &(ty_array_launch_request){.options_index = 2,
                                                             .allowed_options = TY_COMMAND_OPTIONS,
                                                             .expression_index = 1,
                                                             .is_requested_by_script = true,
                                                             .is_handle_private = !is_expression},
                                  false);
}

static int evaluate_temporary(lua_State *L) {
  return evaluate_into_new_buffer(
      L, &(ty_array_launch_request){.expression_index = 1, .is_requested_by_script = lua_toboolean(L, 2)},
      true);
}

void ty_push_evaluated(lua_State *L, int index, bool is_requested_by_script) {
  luaL_checkstack(L, 4, nullptr);
  lua_pushvalue(L, lua_upvalueindex(TY_STATE_UPVALUE));
  lua_pushvalue(L, lua_upvalueindex(TY_NAME_UPVALUE));
  lua_pushcclosure(L, evaluate_temporary, 2);
  lua_pushvalue(L, index);
  lua_pushboolean(L, is_requested_by_script);
  lua_call(L, 2, 1);
}
