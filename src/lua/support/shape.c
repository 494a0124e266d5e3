#include "lua/support/shape.h"

#include "lua/support/table.h"

int64_t ty_check_integer(lua_State *L, int index, const char *what) {
  int is_integer = 0;
  lua_Integer value = lua_type(L, index) == LUA_TNUMBER ? lua_tointegerx(L, index, &is_integer) : 0;
  if (!is_integer) ty_raise_value_error(L, index, what, "an integer");
  return value;
}

ty_integer_list ty_check_integer_list(lua_State *L, int index, const char *what) {
  if (lua_type(L, index) == LUA_TNUMBER) return (ty_integer_list){1, {ty_check_integer(L, index, what)}};
  if (!lua_istable(L, index)) ty_raise_value_error(L, index, what, "an integer or a list of integers");
  index = lua_absindex(L, index);
  ty_integer_list list = {.count = ty_check_list(L, index, what)};
  if (list.count > TY_MAX_RANK)
    ty_raise_error(L, CL_INVALID_VALUE, "%s has %zu values, but an array has at most %d axes", what,
                   list.count, TY_MAX_RANK);
  for (size_t i = 0; i < list.count; i++, lua_pop(L, 1)) {
    int is_integer = 0;
    if (lua_rawgeti(L, index, (lua_Integer)i + 1) == LUA_TNUMBER)
      list.values[i] = lua_tointegerx(L, -1, &is_integer);
    if (!is_integer)
      ty_raise_error(L, CL_INVALID_VALUE, "%s must be a list of integers, but element %zu is %s", what, i + 1,
                     ty_describe_value(L, -1).text);
  }
  return list;
}

ty_shape ty_check_extents(lua_State *L, const ty_integer_list *extents, const char *what) {
  ty_shape shape = {.rank = extents->count};
  size_t product = 1;
  for (size_t axis = 0; axis < shape.rank; axis++) {
    if (extents->values[axis] < 0)
      ty_raise_error(L, CL_INVALID_VALUE, "%s must have no negative extent, got %lld for axis %zu", what,
                     (long long)extents->values[axis], axis);
    shape.extents[axis] = (size_t)extents->values[axis];
    /* The other extents of an empty shape still multiply into strides, and into the count of a reduction. */
    product = ty_multiply_sizes(product, ty_max(shape.extents[axis], 1));
  }
  if (product > PTRDIFF_MAX)
    ty_raise_error(L, CL_INVALID_VALUE, "the extents of %s, %s, multiply to more than 2^63 - 1", what,
                   ty_format_shape(&shape).text);
  return shape;
}

ty_shape ty_check_shape(lua_State *L, int index, const char *what) {
  ty_integer_list extents = ty_check_integer_list(L, index, what);
  return ty_check_extents(L, &extents, what);
}

size_t ty_check_axis(lua_State *L, int64_t axis, const ty_shape *shape) {
  int rank = (int)shape->rank;
  if (axis >= -rank && axis < rank) return (size_t)(axis < 0 ? axis + rank : axis);
  ty_runtime *runtime = ty_get_runtime(L);
  ty_set_error(runtime, CL_INVALID_VALUE, "the axis %lld is out of range for the shape %s", (long long)axis,
               ty_format_shape(shape).text);
  if (rank) ty_error_append(&runtime->error, " (valid: %d to %d)", -rank, rank - 1);
  ty_raise_last_error(L);
}

ty_integer_list ty_check_axes(lua_State *L, int index, const ty_shape *shape, const char *what) {
  ty_integer_list axes = {.count = shape->rank};
  for (size_t i = 0; i < axes.count; i++) axes.values[i] = (int64_t)(axes.count - 1 - i);
  if (!lua_isnoneornil(L, index)) axes = ty_check_integer_list(L, index, what);
  bool is_listed[TY_MAX_RANK] = {};
  for (size_t i = 0; i < axes.count; i++) {
    size_t axis = ty_check_axis(L, axes.values[i], shape);
    if (is_listed[axis]) ty_raise_error(L, CL_INVALID_VALUE, "the axis %zu is listed twice", axis);
    is_listed[axis] = true;
    axes.values[i] = (int64_t)axis;
  }
  return axes;
}

void ty_push_shape(lua_State *L, const ty_shape *shape) {
  lua_createtable(L, (int)shape->rank, 0);
  for (size_t axis = 0; axis < shape->rank; axis++) {
    lua_pushinteger(L, (lua_Integer)shape->extents[axis]);
    lua_rawseti(L, -2, (lua_Integer)axis + 1);
  }
}
