#include "lua/array/reduction.h"

#include <string.h>

#include "array/loop_reduction.h"
#include "array/reduction_layout.h"
#include "array/transform.h"
#include "lua/array/evaluate.h"
#include "lua/array/operand.h"
#include "lua/support/function.h"
#include "lua/support/shape.h"

enum { OPERAND = 1, AXES, KEEPDIMS, NEEDS_INDEX_ORDER, VECTOR_WIDTH };

static const char *const loop_kinds[] = {"sum", "min", "max", nullptr}; /* From TY_LOOP_SUM on. */

static ty_reduction_request check_request(lua_State *L) {
  ty_shape shape = ((const ty_expression *)ty_check_self(L, &ty_expression_class))->shape;
  ty_reduction_request request = {.keeps_reduced_axes = lua_toboolean(L, KEEPDIMS),
                                  .needs_index_order = lua_toboolean(L, NEEDS_INDEX_ORDER),
                                  .vector_width = (size_t)lua_tointeger(L, VECTOR_WIDTH)};
  ty_integer_list axes = ty_check_axes(L, AXES, &shape, "'axis'");
  for (size_t i = 0; i < axes.count; i++) request.is_reduced[axes.values[i]] = true;
  return request;
}

static void set_sizes(lua_State *L, const char *const *names, const size_t *values) {
  for (size_t i = 0; i < TY_AXIS_GROUP_COUNT; i++) {
    lua_pushinteger(L, (lua_Integer)values[i]);
    lua_setfield(L, -2, names[i]);
  }
}

/* Sets the fields that describe a result that is stored in another order. */
static void set_stored_order(lua_State *L, const ty_reduction_layout *layout) {
  const ty_index_map *map = &layout->result_map;
  ty_shape axes = {};
  for (size_t axis = 0; axis < map->shape.rank; axis++)
    if (map->source_axes[axis] != TY_NEW_AXIS) axes.extents[axes.rank++] = (size_t)map->source_axes[axis];
  ty_push_shape(L, &axes);
  lua_setfield(L, -2, "stored_axes");
  ty_push_shape(L, &layout->stored_shape);
  lua_setfield(L, -2, "stored_shape");
}

int ty_plan_reduction(lua_State *L) {
  static const char *const methods[] = {"rows", "columns", "interleaved", "packed"};
  lua_settop(L, VECTOR_WIDTH);
  ty_reduction_request request = check_request(L);
  ty_expression *operand = ty_check_self(L, &ty_expression_class);
  size_t component_count = ty_get_component_count(operand->type);
  ty_fusion fusion;
  ty_raise_unless(L, ty_fuse_expression(&fusion, operand));
  ty_reduction_layout layout;
  ty_plan_reduction_layout(&layout, operand, &fusion, &request);
  bool prefers_loop = ty_should_reduce_in_loop(operand, &fusion, &request);
  layout.counts[TY_INNER_AXES] *= component_count;

  lua_createtable(L, 0, 10);
  if (layout.is_operand_transposed) {
    ty_handle *handle = ty_push_handle(L, &ty_expression_class, OPERAND);
    ty_adopt_expression(
        L, handle,
        ty_expression_new_transformed(ty_check_self(L, &ty_expression_class), &layout.operand_map));
  } else {
    lua_pushvalue(L, OPERAND);
  }
  lua_setfield(L, -2, "values");
  lua_pushstring(L, methods[layout.method]);
  lua_setfield(L, -2, "method");
  set_sizes(L, (const char *[]){"outer_rank", "reduced_rank", "inner_rank"}, layout.ranks);
  set_sizes(L, (const char *[]){"outer_count", "reduced_count", "inner_count"}, layout.counts);
  ty_push_shape(L, &layout.result_map.shape);
  lua_setfield(L, -2, "shape");
  lua_pushboolean(L, prefers_loop);
  lua_setfield(L, -2, "prefers_loop");
  if (layout.is_result_transposed) set_stored_order(L, &layout);
  return 1;
}

/* Replaces one load of the operand that the lanes would gather many times with a copy in which they are
 * adjacent. Returns false if there is no such load. */
static bool repack_load(lua_State *L, const ty_reduction_request *request) {
  int top = lua_gettop(L);
  ty_handle *transposed = ty_push_handle(L, &ty_expression_class, OPERAND),
            *result = ty_push_handle(L, &ty_expression_class, OPERAND);
  ty_expression *operand = ty_check_self(L, &ty_expression_class);
  ty_repacking repacking;
  if (!ty_find_load_to_repack(operand, request, &repacking)) {
    lua_settop(L, top);
    return false;
  }
  ty_adopt_expression(L, transposed, ty_expression_new_leaf_copy(repacking.load, &repacking.transposed_view));
  ty_push_evaluated(L, top + 1, false);
  /* The operand, if it is still alive, keeps `repacking.load` alive. */
  operand = ty_check_self(L, &ty_expression_class);
  ty_adopt_expression(
      L, result,
      ty_expression_new_repacked(operand, &repacking, ty_check_object(L, -1, &ty_buffer_class, nullptr)));
  ty_handle_release(ty_get_state(L), lua_touserdata(L, -1));
  ty_handle_release(ty_get_state(L), transposed);
  lua_copy(L, top + 2, OPERAND);
  lua_settop(L, top);
  return true;
}

int ty_new_loop_reduction(lua_State *L) {
  const ty_operation *operation =
      &ty_operations[TY_LOOP_SUM + luaL_checkoption(L, KEEPDIMS + 1, nullptr, loop_kinds)];
  lua_settop(L, KEEPDIMS);
  ty_reduction_request request = check_request(L);
  while (repack_load(L, &request)) {
  }
  ty_handle *handle = ty_push_handle(L, &ty_expression_class, OPERAND);
  ty_adopt_expression(
      L, handle,
      ty_expression_new_loop_reduction(operation, ty_check_self(L, &ty_expression_class), &request));
  return 1;
}

enum { OPTIONS = 2, GENERAL_METHOD_UPVALUE = 3, OPERATION_UPVALUE };

/* Reads options that consist of one valid `axis` of `shape`, and at most `keepdims` and `into`, and pushes
 * `into` or nil. Returns false for any others. */
static bool read_simple_options(lua_State *L, const ty_shape *shape, ty_reduction_request *request) {
  bool has_axis = false;
  lua_pushnil(L);
  for (lua_pushnil(L); lua_next(L, OPTIONS); lua_pop(L, 1)) {
    const char *key = lua_type(L, -2) == LUA_TSTRING ? lua_tostring(L, -2) : "";
    if (strcmp(key, "axis") == 0 && lua_isinteger(L, -1)) {
      lua_Integer axis = lua_tointeger(L, -1), rank = (lua_Integer)shape->rank;
      if (axis < -rank || axis >= rank) return false;
      has_axis = request->is_reduced[axis < 0 ? axis + rank : axis] = true;
    } else if (strcmp(key, "keepdims") == 0 && lua_isboolean(L, -1)) {
      request->keeps_reduced_axes = lua_toboolean(L, -1);
    } else if (strcmp(key, "into") == 0 && ty_is_array(L, -1) && !ty_has_class(L, -1, &ty_expression_class)) {
      lua_copy(L, -1, -3);
    } else {
      return false;
    }
  }
  return has_axis;
}

static bool is_matching_output(lua_State *L, int index, const ty_type *type, const ty_shape *shape) {
  const ty_handle *output = ty_check_handle(L, index);
  ty_shape output_shape = ty_get_array_shape(output);
  return ty_get_array_type(output) == type && ty_shapes_are_equal(&output_shape, shape);
}

/* Pushes the result of a loop reduction of a small array of floats, or returns false for any other call. */
static bool try_small_reduction(lua_State *L) {
  enum { INTO = OPTIONS + 1, RESULT };
  if (lua_gettop(L) != OPTIONS || !lua_istable(L, OPTIONS) || lua_getmetatable(L, OPTIONS) ||
      !ty_is_array(L, 1))
    return false;
  ty_check_call(L, OPTIONS);
  const ty_handle *array = ty_check_handle(L, 1);
  const ty_type *type = ty_get_array_type(array);
  ty_shape shape = ty_get_array_shape(array);
  ty_reduction_request request = {};
  if (type->kind != TY_SCALAR || (type->scalar != TY_FLOAT && type->scalar != TY_DOUBLE) ||
      ty_is_flexible(array) || ty_shape_get_count(&shape) > TY_MAX_SMALL_REDUCTION_COUNT ||
      !read_simple_options(L, &shape, &request))
    return false;
  ty_shape result_shape = ty_get_reduced_shape(&shape, &request);
  if (!lua_isnil(L, INTO) && !is_matching_output(L, INTO, type, &result_shape)) return false;

  ty_handle *result = ty_push_handle(L, &ty_expression_class, 1);
  ty_expression *operand = ty_get_array_node(ty_check_handle(L, 1)), *node = nullptr;
  ty_fusion fusion;
  if (operand && ty_shapes_are_equal(&operand->shape, &shape) && ty_fuse_expression(&fusion, operand) &&
      ty_should_reduce_in_loop(operand, &fusion, &request))
    node = ty_expression_new_loop_reduction(lua_touserdata(L, lua_upvalueindex(OPERATION_UPVALUE)), operand,
                                            &request);
  ty_unref(operand);
  if (!node) return false;
  ty_adopt_expression(L, result, node);
  if (lua_isnil(L, INTO)) return true;
  lua_getfield(L, INTO, "assign");
  lua_pushvalue(L, INTO);
  lua_pushvalue(L, RESULT);
  lua_call(L, 2, 1);
  ty_handle_release(ty_get_state(L), result);
  return true;
}

static int reduce_array(lua_State *L) {
  int argument_count = lua_gettop(L);
  if (try_small_reduction(L)) return 1;
  lua_settop(L, argument_count);
  lua_pushvalue(L, lua_upvalueindex(GENERAL_METHOD_UPVALUE));
  lua_insert(L, 1);
  lua_call(L, argument_count, LUA_MULTRET);
  return lua_gettop(L);
}

void ty_add_small_reductions(lua_State *L, const char *prefix) {
  for (size_t i = 0; loop_kinds[i]; i++) {
    ty_push_state(L);
    lua_pushfstring(L, "%s%s", prefix, loop_kinds[i]);
    lua_getfield(L, -3, loop_kinds[i]);
    lua_pushlightuserdata(L, (void *)&ty_operations[TY_LOOP_SUM + i]);
    lua_pushcclosure(L, reduce_array, OPERATION_UPVALUE);
    lua_setfield(L, -2, loop_kinds[i]);
  }
}
