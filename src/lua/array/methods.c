#include "lua/array/methods.h"

#include "array/snapshot.h"
#include "lua/array/assign.h"
#include "lua/array/component.h"
#include "lua/array/evaluate.h"
#include "lua/array/expression.h"
#include "lua/array/field_path.h"
#include "lua/array/operand.h"
#include "lua/array/reduction.h"
#include "lua/array/shape_methods.h"
#include "lua/array/view.h"
#include "lua/bindings.h"
#include "lua/memory/memory.h"
#include "lua/support/binding.h"
#include "lua/support/member.h"
#include "lua/support/type.h"

static int select_field(lua_State *L) {
  lua_settop(L, 2);
  const ty_handle *array = ty_check_array(L, 1, "self");
  ty_member member = ty_check_member(L, 2, ty_get_array_type(array));
  if (array->kind == &ty_expression_class &&
      !ty_expression_has_operation((ty_expression *)ty_handle_get_object(array), TY_LOAD)) {
    ty_push_component(L, 1, member.offset / member.type->size);
    return 1;
  }
  ty_handle *handle = ty_push_handle(L, &ty_expression_class, 1);
  array = ty_check_handle(L, 1);
  ty_adopt_expression(L, handle,
                      array->kind != &ty_expression_class
                          ? ty_expression_new_load(ty_handle_get_object(array), member.type, member.offset)
                          : ty_expression_new_member_load((ty_expression *)ty_handle_get_object(array),
                                                          member.type, member.offset));
  return 1;
}

static int convert(lua_State *L) {
  lua_settop(L, 2);
  const ty_type *from = ty_get_array_type(ty_check_array(L, 1, "self")), *type = ty_check_type(L, 2);
  if (from->is_complex || type->is_complex) {
    lua_settop(L, 1);
    ty_convert_complex(L, 1, type);
    return 1;
  }
  if (type->kind != TY_SCALAR && (type->kind != TY_VECTOR || type->count != from->count))
    ty_raise_error(L, CL_INVALID_VALUE, "cannot convert %s to %s", from->name, type->name);
  lua_settop(L, 1);
  ty_convert_expression(L, 1, type->scalar);
  return 1;
}

static int raise_comparison_error(lua_State *L) {
  ty_raise_error(L, CL_INVALID_OPERATION,
                 "Lua turns < and <= into one boolean; compare arrays with :lt, :le, :gt and :ge");
}

static void push_operation(lua_State *L, const char *prefix, const ty_operation *operation) {
  ty_push_state(L);
  lua_pushfstring(L, "%s%s", prefix, operation->name + strspn(operation->name, "_"));
  lua_pushlightuserdata(L, (void *)operation);
  lua_pushcclosure(L, ty_apply_operation, 3);
}

static void set_operation(lua_State *L, int table, const char *prefix, const ty_operation *operation) {
  push_operation(L, prefix, operation);
  lua_setfield(L, table, operation->name);
}

int ty_get_operation(lua_State *L) {
  const char *name = luaL_checkstring(L, 1);
  const ty_operation *operation = ty_operations;
  while (operation->name && strcmp(operation->name, name) != 0) operation++;
  if (!operation->name) return luaL_argerror(L, 1, "unknown operation");
  push_operation(L, "cl.math.", operation);
  return 1;
}

static const ty_c_function shared_methods[] = {
    {"eval", ty_eval, 1}, {"field", select_field, 1}, {"to", convert, 1}, {nullptr, nullptr}};
static const ty_c_function comparisons[] = {{"__lt", raise_comparison_error, TY_VARIADIC},
                                            {"__le", raise_comparison_error, TY_VARIADIC},
                                            {nullptr, nullptr}};

static const ty_lua_function shared_lua_methods[] = {
    {"sum", "array.reduce"},
    {"min", "array.reduce"},
    {"max", "array.reduce"},
    {"mean", "array.reduce"},
    {"argmin", "array.reduce"},
    {"argmax", "array.reduce"},
    {"dot", "array.reduce"},
    {"reduce", "array.reduce"},
    {"scan", "array.scan"},
    {"filter", "array.select"},
    {"nonzero", "array.select"},
    {"gather", "array.gather"},
    {"take_along_axis", "array.gather"},
    {"scatter", "array.scatter"},
    {"searchsorted", "array.search"},
    {"unique", "array.search"},
    {"pad", "array.pad"},
    {"roll", "array.pad"},
    {"tile", "array.pad"},
    {"convolve", "array.convolve"},
    {"squeeze", "array.manipulate"},
    {"expand_dims", "array.manipulate"},
    {"moveaxis", "array.manipulate"},
    {"unstack", "array.manipulate"},
    {"diff", "array.manipulate"},
    {"tril", "array.manipulate"},
    {"triu", "array.manipulate"},
    {"count_nonzero", "array.manipulate"},
    {"repeat_elements", "array.manipulate"},
    {"histogram", "array.histogram"},
    {"prod", "array.reduce"},
    {"var", "array.reduce"},
    {"std", "array.reduce"},
    {"norm", "array.reduce"},
    {"any", "array.reduce"},
    {"all", "array.reduce"},
    {"sort", "array.sort"},
    {"argsort", "array.sort"},
    {"conj", "array.complex"},
    {nullptr, nullptr},
};

static const ty_getter shared_getters[] = {
    {"real", ty_push_real_part}, {"imag", ty_push_imaginary_part}, {nullptr, nullptr}};

/* Adds the array API to the metatable and the member table of a binding, which are on top of the stack. */
static void add_array_members(lua_State *L, const char *prefix) {
  int members = lua_gettop(L), metatable = members - 1;
  for (const ty_operation *operation = ty_operations; operation->name; operation++) {
    if (*operation->name == '_') set_operation(L, metatable, "array:", operation);
    if (operation->rule == TY_COMPARISON) set_operation(L, members, prefix, operation);
  }
  ty_set_functions(L, prefix, shared_methods);
  ty_set_lua_functions(L, prefix, shared_lua_methods);
  ty_add_small_reductions(L, prefix);
  ty_set_getters(L, shared_getters);
  ty_add_transform_members(L, prefix);
  lua_pushvalue(L, metatable);
  ty_set_functions(L, "array:", comparisons);
  lua_pop(L, 1);
}

void ty_open_math(lua_State *L) {
  static const ty_c_function constructors[] = {{"complex", ty_new_complex, 2}, {nullptr, nullptr}};
  static const ty_lua_function lua_functions[] = {
      {"angle", "array.complex"}, {"length", "array.geometry"}, {"distance", "array.geometry"},
      {"dot", "array.geometry"},  {"cross", "array.geometry"},  {"normalize", "array.geometry"},
      {nullptr, nullptr}};
  ty_set_functions(L, "cl.", constructors);
  lua_newtable(L);
  for (const ty_operation *operation = ty_operations + TY_CONVERT + 1; operation->name; operation++)
    if (*operation->name != '_' && operation->rule != TY_COMPARISON && operation->rule < TY_PACKING)
      set_operation(L, lua_gettop(L), "cl.math.", operation);
  ty_set_lua_functions(L, "cl.math.", lua_functions);
  ty_set_strict_index(L, "cl.math");
  lua_setfield(L, -2, "math");
}

static int get_length(lua_State *L) {
  lua_pushinteger(L, (lua_Integer)((ty_expression *)ty_check_self(L, &ty_expression_class))->count);
  return 1;
}

static void push_type(lua_State *L, void *node) { lua_pushstring(L, ((ty_expression *)node)->type->name); }

static void summarize(const void *object, char *text, size_t size) {
  const ty_expression *node = object;
  ty_summarize_shaped(node->type, &node->shape, text, size);
}

static const luaL_Reg metamethods[] = {{"__len", get_length}, {nullptr, nullptr}};
static const ty_getter getters[] = {{"type", push_type}, {nullptr, nullptr}};
static const ty_lua_function lua_methods[] = {
    {"read", "array.staging"},
    {"read_bytes", "array.staging"},
    {"read_async", "array.staging"},
    {"save", "array.staging"},
    {nullptr, nullptr},
};

static void push_as_buffer(lua_State *L, int index) { ty_push_evaluated(L, index, true); }

static const ty_binding expression_binding = {
    .kind = &ty_expression_class,
    .prefix = "expression:",
    .metamethods = metamethods,
    .lua_methods = lua_methods,
    .getters = getters,
    .summarize = summarize,
    .push_as_buffer = push_as_buffer,
};

static void add_buffer_members(lua_State *L, const char *prefix) {
  static const ty_c_function methods[] = {
      {"assign", ty_assign, 2}, {"view", ty_create_view, 2}, {nullptr, nullptr}};
  add_array_members(L, prefix);
  ty_set_functions(L, prefix, methods);
}

void ty_register_array_bindings(lua_State *L) {
  ty_register_binding(L, &ty_buffer_binding, add_buffer_members);
  ty_register_binding(L, &ty_strided_view_binding, add_buffer_members);
  ty_register_binding(L, &expression_binding, add_array_members);
}
