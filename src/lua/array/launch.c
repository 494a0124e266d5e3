#include "lua/array/launch.h"

#include "array/elementwise.h"
#include "array/snapshot.h"
#include "array/strided_view.h"
#include "command/profile.h"
#include "command/submit.h"
#include "lua/array/operand.h"
#include "lua/array/parameter.h"
#include "lua/array/program.h"
#include "lua/command/recording.h"
#include "lua/program/argument.h"
#include "lua/runtime/event.h"

/* A launch in preparation. No Lua memory may be allocated between prepare_launch and submit_launch. */
typedef struct {
  ty_call call;
  ty_fusion fusion;
  ty_indexing indexing;
  ty_kernel_key key;
  ty_expression *root;
  const ty_view *output; /* Set only for the elementwise kernel. */
  const ty_cached_program *program;
  ty_kernel *kernel;
} array_launch;

/* What determines the kernel besides the expression: an output for the elementwise kernel, or else a
 * specialization and index groups. */
typedef struct {
  int target_index, specialization_index;
  const ty_view *output;
  ty_index_groups groups;
} launch_consumer;

static void begin_launch(lua_State *L, const ty_array_launch_request *request, array_launch *launch) {
  ty_begin_call(L, &launch->call, ty_check_handle(L, 1)->kind, request->options_index,
                request->allowed_options, false);
  ty_command *command = &launch->call.command;
  if (ty_get_profile(ty_get_runtime(L)) || ty_get_recording(command->queue->object.context))
    ty_format_script_location(L, command->script_location, sizeof command->script_location);
  launch->root = request->expression_index
                     ? ty_check_object(L, request->expression_index, &ty_expression_class, nullptr)
                     : nullptr;
  ty_raise_unless(L,
                  !launch->root || ty_check_usable(launch->root, launch->call.command.queue->object.context));
  ty_raise_unless(
      L, (request->is_in_double ? ty_fuse_in_double : ty_fuse_expression)(&launch->fusion, launch->root));
}

/* Returns the memory that the kernel receives for the target of `consumer`. */
static ty_memory *check_target(lua_State *L, const launch_consumer *consumer) {
  ty_object *target = ty_handle_get_object(ty_check_handle(L, consumer->target_index));
  ty_raise_unless(L, ty_check_view_object(target, target->context));
  if (target->object_class != &ty_buffer_class) return consumer->output->root;
  ty_memory *buffer = (ty_memory *)target;
  if (buffer->count && ty_view_get_byte_range(consumer->output).end <= ty_memory_get_byte_range(buffer).end)
    return buffer;
  if (ty_shape_get_count(&consumer->output->shape))
    ty_raise_error(L, CL_INVALID_OPERATION, "the buffer changed its size during the call");
  return buffer;
}

static void plan_launch(lua_State *L, const launch_consumer *consumer, array_launch *launch) {
  const ty_expression *root = launch->root;
  const ty_shape *shape = consumer->output ? &consumer->output->shape : root ? &root->shape : &(ty_shape){};
  if (!ty_fusion_fits(&launch->fusion, shape->rank))
    ty_raise_error(L, CL_OUT_OF_RESOURCES, "the expression is too large for one kernel; eval() a part");
  if (consumer->output)
    ty_plan_elementwise_indexing(&launch->indexing, &launch->fusion, consumer->output,
                                 check_target(L, consumer));
  else
    ty_plan_indexing(&launch->indexing, &launch->fusion, shape, root ? ty_get_component_count(root->type) : 1,
                     &consumer->groups);
}

/* Finds or builds the program. A build runs Lua code, which may release any object, so the preparation
 * restarts after a build. */
static void prepare_launch(lua_State *L, const ty_array_launch_request *request,
                           const launch_consumer *consumer, array_launch *launch) {
  launch->key =
      (ty_kernel_key){.specialization = "", .fusion = &launch->fusion, .indexing = &launch->indexing};
  if (consumer->specialization_index)
    ty_push_specialization_key(L, consumer->specialization_index, &launch->key);
  for (int top = lua_gettop(L);; lua_settop(L, top)) {
    begin_launch(L, request, launch);
    plan_launch(L, consumer, launch);
    const ty_queue *queue = launch->call.command.queue;
    launch->key.device = queue->device;
    launch->program = ty_kernel_cache_find(queue->object.context, &launch->key);
    if (launch->program) return;
    ty_build_array_program(L, &launch->key, consumer->specialization_index,
                           launch->call.options.indices[TY_OPTION_queue]);
  }
}

static void select_kernel(lua_State *L, array_launch *launch, const char *name) {
  launch->kernel = ty_cached_program_find_kernel(launch->program, name);
  ty_raise_unless(L, launch->kernel);
}

static void set_argument(const array_launch *launch, size_t position, const void *value) {
  const ty_kernel_instance *instance = launch->kernel->instance;
  memcpy(instance->scratch_arguments + instance->signature->params[position].offset, value,
         instance->signature->params[position].size);
}

/* The constants of a launch that come from a cl.param, with the names of their kernel parameters. */
typedef struct {
  size_t count;
  struct {
    const ty_expression *constant;
    char name[16];
  } items[TY_MAX_INSTRUCTIONS];
} parameter_constants;

/* Sets the arguments of the generated code, which follow the kernel's `first` own, and fills `constants`. */
static void set_generated_arguments(lua_State *L, const array_launch *launch, size_t first,
                                    parameter_constants *constants) {
  const ty_signature *signature = launch->kernel->instance->signature;
  ty_generated_parameter parameters[TY_MAX_GENERATED_PARAMETERS];
  size_t count = ty_list_generated_parameters(&launch->indexing, &launch->fusion, parameters);
  if (first + count != signature->param_count)
    ty_raise_error(L, CL_INVALID_KERNEL_ARGS, "'%s' got %zu arguments, expected %zu", signature->name,
                   first + count, signature->param_count);
  constants->count = 0;
  for (size_t i = 0; i < count; i++) {
    set_argument(launch, first + i, &parameters[i].value);
    if (parameters[i].role != TY_NUMBER_PARAMETER) continue;
    const ty_expression *constant = launch->fusion.nodes[parameters[i].id - 1];
    if (!constant->is_from_parameter) continue;
    constants->items[constants->count].constant = constant;
    snprintf(constants->items[constants->count++].name, sizeof constants->items->name, "%s",
             signature->params[first + i].name);
  }
}

/* Records which cl.param supplies each constant of the recorded launch. */
static void annotate_recorded_parameters(lua_State *L, const parameter_constants *constants) {
  int top = lua_gettop(L);
  if (constants->count && ty_push_recorded_launch(L)) {
    for (size_t i = 0; i < constants->count; i++) {
      lua_pushstring(L, constants->items[i].name);
      ty_push_constant_parameter(L, constants->items[i].constant);
      lua_rawset(L, -3);
    }
    ty_annotate_recording(L, "launch");
  }
  lua_settop(L, top);
}

/* Releases the expression before an elementwise launch, so that only the nodes that the script also has need
 * the output's old values. Argument `output_position` is the output. */
static bool release_and_submit(lua_State *L, const ty_array_launch_request *request, array_launch *launch,
                               size_t output_position) {
  const ty_indexing *indexing = &launch->indexing;
  for (size_t i = 0; i < indexing->access_count; i++) ty_ref(indexing->accesses[i].memory);
  ty_handle_release(ty_get_state(L), lua_touserdata(L, request->expression_index));
  ty_memory *replacement = ty_new_replacement(launch->output, &launch->call.command);
  if (replacement) set_argument(launch, output_position, &replacement);
  bool ok = ty_submit_command(&launch->call.command, launch->call.event_output);
  if (ok && replacement) ty_swap_with_replacement(launch->output->root, replacement);
  ty_unref(replacement);
  for (size_t i = 0; i < indexing->access_count; i++) ty_unref(indexing->accesses[i].memory);
  return ok;
}

/* Submits the launch. The `first` arguments that precede the expression's inputs are already in the argument
 * block. Returns the number of values pushed. */
static int submit_launch(lua_State *L, const ty_array_launch_request *request, array_launch *launch,
                         size_t first, size_t group_count) {
  ty_command *command = &launch->call.command;
  const ty_kernel_instance *instance = launch->kernel->instance;
  size_t group_size = launch->program->group_size;
  parameter_constants constants;
  set_generated_arguments(L, launch, first, &constants);
  command->kind = TY_LAUNCH;
  command->kernel = launch->kernel;
  command->arguments = instance->scratch_arguments;
  command->range = (ty_launch_range){
      .dimensions = 1, .size = {group_count * group_size, 1, 1}, .group = {group_size, 1, 1}};

  if (request->is_requested_by_script) ty_fusion_mark_evaluated(&launch->fusion);
  bool is_recording = ty_get_recording(command->queue->object.context);
  bool ok = request->is_handle_private && !is_recording
                ? release_and_submit(L, request, launch, first)
                : ty_submit_command(command, launch->call.event_output);
  int result_count = ty_end_call(L, &launch->call, ok);
  if (is_recording) annotate_recorded_parameters(L, &constants);
  return result_count;
}

int ty_store_expression(lua_State *L, const ty_array_launch_request *request, int target_index,
                        const ty_view *output) {
  array_launch launch;
  prepare_launch(L, request, &(launch_consumer){.target_index = target_index, .output = output}, &launch);
  launch.output = output;
  select_kernel(L, &launch, "array_map");
  ty_elementwise_launch work = ty_partition_elementwise_launch(&launch.indexing, launch.program);
  for (size_t i = 0; i < work.argument_count; i++) set_argument(&launch, i, &work.arguments[i]);
  return submit_launch(L, request, &launch, work.argument_count, work.group_count);
}

static void convert_argument(lua_State *L, int index, const array_launch *launch, size_t position) {
  ty_param_kind kind = launch->kernel->instance->signature->params[position].kind;
  if (kind == TY_VALUE_PARAM) {
    ty_convert_argument(L, index, launch->kernel, position);
  } else if (kind == TY_LOCAL_PARAM) {
    set_argument(launch, position, &(uint64_t){ty_check_size(L, index, "the byte count")});
  } else {
    const ty_memory *buffer = ty_check_object(L, index, &ty_buffer_class, nullptr);
    ty_raise_unless(L, ty_check_memory(buffer, launch->kernel->object.context));
    set_argument(launch, position, &buffer);
  }
}

/* Reads the optional list of ranks at `index`, which must add up to `rank`. */
static ty_index_groups check_index_groups(lua_State *L, int index, size_t rank) {
  if (!lua_istable(L, index)) return (ty_index_groups){1, {rank}};
  ty_index_groups groups = {lua_rawlen(L, index)};
  size_t total_rank = 0;
  for (size_t i = 0; i < ty_min(groups.count, TY_MAX_GROUPS); i++) {
    lua_rawgeti(L, index, (lua_Integer)i + 1);
    total_rank += groups.ranks[i] = ty_check_size(L, -1, "the rank of an index group");
    lua_pop(L, 1);
  }
  if (groups.count < 1 || groups.count > TY_MAX_GROUPS || total_rank != rank)
    ty_raise_error(L, CL_INVALID_VALUE, "got %zu index groups with %zu axes, expected 1 to 3 with %zu",
                   groups.count, total_rank, rank);
  return groups;
}

enum { OPTIONS = 2, SPECIALIZATION, KERNEL, GROUP_COUNT, EXPRESSION, RANKS, ARGUMENTS };

int ty_launch_specialization(lua_State *L) {
  int top = lua_gettop(L);
  ty_array_launch_request request = {
      .options_index = OPTIONS, .allowed_options = TY_COMMAND_OPTIONS, .is_requested_by_script = true};
  launch_consumer consumer = {.specialization_index = SPECIALIZATION, .groups = {1}};
  if (!lua_isnoneornil(L, EXPRESSION)) {
    request.expression_index = EXPRESSION;
    const ty_expression *root = ty_check_object(L, EXPRESSION, &ty_expression_class, nullptr);
    consumer.groups = check_index_groups(L, RANKS, root->shape.rank);
  }
  array_launch launch;
  prepare_launch(L, &request, &consumer, &launch);
  select_kernel(L, &launch, ty_check_string(L, KERNEL, "the kernel"));
  size_t count = top < ARGUMENTS ? 0 : (size_t)(top - RANKS);
  for (size_t i = 0; i < ty_min(count, launch.kernel->instance->signature->param_count); i++)
    convert_argument(L, ARGUMENTS + (int)i, &launch, i);
  return submit_launch(L, &request, &launch, count, ty_check_size(L, GROUP_COUNT, "the group count"));
}

int ty_get_specialization_group_size(lua_State *L) {
  array_launch launch;
  prepare_launch(L,
                 &(ty_array_launch_request){.options_index = OPTIONS, .allowed_options = TY_COMMAND_OPTIONS},
                 &(launch_consumer){.specialization_index = SPECIALIZATION, .groups = {1}}, &launch);
  lua_pushinteger(L, (lua_Integer)launch.program->group_size);
  return 1;
}
