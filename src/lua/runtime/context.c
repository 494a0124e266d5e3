/* The binding of contexts. A context handle's private user value is a table that holds the default queue's
 * handle and the state of the Lua modules. */
#include "runtime/context.h"
#include "memory/pool.h"

#include "lua/bindings.h"
#include "lua/command/call.h"
#include "lua/memory/buffer.h"
#include "lua/memory/host_array.h"
#include "lua/memory/image.h"
#include "lua/memory/sampler.h"
#include "lua/runtime/device.h"
#include "lua/runtime/event.h"
#include "lua/runtime/queue.h"
#include "lua/runtime/wait.h"
#include "lua/support/info.h"
#include "runtime/query.h"

static ty_context *check_context(lua_State *L) { return ty_check_self(L, &ty_context_class); }

static void push_default_queue(lua_State *L, void *) {
  lua_getiuservalue(L, 1, TY_PRIVATE_VALUE);
  lua_getfield(L, -1, "queue");
  const ty_handle *cached = ty_to_handle(L, -1);
  if (cached && ty_handle_get_object(cached)) return;
  ty_handle *handle = ty_push_handle(L, &ty_queue_class, 1);
  handle->is_internal = handle->is_borrowed = true;
  ty_handle_attach_or_raise(L, handle, ty_ref(check_context(L)->queue));
  lua_pushvalue(L, -1);
  lua_setfield(L, -4, "queue");
}

static ty_handle *push_context_handle(lua_State *L) {
  ty_handle *handle = ty_push_handle(L, &ty_context_class, 0);
  lua_pushvalue(L, -1);
  lua_setiuservalue(L, -2, TY_CONTEXT_VALUE);
  lua_newtable(L);
  lua_setiuservalue(L, -2, TY_PRIVATE_VALUE);
  return handle;
}

/* core.new_context(devices, with_notifications) */
static int new_context(lua_State *L) {
  luaL_checktype(L, 1, LUA_TTABLE);
  bool with_notifications = lua_toboolean(L, 2);
  ty_handle *handle = push_context_handle(L);
  cl_device_id ids[TY_MAX_DEVICES];
  size_t count = lua_rawlen(L, 1);
  if (count < 1 || count > TY_MAX_DEVICES)
    ty_raise_error(L, CL_INVALID_VALUE, "'devices' must list 1 to %d devices, got %zu", TY_MAX_DEVICES,
                   count);
  for (size_t i = 0; i < count; i++, lua_pop(L, 1)) {
    lua_rawgeti(L, 1, (lua_Integer)i + 1);
    ids[i] = ((const ty_device *)ty_check_object(L, -1, &ty_device_class, "each of 'devices'"))->limits.id;
    for (size_t earlier = 0; earlier < i; earlier++)
      if (ids[earlier] == ids[i]) ty_raise_error(L, CL_INVALID_DEVICE, "'devices' lists a device twice");
  }
  ty_handle_attach_or_raise(L, handle, ty_context_new(ty_get_runtime(L), ids, count, with_notifications));
  return 1;
}

/* core.new_embedder_context() wraps the embedder's OpenCL context, or returns nothing if there is none. */
static int new_embedder_context(lua_State *L) {
  if (!ty_get_state(L)->embedder.context) return 0;
  ty_handle *handle = push_context_handle(L);
  ty_handle_attach_or_raise(L, handle,
                            ty_embedder_new_context(ty_get_runtime(L), &ty_get_state(L)->embedder));
  return 1;
}

static int take_notification(lua_State *L) {
  char text[256];
  lua_pushstring(L, ty_take_notification(&check_context(L)->notifications, text) ? text : nullptr);
  return 1;
}

static bool has_deferred_commands(const void *context) { return ty_has_deferred_commands(context); }

static int finish_context(lua_State *L) {
  ty_check_may_block(L, check_context(L));
  ty_run_watchers_while(L, 1, has_deferred_commands, TY_NO_DEADLINE);
  ty_end_wait(L, ty_context_finish(check_context(L)));
  return 0;
}

static int trim_pool(lua_State *L) {
  lua_pushinteger(L, (lua_Integer)ty_pool_trim(check_context(L)));
  return 1;
}

static int get_info(lua_State *L) {
  check_context(L);
  return ty_push_info(L, 0, nullptr);
}

static void push_device(lua_State *L, void *context) {
  ty_push_device(L, ((ty_context *)context)->devices->id);
}
static void push_platform(lua_State *L, void *context) {
  ty_push_platform(L, ((ty_context *)context)->devices->platform);
}

static void push_devices(lua_State *L, void *context) {
  size_t count = ((ty_context *)context)->device_count;
  lua_createtable(L, (int)count, 0);
  for (size_t i = 0; i < count; i++) {
    ty_push_device(L, check_context(L)->devices[i].id);
    lua_rawseti(L, -2, (lua_Integer)i + 1);
  }
}

static void push_properties(lua_State *L, void *context) {
  push_platform(L, context);
  lua_createtable(L, 0, 1);
  lua_insert(L, -2);
  lua_setfield(L, -2, "platform");
}

static void format_summary(const void *context, char *text, size_t size) {
  ty_info_subject device = {.handle = ((const ty_context *)context)->devices->id};
  ty_device_info.query(&device, CL_DEVICE_NAME, size, text, nullptr);
}

static const ty_c_function methods[] = {
    {"buffer", ty_new_buffer, 3},
    {"array", ty_new_array, 3},
    {"zeros", ty_new_zeros, 3},
    {"host", ty_new_host_array, 2},
    {"image", ty_new_image, 1},
    {"image_formats", ty_list_image_formats, 1},
    {"sampler", ty_new_sampler, 1},
    {"new_queue", ty_new_queue, 1},
    {"user_event", ty_new_user_event, 0},
    {"finish", finish_context, 0},
    {"trim", trim_pool, 0},
    {"info", get_info, 0},
    {nullptr, nullptr},
};

static const ty_lua_function lua_methods[] = {
    {"program", "program.load"},
    {"program_file", "program.load"},
    {"program_async", "program.load"},
    {"program_file_async", "program.load"},
    {"program_binary", "program.load"},
    {"record", "task.build"},
    {"load_buffer", "file.load"},
    {"load_image", "file.load"},
    {"eye", "array.create"},
    {"linspace", "array.create"},
    {"full", "array.create"},
    {"ones", "array.create"},
    {"range", "array.generate"},
    {"random", "array.generate"},
    {nullptr, nullptr},
};

static const ty_getter getters[] = {
    {"queue", push_default_queue}, {"device", push_device},         {"devices", push_devices},
    {"platform", push_platform},   {"properties", push_properties}, {nullptr, nullptr},
};

const ty_binding ty_context_binding = {
    .kind = &ty_context_class,
    .prefix = "ctx:",
    .methods = methods,
    .lua_methods = lua_methods,
    .getters = getters,
    .info = {&ty_context_info},
    .summarize = format_summary,
};

const luaL_Reg ty_context_helpers[] = {{"new_context", new_context},
                                       {"new_embedder_context", new_embedder_context},
                                       {"take_notification", take_notification},
                                       {nullptr, nullptr}};
