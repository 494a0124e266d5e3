#include "lua/program/argument.h"

#include "lua/bindings.h"
#include "lua/support/encode.h"
#include "memory/padding.h"
#include "memory/sampler.h"

const char ty_param_tag;

static bool fail_type_mismatch(lua_State *L, int index, const ty_param *param, const char *hint) {
  return ty_fail(ty_get_runtime(L), CL_INVALID_ARG_VALUE, " is %s, got %s%s", param->type_name,
                 ty_describe_value(L, index).text, hint);
}

static bool convert_object(lua_State *L, int index, const ty_param *param, unsigned char *destination) {
  const ty_class *expected_class = param->kind == TY_BUFFER_PARAM  ? &ty_buffer_class
                                   : param->kind == TY_IMAGE_PARAM ? &ty_image_class
                                                                   : &ty_sampler_class;
  const ty_handle *handle = ty_to_handle(L, index);
  const void *object = handle && handle->kind == expected_class ? ty_handle_get_object(handle) : nullptr;
  memcpy(destination, &object, sizeof object);
  if (object || (param->kind == TY_BUFFER_PARAM && ty_to_tagged_userdata(L, index, ty_null_tag))) return true;
  bool needs_buffer_hint = param->kind == TY_BUFFER_PARAM && !handle;
  return fail_type_mismatch(L, index, param,
                            !needs_buffer_hint    ? ""
                            : lua_isnil(L, index) ? "; cl.null is a null pointer"
                                                  : "; pass a buffer");
}

static bool convert_local(lua_State *L, int index, const ty_param *param, unsigned char *destination) {
  const ty_token *scratch = ty_to_tagged_userdata(L, index, ty_scratch_tag);
  if (!scratch)
    return fail_type_mismatch(L, index, param, "; local memory is passed as cl.scratch(type, count)");
  if (param->type && ty_type_get_base(param->type) != ty_type_get_base(scratch->type))
    return ty_fail(ty_get_runtime(L), CL_INVALID_ARG_VALUE, " is %s, got local memory of %s",
                   param->type_name, scratch->type->name);
  if (param->type && ty_is_padded_vector(param->type) && scratch->type->size != param->type->size)
    return ty_fail(ty_get_runtime(L), CL_INVALID_ARG_VALUE,
                   " is %s, with a %zu-byte stride, got local memory of %s; use cl.scratch(\"%s\", count)",
                   param->type_name, param->type->size, scratch->type->name, param->type->name);
  memcpy(destination, &(uint64_t){ty_multiply_sizes(scratch->number, scratch->type->size)}, sizeof(uint64_t));
  return true;
}

void ty_convert_argument(lua_State *L, int index, ty_kernel *kernel, size_t position) {
  const ty_param *param = &kernel->instance->signature->params[position];
  unsigned char *destination = kernel->instance->scratch_arguments + param->offset;
  if (param->kind == TY_VALUE_PARAM   ? ty_encode(L, index, param->type, destination)
      : param->kind == TY_LOCAL_PARAM ? convert_local(L, index, param, destination)
                                      : convert_object(L, index, param, destination))
    return;
  ty_runtime *runtime = ty_get_runtime(L);
  if (ty_to_tagged_userdata(L, index, &ty_param_tag))
    ty_set_error(runtime, CL_INVALID_ARG_VALUE, " cannot be bound to a cl.param; pass the param to run");
  ty_prefix_error_with_argument(kernel, position, *runtime->error.message == ' ' ? "" : ": ");
  ty_raise_last_error(L);
}

/* new_param(metatable, value, table) */
static int new_param(lua_State *L) {
  lua_settop(L, 3);
  *(const void **)lua_newuserdatauv(L, sizeof(void *), TY_PARAM_TEMPORARY_VALUE) = &ty_param_tag;
  lua_insert(L, 1);
  lua_setiuservalue(L, 1, 2);
  lua_setiuservalue(L, 1, 1);
  luaL_checktype(L, 2, LUA_TTABLE);
  lua_setmetatable(L, 1);
  return 1;
}

/* access_param(param [, new_value]) returns the param's value and its table, or nothing if `param` is not a
 * param. */
static int access_param(lua_State *L) {
  if (!ty_to_tagged_userdata(L, 1, &ty_param_tag)) return 0;
  if (lua_gettop(L) == 2) lua_setiuservalue(L, 1, 1);
  lua_getiuservalue(L, 1, 1);
  lua_getiuservalue(L, 1, 2);
  return 2;
}

const luaL_Reg ty_param_helpers[] = {
    {"new_param", new_param}, {"access_param", access_param}, {nullptr, nullptr}};
