#include "lua/program/array_argument.h"

#include "array/staged_argument.h"
#include "lua/memory/buffer.h"
#include "lua/program/argument.h"
#include "lua/program/copy_kernel.h"

static bool needs_staging(const ty_handle *handle) {
  return handle && ty_handle_get_object(handle) && ty_needs_staging(ty_handle_get_object(handle));
}

static bool needs_temporary(const ty_handle *handle) {
  return handle && (handle->kind == &ty_expression_class || needs_staging(handle));
}

bool ty_needs_temporary(lua_State *L, int index) { return needs_temporary(ty_to_handle(L, index)); }

/* Returns parameter `position` of the kernel at index 1, or null unless that is a pointer to a buffer. */
static const ty_param *find_buffer_param(lua_State *L, size_t position) {
  ty_kernel *kernel = ty_check_self(L, &ty_kernel_class);
  ty_raise_unless(L, ty_kernel_update_build(kernel));
  const ty_signature *signature = kernel->instance->signature;
  bool is_buffer = position < signature->param_count && signature->params[position].kind == TY_BUFFER_PARAM;
  return is_buffer ? &signature->params[position] : nullptr;
}

static void check_read_only(lua_State *L, size_t position, const char *description) {
  const ty_param *param = find_buffer_param(L, position);
  if (!param || param->access == TY_READ) return;
  ty_push_lua_function(L, "program.temporary", "check_read_only");
  lua_pushvalue(L, 1);
  lua_pushinteger(L, (lua_Integer)position + 1);
  lua_pushstring(L, description);
  lua_call(L, 3, 0);
}

static ty_object *check_source(lua_State *L, int index, size_t position) {
  const ty_kernel *kernel = ty_check_self(L, &ty_kernel_class);
  ty_object *source = ty_handle_get_object(ty_check_handle(L, index));
  ty_raise_unless(L, ty_check_view_object(source, kernel->object.context) ||
                         ty_prefix_error_with_argument(kernel, position, ": "));
  return source;
}

void ty_push_temporary_argument(lua_State *L, int index, size_t position) {
  luaL_checkstack(L, LUA_MINSTACK, nullptr);
  if (ty_has_class(L, index, &ty_expression_class)) {
    check_read_only(L, position, "an expression");
    ty_get_binding(L, &ty_expression_class)->push_as_buffer(L, index);
    return;
  }
  /* A view for another kind of parameter is left for the conversion to reject. */
  if (!find_buffer_param(L, position)) {
    lua_pushvalue(L, index);
    return;
  }
  ty_view view = ty_object_get_view(check_source(L, index, position));
  if (ty_view_is_broadcast(&view)) check_read_only(L, position, "a broadcast view");
  if (!ty_view_is_contiguous(&view)) ty_build_copy_kernel(L, 1);
  ty_push_result_buffer(L, view.type, ty_shape_get_count(&view.shape), true);
  ty_raise_unless(L, ty_stage_argument(ty_check_object(L, -1, &ty_buffer_class, nullptr),
                                       ty_handle_get_object(ty_check_handle(L, index))));
}

/* Pushes a temporary buffer that is released when the calling function returns. */
static void push_scoped_temporary(lua_State *L, int index, size_t position) {
  ty_push_temporary_argument(L, index, position);
  if (!lua_rawequal(L, -1, index)) lua_toclose(L, -1);
  luaL_checkstack(L, LUA_MINSTACK, nullptr);
}

static void prepare_param(lua_State *L, int index, size_t position) {
  lua_getiuservalue(L, index, 1);
  if (!needs_staging(ty_to_handle(L, -1))) {
    lua_pop(L, 1);
    return;
  }
  push_scoped_temporary(L, lua_gettop(L), position);
  lua_pushvalue(L, -1);
  lua_setiuservalue(L, index, TY_PARAM_TEMPORARY_VALUE);
}

void ty_prepare_array_arguments(lua_State *L, int first, int last, size_t first_position) {
  for (int index = first; index <= last; index++) {
    size_t position = first_position + (size_t)(index - first);
    const ty_handle *handle = ty_to_handle(L, index);
    if (needs_temporary(handle)) {
      push_scoped_temporary(L, index, position);
      lua_copy(L, -1, index);
    } else if (!handle && ty_to_tagged_userdata(L, index, &ty_param_tag)) {
      prepare_param(L, index, position);
    }
  }
}

void ty_push_param_argument(lua_State *L, int index) {
  lua_getiuservalue(L, index, 1);
  if (!needs_staging(ty_to_handle(L, -1))) return;
  lua_pop(L, 1);
  lua_getiuservalue(L, index, TY_PARAM_TEMPORARY_VALUE);
}
