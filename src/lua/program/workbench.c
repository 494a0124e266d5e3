/* The C helpers of kernel:bench, cl.tune, cl.progress and --check. */

#include "command/staging.h"
#include "lua/bindings.h"
#include "lua/support/options.h"
#include "os/terminal.h"
#include "program/kernel.h"
#include "runtime/context.h"
#include "runtime/queue.h"

static int allocate_exactly(lua_State *L) {
  ty_get_runtime(L)->uses_exact_allocations = true;
  return 0;
}

static ty_object *find_bound_memory(lua_State *L) {
  ty_kernel *kernel = ty_check_self(L, &ty_kernel_class);
  ty_raise_unless(L, ty_kernel_update_build(kernel));
  size_t position = (size_t)lua_tointeger(L, 2) - 1;
  if (position >= kernel->instance->signature->param_count || !kernel->is_bound[position]) return nullptr;
  const ty_param *param = &kernel->instance->signature->params[position];
  bool is_memory = param->kind == TY_BUFFER_PARAM || param->kind == TY_IMAGE_PARAM;
  ty_object *memory = is_memory ? ty_get_argument_object(param, kernel->bound_arguments) : nullptr;
  const ty_staging *staging =
      memory && param->kind == TY_BUFFER_PARAM ? ((ty_buffer *)memory)->staging : nullptr;
  return staging ? staging->source : memory;
}

/* get_bound_memory(kernel, position) returns a new handle to the bound argument, if it is a buffer, a strided
 * view or an image. */
static int get_bound_memory(lua_State *L) {
  ty_object *memory = find_bound_memory(L);
  if (!memory) return 0;
  ty_handle *handle = ty_push_handle(L, memory->object_class, 1);
  memory = find_bound_memory(L);
  if (!memory || memory->is_released || memory->object_class != handle->kind) return 0;
  handle->is_internal = handle->is_borrowed = true;
  ty_handle_attach_or_raise(L, handle, ty_ref(memory));
  return 1;
}

/* Waits for every queue that can finish. Failures remain pending for the script's own waits, and no callback
 * runs. */
static int finish_queues(lua_State *L) {
  ty_runtime *runtime = ty_get_runtime(L);
  TY_LIST_FOR_EACH(context_link, &runtime->contexts) {
    TY_LIST_FOR_EACH(queue_link, &TY_CONTAINER_OF(context_link, ty_context, link)->queues) {
      if (!ty_queue_wait(TY_CONTAINER_OF(queue_link, ty_queue, link)) &&
          runtime->error.code == TY_INTERRUPTED)
        ty_raise_last_error(L);
    }
  }
  return 0;
}

/* Returns the column count of standard error, or nothing if that is not a terminal or Tycho is embedded. */
static int get_terminal_width(lua_State *L) {
  int column_count = ty_get_state(L)->is_embedded ? 0 : ty_get_terminal_width();
  if (!column_count) return 0;
  lua_pushinteger(L, column_count);
  return 1;
}

static int show_status(lua_State *L) {
  ty_show_status_line(luaL_checkstring(L, 1));
  return 0;
}

const luaL_Reg ty_workbench_helpers[] = {
    {"allocate_exactly", allocate_exactly}, {"get_bound_memory", get_bound_memory},
    {"finish_queues", finish_queues},       {"get_terminal_width", get_terminal_width},
    {"show_status", show_status},           {nullptr, nullptr},
};
