#include "lua/runtime/queue.h"
#include "command/submit.h"
#include "lua/bindings.h"
#include "lua/command/call.h"
#include "lua/runtime/device.h"
#include "lua/runtime/wait.h"
#include "lua/support/info.h"
#include "runtime/queue_flush.h"

static ty_queue *check_queue(lua_State *L) { return ty_check_self(L, &ty_queue_class); }

int ty_new_queue(lua_State *L) {
  lua_settop(L, 2);
  ty_options options;
  ty_read_options(L, 2, TY_OPTION_BIT(device) | TY_OPTION_BIT(profile) | TY_OPTION_BIT(out_of_order),
                  &options);
  cl_command_queue_properties properties =
      (ty_get_boolean_option(L, &options, TY_OPTION_profile, false) ? CL_QUEUE_PROFILING_ENABLE : 0) |
      (ty_get_boolean_option(L, &options, TY_OPTION_out_of_order, false)
           ? CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE
           : 0);
  ty_handle *handle = ty_push_handle(L, &ty_queue_class, 1);
  ty_context *context = ty_check_self(L, &ty_context_class);
  int device_option = options.indices[TY_OPTION_device];
  size_t device = device_option ? ty_check_context_device(L, device_option, context) : 0;
  ty_handle_attach_or_raise(L, handle, ty_queue_new(context, &context->devices[device], properties));
  return 1;
}

static int flush_queue(lua_State *L) {
  ty_raise_unless(L, ty_queue_flush(check_queue(L)));
  return 0;
}

static bool has_deferred_commands(const void *queue) { return ((const ty_queue *)queue)->deferred.count; }

static int finish_queue(lua_State *L) {
  ty_check_may_block(L, check_queue(L)->object.context);
  ty_run_watchers_while(L, 1, has_deferred_commands, TY_NO_DEADLINE);
  ty_end_wait(L, ty_queue_finish(check_queue(L)));
  return 0;
}

static int enqueue_synchronization(lua_State *L, ty_command_kind kind) {
  ty_call call;
  lua_settop(L, 2);
  ty_queue *queue = ty_begin_call(L, &call, &ty_queue_class, 2, TY_OPTION_BIT(after), true);
  call.command.kind = kind;
  call.command.queue = queue;
  call.command.has_explicit_queue = queue != queue->object.context->queue;
  return ty_end_call(L, &call, ty_submit_command(&call.command, call.event_output));
}

static int enqueue_marker(lua_State *L) { return enqueue_synchronization(L, TY_MARKER); }
static int enqueue_barrier(lua_State *L) { return enqueue_synchronization(L, TY_BARRIER); }

static int get_info(lua_State *L) {
  check_queue(L);
  return ty_push_info(L, 0, nullptr);
}

static void push_device(lua_State *L, void *queue) { ty_push_device(L, ((ty_queue *)queue)->device->id); }
static void push_profile(lua_State *L, void *queue) {
  lua_pushboolean(L, ((ty_queue *)queue)->is_profiling_requested);
}
static void push_out_of_order(lua_State *L, void *queue) {
  lua_pushboolean(L, ((ty_queue *)queue)->is_out_of_order);
}

static const ty_c_function methods[] = {{"flush", flush_queue, 0},     {"finish", finish_queue, 0},
                                        {"marker", enqueue_marker, 1}, {"barrier", enqueue_barrier, 1},
                                        {"info", get_info, 0},         {nullptr, nullptr}};

static const ty_getter getters[] = {{"device", push_device},
                                    {"profile", push_profile},
                                    {"out_of_order", push_out_of_order},
                                    {nullptr, nullptr}};

const ty_binding ty_queue_binding = {
    .kind = &ty_queue_class,
    .prefix = "queue:",
    .methods = methods,
    .getters = getters,
    .info = {&ty_command_queue_info},
};
