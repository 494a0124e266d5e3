#include "lua/array/helpers.h"

#include "array/indexing.h"
#include "array/overlap.h"
#include "lua/array/component.h"
#include "lua/array/expression.h"
#include "lua/array/launch.h"
#include "lua/array/methods.h"
#include "lua/array/operand.h"
#include "lua/array/reduction.h"
#include "lua/array/shape_methods.h"
#include "lua/array/view_helpers.h"
#include "lua/memory/buffer.h"
#include "lua/support/member.h"
#include "lua/support/shape.h"
#include "lua/support/type.h"

static int to_expression(lua_State *L) {
  lua_settop(L, 1);
  ty_make_expression(L, 1);
  return 1;
}

static int to_alias(lua_State *L) {
  lua_settop(L, 1);
  if (ty_has_class(L, 1, &ty_expression_class)) return 1;
  ty_make_expression(L, 1);
  ty_expression *load = ty_check_self(L, &ty_expression_class);
  ty_interval_remove(&load->input.interval);
  return 1;
}

static int to_full_precision(lua_State *L) {
  lua_settop(L, 1);
  if (ty_is_flexible(ty_check_array(L, 1, "the argument"))) ty_convert_expression(L, 1, TY_DOUBLE);
  return 1;
}

static int get_context(lua_State *L) {
  ty_check_array(L, 1, "self");
  lua_getiuservalue(L, 1, TY_CONTEXT_VALUE);
  return 1;
}

static int is_recording(lua_State *L) {
  lua_pushboolean(L, ty_get_recording(ty_check_self(L, &ty_context_class)) != nullptr);
  return 1;
}

static int get_element_size(lua_State *L) {
  lua_pushinteger(L, (lua_Integer)ty_get_array_type(ty_check_array(L, 1, "the array"))->size);
  return 1;
}

static int new_buffer(lua_State *L) {
  ty_check_self(L, &ty_context_class);
  const ty_type *type =
      ty_to_handle(L, 2) ? ty_get_array_type(ty_check_array(L, 2, "the type")) : ty_check_type(L, 2);
  ty_shape shape = ty_is_array(L, 3)   ? ty_get_array_shape(ty_check_handle(L, 3))
                   : lua_istable(L, 3) ? ty_check_shape(L, 3, "the shape")
                                       : ty_make_flat_shape(ty_check_size(L, 3, "the count"));
  ty_push_result_buffer(L, type, ty_shape_get_count(&shape), lua_toboolean(L, 4));
  ty_buffer_set_shape(ty_check_object(L, -1, &ty_buffer_class, nullptr), &shape);
  return 1;
}

static int new_index(lua_State *L) {
  const ty_type *type = ty_check_type(L, 2);
  size_t count = ty_check_size(L, 3, "the count");
  ty_handle *handle = ty_push_handle(L, &ty_expression_class, 1);
  ty_adopt_expression(L, handle, ty_expression_new_index(ty_check_self(L, &ty_context_class), type, count));
  return 1;
}

static int is_transposed(lua_State *L) {
  ty_expression *node = ty_check_self(L, &ty_expression_class);
  ty_fusion fusion;
  ty_raise_unless(L, ty_fuse_expression(&fusion, node));
  lua_pushboolean(L, !fusion.is_too_large && ty_fusion_is_transposed(&fusion, &node->shape));
  return 1;
}

static int find_overlap(lua_State *L) {
  const ty_handle *array = ty_check_array(L, 1, "the array");
  ty_view target = ty_check_view(L, 2);
  if (array->kind != &ty_expression_class) {
    ty_view source = ty_object_get_view(ty_handle_get_object(array));
    lua_pushboolean(L, ty_views_may_share_bytes(&source, &target));
    return 1;
  }
  ty_expression *node = (ty_expression *)ty_handle_get_object(array);
  ty_fusion fusion;
  ty_raise_unless(L, ty_fuse_expression(&fusion, node));
  bool reads = ty_fusion_reads(&fusion, &target);
  bool is_comparable =
      node->count == ty_shape_get_count(&target.shape) && ty_view_reshape(&target, &node->shape, &target);
  lua_pushboolean(L, reads);
  lua_pushboolean(L, reads && (!is_comparable || ty_fusion_has_write_conflict(&fusion, &target)));
  return 2;
}

static int get_spanned_bytes(lua_State *L) {
  ty_view view = ty_check_view(L, 1);
  ty_byte_range range = ty_view_get_byte_range(&view);
  ty_shape shape = ty_make_flat_shape(range.end - range.begin);
  view = ty_make_contiguous_view(view.root, ty_get_builtin_type(TY_UCHAR, 1), range.begin, &shape);
  ty_push_view(L, 1, &view);
  ((ty_handle *)lua_touserdata(L, -1))->ref->is_borrowed = true;
  return 1;
}

static int relocate_view(lua_State *L) {
  ty_view view = ty_check_view(L, 1), bytes = ty_check_view(L, 2);
  view.offset += bytes.offset - ty_view_get_byte_range(&view).begin;
  view.root = bytes.root;
  ty_push_view(L, 2, &view);
  ((ty_handle *)lua_touserdata(L, -1))->ref->is_borrowed = true;
  return 1;
}

void ty_open_array_helpers(lua_State *L) {
  static const ty_c_function helpers[] = {
      {"to_expression", to_expression, TY_VARIADIC},
      {"get_operation", ty_get_operation, TY_VARIADIC},
      {"to_alias", to_alias, TY_VARIADIC},
      {"get_context", get_context, TY_VARIADIC},
      {"is_recording", is_recording, TY_VARIADIC},
      {"get_element_size", get_element_size, TY_VARIADIC},
      {"new_buffer", new_buffer, TY_VARIADIC},
      {"new_index", new_index, TY_VARIADIC},
      {"is_transposed", is_transposed, TY_VARIADIC},
      {"find_overlap", find_overlap, TY_VARIADIC},
      {"get_spanned_bytes", get_spanned_bytes, TY_VARIADIC},
      {"relocate_view", relocate_view, TY_VARIADIC},
      {"get_group_size", ty_get_specialization_group_size, TY_VARIADIC},
      {"new_loop_reduction", ty_new_loop_reduction, TY_VARIADIC},
      {"plan_reduction", ty_plan_reduction, TY_VARIADIC},
      {"launch", ty_launch_specialization, TY_VARIADIC},
      {"to_full_precision", to_full_precision, TY_VARIADIC},
      {nullptr, nullptr},
  };
  lua_newtable(L);
  ty_set_functions(L, "array:", helpers);
  ty_set_functions(L, "array:", ty_view_helpers);
  ty_set_functions(L, "array:", ty_component_helpers);
  lua_setfield(L, -2, "array");
}
