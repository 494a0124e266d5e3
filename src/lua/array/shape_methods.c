#include "lua/array/shape_methods.h"

#include "array/fusion.h"
#include "array/slice.h"
#include "array/transform.h"
#include "command/recording.h"
#include "lua/array/evaluate.h"
#include "lua/array/expression.h"
#include "lua/array/operand.h"
#include "lua/memory/buffer.h"
#include "lua/support/binding.h"
#include "lua/support/shape.h"
#include "lua/support/table.h"

static const ty_object *check_view_object(lua_State *L, int index) {
  const ty_object *object = ty_check_object(
      L, index, ty_has_class(L, index, &ty_strided_view_class) ? &ty_strided_view_class : &ty_buffer_class,
      index == 1 ? nullptr : "the array");
  ty_raise_unless(L, ty_check_view_object(object, object->context));
  return object;
}

ty_view ty_check_view(lua_State *L, int index) {
  const ty_object *object = check_view_object(L, index);
  ty_raise_unless(L, object->object_class != &ty_buffer_class || ty_guard_length((const ty_memory *)object));
  return ty_object_get_view(object);
}

void ty_push_view(lua_State *L, int index, const ty_view *view) {
  ty_handle *handle = ty_push_view_handle(L, ty_view_get_class(view), index);
  /* Creating the handle may have run a finalizer that released or shrank the root. */
  check_view_object(L, index);
  ty_raise_unless(L, ty_check_view_root(view->root, ty_shape_get_count(&view->shape)
                                                        ? ty_view_get_byte_range(view).end
                                                        : 0));
  ty_handle_attach_or_raise(L, handle, ty_view_new_object(view));
}

static ty_shape check_own_shape(lua_State *L) {
  if (!ty_has_class(L, 1, &ty_expression_class)) return ty_check_view(L, 1).shape;
  return ((const ty_expression *)ty_check_self(L, &ty_expression_class))->shape;
}

/* Replaces the expression at index 1 with one that loads its values from a contiguous temporary. */
static void replace_with_evaluated(lua_State *L) {
  bool is_flexible = ty_is_flexible(ty_check_handle(L, 1));
  ty_push_evaluated(L, 1, false);
  ty_handle *temporary = lua_touserdata(L, -1);
  lua_pushvalue(L, -1);
  (is_flexible ? ty_make_flexible : ty_make_expression)(L, lua_gettop(L));
  lua_replace(L, 1);
  ty_handle_release(ty_get_state(L), temporary);
  lua_pop(L, 1);
}

/* Whether a kernel has room for the arguments of the expression at index 1 if that has `rank` axes. */
static bool fits_rank(lua_State *L, size_t rank) {
  ty_expression *node = ty_check_self(L, &ty_expression_class);
  ty_fusion fusion;
  if (rank <= node->shape.rank) return true;
  ty_raise_unless(L, ty_fuse_expression(&fusion, node));
  return ty_fusion_fits(&fusion, rank);
}

/* Pushes the array at index 1, indexed through `map`. */
static int push_transformed(lua_State *L, const ty_index_map *map) {
  if (ty_has_class(L, 1, &ty_expression_class)) {
    if (!fits_rank(L, map->shape.rank)) replace_with_evaluated(L);
    ty_handle *handle = ty_push_handle(L, &ty_expression_class, 1);
    ty_adopt_expression(L, handle,
                        ty_expression_new_transformed(ty_check_self(L, &ty_expression_class), map));
    return 1;
  }
  ty_view source = ty_check_view(L, 1), result = ty_view_transform(&source, map);
  ty_push_view(L, 1, &result);
  return 1;
}

static int push_sliced(lua_State *L, const ty_slice *slice) {
  ty_shape shape = check_own_shape(L);
  ty_index_map map;
  ty_raise_unless(L, ty_make_slice_map(ty_get_runtime(L), slice, &shape, &map));
  return push_transformed(L, &map);
}

/* Reads the table { start, stop, step } at `index`, in which each may be nil. */
static ty_slice_item check_range(lua_State *L, int index) {
  static const char *const names[] = {"the start of a range", "the stop of a range", "the step of a range"};
  if (!ty_resolve_list(L, index, 0)) ty_raise_prefixed_error(L, "a range");
  ty_slice_item range = {.kind = TY_SLICE_RANGE, .step = 1};
  int64_t *values[] = {&range.start, &range.stop, &range.step};
  for (lua_pushnil(L); lua_next(L, index); lua_pop(L, 1)) {
    lua_Integer key = lua_isinteger(L, -2) ? lua_tointeger(L, -2) : 0;
    if (key < 1 || key > 3)
      ty_raise_error(L, CL_INVALID_VALUE,
                     "a range must be { start, stop, step }, got a table with %s as a key",
                     ty_describe_value(L, -2).text);
    *values[key - 1] = ty_check_integer(L, -1, names[key - 1]);
    range.has_start |= key == 1;
    range.has_stop |= key == 2;
  }
  return range;
}

static void append_slice_items(lua_State *L, int index, ty_slice *slice) {
  ty_runtime *runtime = ty_get_runtime(L);
  int type = lua_type(L, index);
  if (type == LUA_TSTRING) {
    size_t length;
    const char *text = lua_tolstring(L, index, &length);
    ty_raise_unless(L, ty_slice_parse(runtime, slice, text, length));
  } else if (type == LUA_TNUMBER) {
    ty_slice_item item = {.kind = TY_SLICE_INDEX, .start = ty_check_integer(L, index, "an index")};
    ty_raise_unless(L, ty_slice_append(runtime, slice, item));
  } else if (type == LUA_TTABLE) {
    ty_raise_unless(L, ty_slice_append(runtime, slice, check_range(L, index)));
  } else {
    ty_raise_value_error(L, index, "each item of a slice", "an integer, a string or { start, stop, step }");
  }
}

/* Pushes the array at index 1, sliced by the values from index 2 to `last_index`. */
static int push_sliced_by_arguments(lua_State *L, int last_index) {
  ty_slice slice;
  slice.item_count = 0;
  for (int index = 2; index <= last_index; index++) append_slice_items(L, index, &slice);
  return push_sliced(L, &slice);
}

static int slice_array(lua_State *L) { return push_sliced_by_arguments(L, lua_gettop(L)); }

static int transpose_array(lua_State *L) {
  ty_shape shape = check_own_shape(L);
  ty_integer_list axes = ty_check_axes(L, 2, &shape, "the axes");
  if (axes.count != shape.rank)
    ty_raise_error(L, CL_INVALID_VALUE, "the axes must list all %zu axes of the shape %s, got %zu",
                   shape.rank, ty_format_shape(&shape).text, axes.count);
  ty_index_map map = {.shape.rank = shape.rank};
  for (size_t axis = 0; axis < shape.rank; axis++) {
    map.shape.extents[axis] = shape.extents[axes.values[axis]];
    map.source_axes[axis] = (int)axes.values[axis];
    map.steps[axis] = 1;
  }
  return push_transformed(L, &map);
}

static int flip_array(lua_State *L) {
  ty_shape shape = check_own_shape(L);
  ty_integer_list axes = ty_check_axes(L, 2, &shape, "the axes");
  ty_slice slice = {.item_count = shape.rank};
  for (size_t axis = 0; axis < shape.rank; axis++)
    slice.items[axis] = (ty_slice_item){TY_SLICE_RANGE, .step = 1};
  for (size_t i = 0; i < axes.count; i++) slice.items[axes.values[i]].step = -1;
  return push_sliced(L, &slice);
}

static int broadcast_array(lua_State *L) {
  ty_shape from = check_own_shape(L), to = ty_check_shape(L, 2, "the shape");
  ty_index_map map;
  if (!ty_make_broadcast_map(&from, &to, &map))
    ty_raise_error(L, CL_INVALID_VALUE, "cannot broadcast the shape %s to %s", ty_format_shape(&from).text,
                   ty_format_shape(&to).text);
  return push_transformed(L, &map);
}

/* Reads the shape at index 2, which must have as many elements as `from`. One extent may be -1. */
static ty_shape check_new_shape(lua_State *L, const ty_shape *from) {
  ty_integer_list extents = ty_check_integer_list(L, 2, "the shape");
  size_t count = ty_shape_get_count(from), inferred_axis = SIZE_MAX;
  for (size_t axis = 0; axis < extents.count; axis++) {
    if (extents.values[axis] != -1) continue;
    if (inferred_axis != SIZE_MAX)
      ty_raise_error(L, CL_INVALID_VALUE, "only one extent of the shape may be -1");
    inferred_axis = axis;
    extents.values[axis] = 1;
  }
  ty_shape to = ty_check_extents(L, &extents, "the shape");
  size_t given_count = ty_shape_get_count(&to);
  if (inferred_axis == SIZE_MAX && given_count != count)
    ty_raise_error(L, CL_INVALID_VALUE, "cannot reshape %s (%zu elements) to %s (%zu elements)",
                   ty_format_shape(from).text, count, ty_format_shape(&to).text, given_count);
  if (inferred_axis == SIZE_MAX) return to;
  if (given_count == 0 || count % given_count)
    ty_raise_error(
        L, CL_INVALID_VALUE,
        "cannot infer the extent -1: the shape %s has %zu elements, and the other extents multiply to %zu",
        ty_format_shape(from).text, count, given_count);
  to.extents[inferred_axis] = count / given_count;
  return to;
}

/* Pushes the array at index 1 as an expression of `shape`. If strides cannot describe its leaves in that
 * shape, the result loads from an evaluated copy. */
static int push_reshaped_expression(lua_State *L, const ty_shape *shape) {
  lua_settop(L, 1);
  ty_make_expression(L, 1);
  if (!ty_expression_can_reshape(ty_check_self(L, &ty_expression_class), shape)) replace_with_evaluated(L);
  ty_handle *handle = ty_push_handle(L, &ty_expression_class, 1);
  ty_adopt_expression(L, handle, ty_expression_new_reshaped(ty_check_self(L, &ty_expression_class), shape));
  return 1;
}

static int reshape_array(lua_State *L) {
  ty_shape from = check_own_shape(L), to = check_new_shape(L, &from);
  if (ty_has_class(L, 1, &ty_expression_class)) return push_reshaped_expression(L, &to);
  ty_view source = ty_check_view(L, 1), result;
  if (!ty_view_reshape(&source, &to, &result)) return push_reshaped_expression(L, &to);
  ty_push_view(L, 1, &result);
  return 1;
}

static void push_shape(lua_State *L, void *) {
  ty_shape shape = check_own_shape(L);
  ty_push_shape(L, &shape);
}

static void push_rank(lua_State *L, void *) { lua_pushinteger(L, (lua_Integer)check_own_shape(L).rank); }

static void push_is_contiguous(lua_State *L, void *object) {
  lua_pushboolean(L, ((ty_object *)object)->object_class == &ty_buffer_class);
}

static void push_global_size(lua_State *L, void *) {
  ty_shape shape = check_own_shape(L), reversed = {ty_max(shape.rank, 1), {1}};
  if (shape.rank > 3)
    ty_raise_error(L, CL_INVALID_WORK_DIMENSION,
                   "a global size has at most 3 dimensions, but the shape is %s",
                   ty_format_shape(&shape).text);
  for (size_t axis = 0; axis < shape.rank; axis++)
    reversed.extents[shape.rank - 1 - axis] = shape.extents[axis];
  ty_push_shape(L, &reversed);
}

static void push_transpose(lua_State *L, void *) {
  lua_settop(L, 1);
  transpose_array(L);
}

static bool has_slice_key(lua_State *L) {
  return lua_type(L, 2) == LUA_TSTRING && ty_is_slice_text(lua_tostring(L, 2));
}

static int index_array(lua_State *L) {
  if (!has_slice_key(L)) return ty_index_handle(L);
  ty_check_call(L, 2);
  return push_sliced_by_arguments(L, 2);
}

static int assign_to_slice(lua_State *L) {
  lua_settop(L, 3);
  if (!has_slice_key(L))
    ty_raise_error(L, CL_INVALID_OPERATION,
                   "its fields cannot be assigned to, got %s; a slice is a string, as in a[\"0\"] = value",
                   ty_describe_value(L, 2).text);
  if (ty_has_class(L, 1, &ty_expression_class))
    ty_raise_error(L, CL_INVALID_OPERATION, "an expression cannot be written to; eval() returns a buffer");
  ty_check_call(L, 3);
  push_sliced_by_arguments(L, 2);
  ty_handle *target = lua_touserdata(L, -1);
  if (lua_istable(L, 3) || ty_get_array_type(target)->kind == TY_STRUCT)
    ty_push_lua_function(L, "array.elements", "store");
  else
    lua_getfield(L, -1, "assign");
  lua_pushvalue(L, -2);
  lua_pushvalue(L, 3);
  lua_call(L, 2, 0);
  if (!ty_handle_get_object(target)) return 0;
  target->ref->is_borrowed = true; /* A recording may refer to the view, so releasing must not close it. */
  ty_handle_release(ty_get_state(L), target);
  return 0;
}

/* Appends the values at the array's corners to its summary, if they can be read. */
static int format_array(lua_State *L) {
  lua_settop(L, 1);
  ty_format_handle(L);
  if (ty_get_state(L)->is_in_metamethod || !ty_handle_get_object(lua_touserdata(L, 1))) return 1;
  ty_push_lua_function(L, "array.format", "format_corners");
  lua_pushvalue(L, 1);
  lua_call(L, 1, 1);
  if (lua_isnil(L, -1))
    lua_pop(L, 1);
  else
    lua_concat(L, 2);
  return 1;
}

void ty_add_transform_members(lua_State *L, const char *prefix) {
  static const ty_c_function methods[] = {
      {"slice", slice_array, TY_VARIADIC},  {"transpose", transpose_array, 1}, {"flip", flip_array, 1},
      {"broadcast_to", broadcast_array, 1}, {"reshape", reshape_array, 1},     {nullptr, nullptr},
  };
  static const ty_lua_function lua_methods[] = {{"item", "array.elements"},
                                                {"copy", "array.elements"},
                                                {"to_image", "array.image"},
                                                {nullptr, nullptr}};
  static const ty_getter getters[] = {
      {"shape", push_shape},
      {"ndim", push_rank},
      {"is_contiguous", push_is_contiguous},
      {"global_size", push_global_size},
      {"T", push_transpose},
      {nullptr, nullptr},
  };
  static const luaL_Reg metamethods[] = {{"__tostring", format_array},
                                         {"__index", index_array},
                                         {"__newindex", assign_to_slice},
                                         {nullptr, nullptr}};
  ty_set_functions(L, prefix, methods);
  ty_set_lua_functions(L, prefix, lua_methods);
  ty_set_getters(L, getters);
  ty_set_metamethods(L, metamethods);
}
