#include "lua/array/assign.h"

#include "array/overlap.h"
#include "array/snapshot.h"
#include "lua/array/component.h"
#include "lua/array/expression.h"
#include "lua/array/field_path.h"
#include "lua/array/launch.h"
#include "lua/array/operand.h"
#include "lua/support/reader_collection.h"

static bool is_binary(lua_State *L, const ty_handle *array) {
  if (array->kind != &ty_expression_class) return ty_get_array_type(array)->scalar == TY_BOOL;
  ty_fusion fusion;
  ty_raise_unless(L, ty_fuse_expression(&fusion, (ty_expression *)ty_handle_get_object(array)));
  return ty_fusion_is_binary(&fusion);
}

static void check_assignable(lua_State *L, const ty_context *context, const ty_type *to) {
  const ty_handle *array = ty_to_handle(L, 2);
  ty_raise_unless(L, ty_check_numeric(ty_get_runtime(L), to));
  if (!array) return;
  const ty_type *from = ty_get_array_type(ty_check_array(L, 2, "the value"));
  ty_raise_unless(L, ty_check_usable(ty_handle_get_object(array), context) &&
                         ty_check_numeric(ty_get_runtime(L), from));
  if (to->scalar == TY_BOOL && from->scalar != TY_BOOL && !is_binary(L, array))
    ty_raise_error(L, CL_INVALID_VALUE,
                   "cannot store %s as %s, which holds only 0 and 1; convert the value with :to \"bool\", or "
                   "make the buffer with :to \"uchar\"",
                   from->name, to->name);
  if (ty_scalar_is_floating_point(from->scalar) && !ty_scalar_is_floating_point(to->scalar))
    ty_raise_error(L, CL_INVALID_VALUE,
                   "cannot store %s as %s without dropping fractions; convert it with :to", from->name,
                   to->name);
  if (from->count != 1 && from->count != to->count)
    ty_raise_error(L, CL_INVALID_VALUE, "cannot store %s as %s", from->name, to->name);
}

static bool has_two_components(lua_State *L, int index) {
  return ty_is_array(L, index) && ty_get_array_type(ty_check_handle(L, index))->count == 2;
}

/* Returns the elements of the target at index 1, or their `member`. */
static ty_view check_output(lua_State *L, const ty_member *member) {
  const ty_object *target = ty_check_self(L, ty_check_array(L, 1, "self")->kind);
  if (target->object_class == &ty_expression_class)
    ty_raise_error(L, CL_INVALID_OPERATION, "an expression cannot be written to; eval() returns a buffer");
  ty_raise_unless(L, ty_check_view_object(target, target->context));
  ty_view output = ty_object_get_view(target);
  if (member) {
    output.type = member->type;
    output.offset += member->offset;
  }
  return output;
}

/* Replaces the expression's handle at index 2 with a new one, so that the collector can free the script's. */
static void replace_with_private_handle(lua_State *L) {
  ty_handle *handle = ty_push_handle(L, &ty_expression_class, 2);
  ty_adopt_expression(L, handle, ty_get_array_node(ty_check_handle(L, 2)));
  lua_replace(L, 2);
}

int ty_assign(lua_State *L) {
  lua_settop(L, 3);
  ty_array_launch_request request = {.options_index = 3,
                                     .allowed_options = TY_COMMAND_OPTIONS | TY_OPTION_BIT(field),
                                     .expression_index = 2,
                                     .is_requested_by_script = true};
  ty_options options;
  ty_read_options(L, 3, request.allowed_options, &options);
  ty_view output = check_output(L, nullptr);
  if (ty_view_is_broadcast(&output))
    ty_raise_error(L, CL_INVALID_OPERATION,
                   "cannot write to a broadcast view of the shape %s, because its elements share memory",
                   ty_format_shape(&output.shape).text);
  int field = options.indices[TY_OPTION_field];
  ty_member member = field ? ty_check_member(L, field, output.type) : (ty_member){output.type, 0};
  if (member.type->is_complex && !has_two_components(L, 2)) {
    ty_convert_complex(L, 2, member.type);
    output = check_output(L, nullptr);
  }
  check_assignable(L, output.root->object.context, member.type);
  lua_settop(L, 3);
  const void *given_handle = lua_touserdata(L, 2);
  bool has_readers = ty_has_readers(output.root);
  ty_convert_expression(L, 2, member.type->scalar);
  request.is_handle_private = has_readers || lua_touserdata(L, 2) != given_handle;
  if (has_readers) {
    if (lua_touserdata(L, 2) == given_handle) replace_with_private_handle(L);
    ty_collect_readers(L, 1, lua_touserdata(L, 2));
  }

  output = check_output(L, &member);
  ty_runtime *runtime = ty_get_runtime(L);
  ty_expression *value = ty_check_object(L, 2, &ty_expression_class, nullptr);
  ty_fusion fusion;
  ty_raise_unless(L, ty_check_aligned(runtime, &output) &&
                         ty_check_broadcast(runtime, &value->shape, &output.shape) &&
                         ty_fuse_expression(&fusion, value));
  if (output.root->access == TY_READ || ty_fusion_has_write_conflict(&fusion, &output) ||
      (!fusion.is_too_large && !ty_fusion_fits(&fusion, output.shape.rank))) {
    if (!request.is_handle_private) replace_with_private_handle(L);
    ty_push_lua_function(L, "array.staging", "assign");
    lua_insert(L, 1);
    lua_call(L, 3, LUA_MULTRET);
    return lua_gettop(L);
  }
  int event_count = ty_store_expression(L, &request, 1, &output);
  lua_pushvalue(L, 1);
  lua_insert(L, -1 - event_count);
  return 1 + event_count;
}
