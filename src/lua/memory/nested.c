#include "lua/memory/nested.h"

#include <string.h>

#include "lua/support/decode.h"
#include "lua/support/encode.h"
#include "lua/support/table.h"
#include "memory/host_array.h"

#define SET_ERROR(L, ...) ty_fail(ty_get_runtime(L), CL_INVALID_VALUE, __VA_ARGS__)

/* Whether the table on top of the stack is empty, or its first key names a field of the struct `type`. */
static bool has_field_key(lua_State *L, const ty_type *type) {
  lua_pushnil(L);
  if (!lua_next(L, -2)) return true;
  for (size_t i = 0; lua_type(L, -2) == LUA_TSTRING && i < type->count; i++)
    if (strcmp(lua_tostring(L, -2), type->fields[i].name) == 0) return true;
  return false;
}

/* Whether the value on top of the stack is nested no deeper than one element of `type`. Follows the first
 * component at each depth, and leaves values on the stack. */
static bool is_element(lua_State *L, const ty_type *type) {
  for (bool is_outermost = true; lua_istable(L, -1); is_outermost = false) {
    if (type->kind == TY_SCALAR) return false;
    luaL_checkstack(L, 4, nullptr);
    if (lua_rawgeti(L, -1, 1) == LUA_TNIL) {
      lua_pop(L, 1);
      if (ty_has_metatable(L, -1)) return true;
      /* Below the outermost level, a table with other keys than components is a struct in a list. */
      if (ty_may_have_named_components(L, lua_gettop(L), type))
        return is_outermost || lua_getfield(L, -1, "x") != LUA_TNIL;
      if (type->kind == TY_STRUCT) return is_outermost || has_field_key(L, type);
      lua_pushnil(L);
      return type->kind == TY_ARRAY && !lua_next(L, -2);
    }
    type = type->kind == TY_STRUCT ? type->fields[0].type : type->element;
  }
  return true;
}

/* Checks that the value on top of the stack holds the axes of `shape` from `axis` on. Also encodes their
 * elements at `*destination`, and advances it, unless `destination` is null. */
static bool visit_axis(lua_State *L, const ty_type *type, const ty_shape *shape, size_t axis,
                       unsigned char **destination) {
  int table = lua_gettop(L);
  size_t extent = shape->extents[axis];
  if (!lua_checkstack(L, 8)) return SET_ERROR(L, " does not fit on Lua's stack");
  if (!lua_istable(L, table))
    return SET_ERROR(L, " is %s, expected a list of %zu values for axis %zu of the shape %s",
                     ty_describe_value(L, table).text, extent, axis, ty_format_shape(shape).text);
  if (!ty_resolve_list(L, table, 0)) return false;
  if (lua_rawlen(L, table) != extent)
    return SET_ERROR(L, " has %zu values, expected %zu for axis %zu of the shape %s",
                     (size_t)lua_rawlen(L, table), extent, axis, ty_format_shape(shape).text);
  if (axis + 1 == shape->rank && destination) {
    *destination += extent * type->size;
    return ty_encode_list(L, table, type, extent, false, *destination - extent * type->size);
  }
  if (axis + 1 == shape->rank && extent > 0) return true;
  if (!ty_check_list_keys(L, table, extent)) return false;
  for (size_t i = 1; i <= extent; i++, lua_settop(L, table)) {
    lua_rawgeti(L, table, (lua_Integer)i);
    if (!visit_axis(L, type, shape, axis + 1, destination))
      return ty_fail(ty_get_runtime(L), ty_get_runtime(L)->error.code, "[%zu]%s", i,
                     ty_get_runtime(L)->error.message);
  }
  return true;
}

static bool visit_axes(lua_State *L, int index, const ty_type *type, const ty_shape *shape,
                       unsigned char **destination) {
  int top = lua_gettop(L);
  lua_pushvalue(L, index);
  bool ok = visit_axis(L, type, shape, 0, destination);
  lua_settop(L, top);
  return ok;
}

/* A shape with an extent of 0, or a table that repeats its rows, takes little memory but any number of lists.
 */
static void check_list_count(lua_State *L, const ty_shape *shape) {
  size_t list_count = 1;
  for (size_t axis = 0; axis + 1 < shape->rank && list_count <= INT32_MAX; axis++)
    list_count = ty_multiply_sizes(list_count, shape->extents[axis]);
  if (list_count > INT32_MAX)
    ty_raise_error(L, CL_INVALID_VALUE, "the shape %s is too large for nested tables",
                   ty_format_shape(shape).text);
}

/* Sets `shape` from the first list at each depth, and checks the lengths of the others. */
static bool measure_nested(lua_State *L, int index, const ty_type *type, ty_shape *shape) {
  if (!lua_istable(L, index)) return false;
  int top = lua_gettop(L);
  luaL_checkstack(L, 8, nullptr);
  lua_pushvalue(L, index);
  *shape = (ty_shape){};
  for (bool is_last_axis = false; !is_last_axis; lua_settop(L, top + 1)) {
    if (shape->rank == TY_MAX_RANK)
      ty_raise_error(L, CL_INVALID_VALUE,
                     "the data has more than %d levels of lists, the limit on an array's axes", TY_MAX_RANK);
    if (!ty_resolve_list(L, top + 1, 0)) ty_raise_prefixed_error(L, "the data");
    shape->extents[shape->rank++] = lua_rawlen(L, top + 1);
    lua_rawgeti(L, top + 1, 1);
    lua_copy(L, -1, top + 1);
    is_last_axis = is_element(L, type);
  }
  lua_settop(L, top);
  if (shape->rank == 1) return false;
  check_list_count(L, shape);
  if (!visit_axes(L, index, type, shape, nullptr)) ty_raise_prefixed_error(L, "data");
  return true;
}

bool ty_pack_nested(lua_State *L, int index, const ty_type *type, ty_shape *shape) {
  if (!measure_nested(L, index, type, shape)) return false;
  size_t bytes = ty_multiply_sizes(ty_shape_get_count(shape), type->size);
  luaL_Buffer packed;
  unsigned char *destination = (unsigned char *)luaL_buffinitsize(L, &packed, bytes);
  if (!visit_axes(L, index, type, shape, &destination)) ty_raise_prefixed_error(L, "data");
  luaL_pushresultsize(&packed, bytes);
  lua_replace(L, index);
  return true;
}

/* Pushes the axes of `shape` from `axis` on, and advances `*offset` past their bytes in `staging`. */
static void push_axis(lua_State *L, const ty_handle *staging, const ty_shape *shape, size_t axis,
                      size_t *offset) {
  const ty_host_array *host = (const ty_host_array *)ty_handle_get_object(staging);
  if (!host) ty_raise_error(L, CL_INVALID_MEM_OBJECT, "the memory was released while it was being read");
  const ty_type *type = host->memory.type;
  const unsigned char *source = ty_host_array_get_data(host) + *offset;
  size_t extent = shape->extents[axis];
  luaL_checkstack(L, 4, nullptr);
  if (shape->rank == 0) {
    ty_decode(L, type, source, staging);
  } else if (axis + 1 == shape->rank) {
    *offset += extent * type->size;
    ty_decode_list(L, type, extent, source, staging);
  } else {
    lua_createtable(L, (int)extent, 0);
    for (size_t i = 1; i <= extent; i++) {
      push_axis(L, staging, shape, axis + 1, offset);
      lua_rawseti(L, -2, (lua_Integer)i);
    }
  }
}

void ty_push_staged_elements(lua_State *L, const ty_handle *staging) {
  const ty_host_array *host = (const ty_host_array *)ty_handle_get_object(staging);
  ty_shape shape = host->has_shape ? host->shape : ty_make_flat_shape(host->memory.count);
  check_list_count(L, &shape);
  push_axis(L, staging, &shape, 0, &(size_t){0});
}
