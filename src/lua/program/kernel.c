/* The binding of kernels. A kernel handle's private value is its program's handle. */
#include "command/indirect_launch.h"
#include "command/recording.h"
#include "command/submit.h"
#include "lua/command/call.h"
#include "lua/command/recording.h"
#include "lua/program/argument.h"
#include "lua/program/array_argument.h"
#include "lua/runtime/device.h"
#include "lua/runtime/event.h"
#include "lua/support/info.h"
#include "lua/support/table.h"
#include "program/arguments.h"

static constexpr uint64_t LAUNCH_OPTIONS = TY_COMMAND_OPTIONS | TY_POSITIONAL_OPTIONS | TY_OPTION_BIT(group) |
                                           TY_OPTION_BIT(offset) | TY_OPTION_BIT(pad) | TY_OPTION_BIT(max);

static ty_kernel *check_self(lua_State *L) {
  ty_kernel *kernel = ty_check_self(L, &ty_kernel_class);
  ty_raise_unless(L, ty_kernel_update_build(kernel));
  return kernel;
}

/* If the size table at index 2 starts with an object, pushes that object as a buffer, builds the program's
 * guarded kernels if necessary, and returns the buffer's stack index. Otherwise returns 0. */
static int push_size_buffer(lua_State *L) {
  if (lua_rawgeti(L, 2, 1) != LUA_TUSERDATA) {
    lua_pop(L, 1);
    return 0;
  }
  luaL_checkstack(L, LUA_MINSTACK, nullptr);
  if (ty_has_class(L, -1, &ty_expression_class)) {
    ty_get_binding(L, &ty_expression_class)->push_as_buffer(L, lua_gettop(L));
    lua_toclose(L, -1);
  }
  if (!ty_has_class(L, -1, &ty_buffer_class))
    ty_raise_value_error(L, -1, "the size", "an integer or a buffer");
  if (!check_self(L)->program->guarded_program) {
    ty_push_lua_function(L, "program.guard", "attach");
    lua_getiuservalue(L, 1, TY_PRIVATE_VALUE);
    lua_call(L, 1, 0);
  }
  return lua_gettop(L);
}

static void read_size(lua_State *L, const ty_options *options, bool is_indirect, ty_launch_range *range) {
  range->size[1] = range->size[2] = 1;
  if (!is_indirect && !options->indices[TY_OPTION_max] && lua_type(L, 2) != LUA_TUSERDATA) {
    range->dimensions = (cl_uint)ty_check_sizes(L, 2, "the size", range->size);
    return;
  }
  if (!is_indirect || !options->indices[TY_OPTION_max] || lua_rawlen(L, 2) != 1)
    ty_raise_error(L, CL_INVALID_GLOBAL_WORK_SIZE,
                   "the size must be a number, a list of numbers, or { buffer, max = number }");
  range->dimensions = 1;
  range->size[0] = ty_get_size_option(L, options, TY_OPTION_max, 0);
}

static void read_range(lua_State *L, const ty_options *options, bool is_indirect, ty_launch_range *range) {
  read_size(L, options, is_indirect, range);
  if (!lua_istable(L, 2)) return;
  range->is_padded = ty_get_boolean_option(L, options, TY_OPTION_pad, false);
  size_t offset_count = ty_get_sizes_option(L, options, TY_OPTION_offset, range->offset);
  int group_index = options->indices[TY_OPTION_group];
  if (group_index && lua_type(L, group_index) == LUA_TSTRING) {
    if (strcmp(ty_check_string(L, group_index, "'group'"), "auto") != 0)
      ty_raise_value_error(L, group_index, "'group'", "a number, a list of numbers or 'auto'");
    range->max_auto_items = TY_MAX_AUTO_ITEMS;
  }
  size_t group_count =
      range->max_auto_items ? 0 : ty_get_sizes_option(L, options, TY_OPTION_group, range->group);
  size_t given_count = offset_count && offset_count != range->dimensions ? offset_count : group_count;
  if (given_count && given_count != range->dimensions)
    ty_raise_error(L, CL_INVALID_WORK_DIMENSION, "'%s' has %zu dimensions, but the size has %u",
                   given_count == group_count ? "group" : "offset", given_count, range->dimensions);
  for (size_t d = group_count; group_count && d < 3; d++) range->group[d] = 1;
  if (group_count && ty_get_volume(range->group) == 0)
    ty_raise_error(L, CL_INVALID_WORK_GROUP_SIZE, "'group' must not be 0");
}

static void check_argument_count(lua_State *L, const ty_kernel *kernel, size_t count) {
  const ty_signature *signature = kernel->instance->signature;
  if (count == signature->param_count) return;
  ty_runtime *runtime = ty_get_runtime(L);
  ty_set_error(runtime, CL_INVALID_KERNEL_ARGS, "'%s' takes %zu arguments (", signature->name,
               signature->param_count);
  for (size_t i = 0; i < signature->param_count; i++)
    ty_error_append(&runtime->error, "%s%s", i ? ", " : "", signature->params[i].name);
  ty_error_append(&runtime->error, "), got %zu", count);
  ty_raise_last_error(L);
}

bool ty_push_recorded_launch(lua_State *L) {
  lua_newtable(L);
  ty_handle *handle = ty_push_handle(L, &ty_kernel_class, 1);
  const ty_recording *recording =
      ty_get_recording(ty_get_context(ty_handle_get_object(ty_check_handle(L, 1))));
  if (!recording) return false;
  handle->is_internal = handle->is_borrowed = true;
  ty_handle_attach_or_raise(L, handle, ty_ref(recording->commands[recording->count - 1].command->kernel));
  lua_rawseti(L, -2, 1);
  return true;
}

/* Annotates the recording with the cl.param arguments of the launch that was just recorded, by parameter
 * name. */
static void annotate_recorded_params(lua_State *L, size_t count) {
  if (!ty_push_recorded_launch(L)) return;
  for (int i = 0; i < (int)count; i++) {
    if (!ty_to_tagged_userdata(L, 3 + i, &ty_param_tag)) continue;
    lua_pushvalue(L, 3 + i);
    lua_setfield(L, -2, check_self(L)->instance->signature->params[i].name);
  }
  ty_annotate_recording(L, "launch");
}

static int run_kernel(lua_State *L) {
  int top = lua_gettop(L);
  if (top < 2) lua_settop(L, 2);
  size_t argument_count = top > 2 ? (size_t)top - 2 : 0;
  ty_prepare_array_arguments(L, 3, top, 0);
  int options_index = lua_istable(L, 2) ? 2 : 0, size_index = options_index ? push_size_buffer(L) : 0;
  ty_call call;
  ty_kernel *kernel = ty_begin_call(L, &call, &ty_kernel_class, options_index, LAUNCH_OPTIONS, false);
  ty_raise_unless(L, ty_kernel_update_build(kernel));
  ty_command *command = &call.command;
  command->kind = TY_LAUNCH;
  command->kernel = kernel;
  read_range(L, &call.options, size_index, &command->range);
  if (argument_count) check_argument_count(L, kernel, argument_count);
  bool has_params = false;
  for (size_t i = 0; i < argument_count; i++) {
    int index = 3 + (int)i;
    bool is_param = ty_to_tagged_userdata(L, index, &ty_param_tag);
    if (is_param) ty_push_param_argument(L, index);
    ty_convert_argument(L, is_param ? -1 : index, kernel, i);
    if (is_param) lua_pop(L, 1);
    has_params |= is_param;
  }
  if (argument_count) command->arguments = kernel->instance->scratch_arguments;
  ty_memory *size = size_index ? ty_check_object(L, size_index, &ty_buffer_class, "the size") : nullptr;
  int result_count = ty_end_call(L, &call,
                                 size ? ty_submit_indirect_launch(command, size, call.event_output)
                                      : ty_submit_command(command, call.event_output));
  if (has_params && ty_get_recording(kernel->object.context)) {
    int result_top = lua_gettop(L);
    annotate_recorded_params(L, argument_count);
    lua_settop(L, result_top);
  }
  return result_count;
}

/* Converts and validates the value at `index` for parameter `position`. commit_argument then binds it. */
static void prepare_argument(lua_State *L, int index, ty_kernel *kernel, size_t position) {
  const ty_param *param = &kernel->instance->signature->params[position];
  ty_convert_argument(L, index, kernel, position);
  if (ty_takes_object(param))
    ty_raise_unless(L, ty_check_argument(kernel, position,
                                         ty_get_argument_object(param, kernel->instance->scratch_arguments)));
}

static void commit_argument(ty_kernel *kernel, size_t position) {
  ty_kernel_bind(kernel, position,
                 kernel->instance->scratch_arguments + kernel->instance->signature->params[position].offset);
}

static int return_self(lua_State *L) {
  lua_settop(L, 1);
  return 1;
}

static int set_args(lua_State *L) {
  size_t count = (size_t)lua_gettop(L) - 1;
  ty_prepare_array_arguments(L, 2, lua_gettop(L), 0);
  ty_kernel *kernel = check_self(L);
  check_argument_count(L, kernel, count);
  for (size_t i = 0; i < count; i++) prepare_argument(L, 2 + (int)i, kernel, i);
  for (size_t i = 0; i < count; i++) commit_argument(kernel, i);
  return return_self(L);
}

static size_t find_position(lua_State *L, int key_index, const ty_kernel *kernel) {
  const ty_signature *signature = kernel->instance->signature;
  bool is_named = lua_type(L, key_index) == LUA_TSTRING;
  size_t position = is_named ? ty_find_param(signature, ty_check_string(L, key_index, "the name"))
                             : (size_t)lua_tointegerx(L, key_index, nullptr) - 1;
  if (position < signature->param_count) return position;
  ty_runtime *runtime = ty_get_runtime(L);
  if (is_named)
    ty_set_error(runtime, CL_INVALID_ARG_INDEX, "'%s' has no argument '%.60s'", signature->name,
                 lua_tostring(L, key_index));
  else
    ty_set_error(runtime, CL_INVALID_ARG_INDEX, "'%s' has no argument %s", signature->name,
                 ty_describe_value(L, key_index).text);
  ty_error_append(&runtime->error, "; it has %zu", signature->param_count);
  for (size_t i = 0; i < signature->param_count; i++)
    ty_error_append(&runtime->error, "%s %s", i ? "," : ":", signature->params[i].name);
  ty_raise_last_error(L);
}

static int prepare_keyed_argument(lua_State *L, bool should_bind) {
  lua_settop(L, 3);
  if (ty_needs_temporary(L, 3) && (should_bind || !ty_has_class(L, 3, &ty_expression_class)))
    ty_prepare_array_arguments(L, 3, 3, find_position(L, 2, check_self(L)));
  ty_kernel *kernel = check_self(L);
  size_t position = find_position(L, 2, kernel);
  prepare_argument(L, 3, kernel, position);
  if (should_bind) commit_argument(kernel, position);
  return return_self(L);
}

static int set_arg(lua_State *L) { return prepare_keyed_argument(L, true); }
static int check_arg(lua_State *L) { return prepare_keyed_argument(L, false); }

/* Replaces the argument table at `index` with a copy in which temporary buffers replace the arrays that need
 * them. */
static void evaluate_table(lua_State *L, int index) {
  lua_newtable(L);
  int copy_index = lua_gettop(L), key_index = copy_index + 1, value_index = copy_index + 2;
  for (lua_pushnil(L); lua_next(L, index); lua_settop(L, key_index)) {
    lua_pushvalue(L, key_index);
    if (ty_needs_temporary(L, value_index))
      ty_push_temporary_argument(L, value_index, find_position(L, key_index, check_self(L)));
    else
      lua_pushvalue(L, value_index);
    lua_rawset(L, copy_index);
  }
  lua_replace(L, index);
}

/* Replaces the argument table at `index` with a plain copy that also has the arguments from its __index. */
static void resolve_inherited_arguments(lua_State *L, int index) {
  lua_newtable(L);
  int copy_index = lua_gettop(L), list_index = copy_index + 1;
  bool is_given[TY_MAX_PARAMS] = {};
  for (lua_pushnil(L); lua_next(L, index); lua_rawset(L, copy_index)) {
    is_given[find_position(L, copy_index + 1, check_self(L))] = true;
    lua_pushvalue(L, -2);
    lua_insert(L, -2);
  }
  const ty_signature *signature = check_self(L)->instance->signature;
  lua_pushvalue(L, index);
  if (!ty_resolve_list(L, list_index, signature->param_count))
    ty_raise_prefixed_error(L, "the argument table");
  for (size_t i = 0; i < signature->param_count; i++, lua_settop(L, list_index)) {
    if (is_given[i]) continue;
    if (lua_rawgeti(L, list_index, (lua_Integer)i + 1) == LUA_TNIL &&
        !ty_push_inherited(L, index, signature->params[i].name, 0))
      ty_raise_prefixed_error(L, "the argument table");
    lua_rawseti(L, copy_index, (lua_Integer)i + 1);
  }
  lua_pop(L, 1);
  lua_replace(L, index);
}

static int bind_table(lua_State *L) {
  if (!lua_istable(L, 2)) ty_raise_value_error(L, 2, "the arguments", "a table");
  lua_settop(L, 2);
  if (ty_has_metatable(L, 2)) resolve_inherited_arguments(L, 2);
  evaluate_table(L, 2);
  ty_kernel *kernel = check_self(L);
  bool is_given[TY_MAX_PARAMS] = {};
  for (lua_pushnil(L); lua_next(L, 2); lua_pop(L, 1)) {
    size_t position = find_position(L, 3, kernel);
    if (is_given[position])
      ty_raise_error(L, CL_INVALID_ARG_INDEX, "argument %zu is given both by position and by name",
                     position + 1);
    prepare_argument(L, 4, kernel, position);
    is_given[position] = true;
  }
  for (size_t i = 0; i < kernel->instance->signature->param_count; i++)
    if (is_given[i]) commit_argument(kernel, i);
  return return_self(L);
}

static int get_info(lua_State *L) {
  ty_context *context = check_self(L)->object.context;
  return ty_push_info(L, lua_isnoneornil(L, 2) ? 0 : ty_check_context_device(L, 2, context), nullptr);
}

static void push_name(lua_State *L, void *kernel) {
  lua_pushstring(L, ((ty_kernel *)kernel)->instance->signature->name);
}

static void push_program(lua_State *L, void *) { lua_getiuservalue(L, 1, TY_PRIVATE_VALUE); }

static const char *get_address_space(const ty_param *param) {
  if (param->kind == TY_LOCAL_PARAM) return "local";
  if (param->kind == TY_VALUE_PARAM || param->kind == TY_SAMPLER_PARAM) return "private";
  return param->is_constant ? "constant" : "global";
}

/* The strings are copied to the C stack first, since any Lua allocation could run a finalizer that releases
 * the kernel. */
static void push_param(lua_State *L, const ty_param *param) {
  char name[256], type[256];
  snprintf(name, sizeof name, "%s", param->name);
  snprintf(type, sizeof type, "%s", param->type_name);
  const char *const fields[][2] = {{"name", name}, {"type", type}, {"space", get_address_space(param)}};
  bool is_const = param->access == TY_READ;
  lua_createtable(L, 0, 4);
  for (size_t i = 0; i < TY_ARRAY_LENGTH(fields); i++) {
    lua_pushstring(L, fields[i][1]);
    lua_setfield(L, -2, fields[i][0]);
  }
  lua_pushboolean(L, is_const);
  lua_setfield(L, -2, "const");
}

static void push_params(lua_State *L, void *) {
  lua_newtable(L);
  for (size_t i = 0; i < check_self(L)->instance->signature->param_count; i++) {
    push_param(L, &check_self(L)->instance->signature->params[i]);
    lua_rawseti(L, -2, (lua_Integer)i + 1);
  }
}

static void summarize_kernel(const void *kernel, char *text, size_t size) {
  snprintf(text, size, "%s", ((const ty_kernel *)kernel)->instance->signature->name);
}

static const ty_c_function methods[] = {{"run", run_kernel, TY_VARIADIC},
                                        {"set_args", set_args, TY_VARIADIC},
                                        {"set_arg", set_arg, 2},
                                        {"bind", bind_table, 1},
                                        {"info", get_info, 1},
                                        {nullptr, nullptr}};

static const ty_lua_function lua_methods[] = {{"bench", "workbench.bench"}, {nullptr, nullptr}};

static const ty_getter getters[] = {
    {"name", push_name}, {"params", push_params}, {"program", push_program}, {nullptr, nullptr}};

const ty_binding ty_kernel_binding = {
    .kind = &ty_kernel_class,
    .prefix = "kernel:",
    .methods = methods,
    .lua_methods = lua_methods,
    .getters = getters,
    .info = {&ty_kernel_info, &ty_group_info},
    .summarize = summarize_kernel,
};

const luaL_Reg ty_kernel_helpers[] = {{"check_arg", check_arg}, {nullptr, nullptr}};
