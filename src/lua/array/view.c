#include "lua/array/view.h"

#include "lua/array/field_path.h"
#include "lua/array/shape_methods.h"
#include "lua/memory/buffer.h"
#include "lua/memory/memory.h"

[[noreturn]] static int raise_not_contiguous(lua_State *L) {
  ty_check_self(L, &ty_strided_view_class);
  ty_raise_error(L, CL_INVALID_OPERATION,
                 "needs contiguous elements, but this view is strided; copy() returns a buffer");
}

int ty_create_view(lua_State *L) {
  if (lua_type(L, 2) != LUA_TSTRING)
    return ty_has_class(L, 1, &ty_strided_view_class) ? raise_not_contiguous(L) : ty_create_range_view(L);
  ty_check_call(L, 2);
  ty_view view = ty_check_view(L, 1);
  ty_member member = ty_check_member(L, 2, view.type);
  view.offset += member.offset;
  /* As in NumPy, the dimensions of a field that is a C array become the last axes. */
  for (view.type = member.type; view.type->kind == TY_ARRAY; view.type = view.type->element) {
    if (view.shape.rank == TY_MAX_RANK)
      ty_raise_error(L, CL_INVALID_VALUE, "the view of %s would have more than %d axes", member.type->name,
                     TY_MAX_RANK);
    view.strides[view.shape.rank] = (ptrdiff_t)view.type->element->size;
    view.shape.extents[view.shape.rank++] = view.type->count;
  }
  ty_push_view(L, 1, &view);
  return 1;
}

static int get_length(lua_State *L) {
  ty_view view = ty_check_view(L, 1);
  lua_pushinteger(L, (lua_Integer)ty_shape_get_count(&view.shape));
  return 1;
}

static const ty_view *get_view(const void *strided_view) {
  return &((const ty_strided_view *)strided_view)->view;
}

static void push_type(lua_State *L, void *self) { lua_pushstring(L, get_view(self)->type->name); }
static void push_access(lua_State *L, void *self) { ty_push_access(L, get_view(self)->root); }
static void push_offset(lua_State *L, void *self) { lua_pushinteger(L, (lua_Integer)get_view(self)->offset); }
static void push_root(lua_State *L, void *) { lua_getiuservalue(L, 1, TY_PRIVATE_VALUE); }

static void push_bytes(lua_State *L, void *self) {
  size_t bytes = ty_multiply_sizes(ty_shape_get_count(&get_view(self)->shape), get_view(self)->type->size);
  lua_pushinteger(L, (lua_Integer)ty_min(bytes, LUA_MAXINTEGER));
}

static void summarize(const void *self, char *text, size_t size) {
  ty_summarize_shaped(get_view(self)->type, &get_view(self)->shape, text, size);
}

static const ty_c_function methods[] = {
    {"cast", raise_not_contiguous, TY_VARIADIC},    {"map", raise_not_contiguous, TY_VARIADIC},
    {"append", raise_not_contiguous, TY_VARIADIC},  {"resize", raise_not_contiguous, TY_VARIADIC},
    {"reserve", raise_not_contiguous, TY_VARIADIC}, {"clear", raise_not_contiguous, TY_VARIADIC},
    {"info", raise_not_contiguous, TY_VARIADIC},    {nullptr, nullptr},
};

static const ty_lua_function lua_methods[] = {
    {"write", "array.elements"},      {"fill", "array.elements"}, {"copy_to", "array.elements"},
    {"randomize", "array.elements"},  {"read", "array.elements"}, {"read_bytes", "array.elements"},
    {"read_async", "array.elements"}, {"save", "array.elements"}, {nullptr, nullptr},
};

static const luaL_Reg metamethods[] = {{"__len", get_length}, {nullptr, nullptr}};

static const ty_getter getters[] = {
    {"type", push_type},     {"bytes", push_bytes},   {"size", push_bytes},
    {"access", push_access}, {"offset", push_offset}, {"associated_memobject", push_root},
    {nullptr, nullptr},
};

const ty_binding ty_strided_view_binding = {
    .kind = &ty_strided_view_class,
    .prefix = "view:",
    .methods = methods,
    .metamethods = metamethods,
    .lua_methods = lua_methods,
    .getters = getters,
    .summarize = summarize,
    .is_array = true,
};
