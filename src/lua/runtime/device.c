#include "lua/runtime/device.h"

#include "lua/bindings.h"
#include "lua/support/info.h"
#include "lua/support/options.h"
#include "runtime/context.h"
#include "runtime/device.h"
#include "runtime/query.h"

void ty_push_platform(lua_State *L, cl_platform_id id) {
  ty_handle *handle = ty_push_handle(L, &ty_platform_class, 0);
  ty_handle_attach_or_raise(L, handle, ty_platform_new(ty_get_runtime(L), id));
}

void ty_push_device(lua_State *L, cl_device_id id) {
  ty_handle *handle = ty_push_handle(L, &ty_device_class, 0);
  ty_handle_attach_or_raise(L, handle, ty_device_new(ty_get_runtime(L), id));
}

size_t ty_check_context_device(lua_State *L, int index, ty_context *context) {
  const ty_device *device = ty_check_object(L, index, &ty_device_class, "the device");
  const ty_device_limits *found = ty_context_find_device(context, device->limits.id);
  ty_raise_unless(L, found);
  return (size_t)(found - context->devices);
}

static int list_platforms(lua_State *L) {
  cl_platform_id ids[TY_MAX_DEVICES];
  size_t count = ty_require_opencl(ty_get_runtime(L)) ? ty_list_platforms(ids) : 0;
  lua_createtable(L, (int)count, 0);
  for (size_t i = 0; i < count; i++) {
    ty_push_platform(L, ids[i]);
    lua_rawseti(L, -2, (lua_Integer)i + 1);
  }
  return 1;
}

static int require_opencl(lua_State *L) {
  ty_raise_unless(L, ty_require_opencl(ty_get_runtime(L)));
  return 0;
}

/* list_devices(platform, type or nil) */
static int list_devices(lua_State *L) {
  const ty_platform *platform = ty_check_self(L, &ty_platform_class);
  cl_device_type type = lua_isnoneornil(L, 2)
                            ? CL_DEVICE_TYPE_ALL
                            : (cl_device_type)ty_check_enum(L, 2, "'type'", ty_device_types);
  cl_device_id ids[TY_MAX_DEVICES];
  size_t count = ty_list_devices(platform->id, type, ids);
  lua_createtable(L, (int)count, 0);
  for (size_t i = 0; i < count; i++) {
    ty_push_device(L, ids[i]);
    lua_rawseti(L, -2, (lua_Integer)i + 1);
  }
  return 1;
}

/* get_quirks(device): a table with the quirks that the device has. */
static int get_quirks(lua_State *L) {
  const ty_quirks quirks = ((const ty_device *)ty_check_self(L, &ty_device_class))->limits.quirks;
  lua_newtable(L);
#define SET_FLAG(name)                                                                                       \
  if (quirks.name) lua_pushboolean(L, true), lua_setfield(L, -2, #name);
#define SET_LIMIT(name)                                                                                      \
  if (quirks.name) lua_pushinteger(L, quirks.name), lua_setfield(L, -2, #name);
  TY_QUIRK_FLAGS(SET_FLAG)
  TY_QUIRK_LIMITS(SET_LIMIT)
  return 1;
}

static int unload_compiler(lua_State *L) {
  ty_raise_unless(L, ty_platform_unload_compiler(ty_check_self(L, &ty_platform_class)));
  return 0;
}

static int has_extension(lua_State *L) {
  lua_settop(L, 2);
  ty_check_handle(L, 1);
  ty_check_string(L, 2, "the extension");
  ty_push_property(L, "extensions");
  bool found = false;
  for (lua_Integer i = 1; !found && lua_istable(L, 3) && lua_rawgeti(L, 3, i) != LUA_TNIL; i++, lua_pop(L, 1))
    found = lua_rawequal(L, 2, -1);
  lua_pushboolean(L, found);
  return 1;
}

static const void *get_driver_id(lua_State *L, int index) {
  const ty_handle *handle = ty_to_handle(L, index);
  if (!handle || !ty_handle_get_object(handle)) return nullptr;
  if (handle->kind == &ty_platform_class) return ((const ty_platform *)ty_handle_get_object(handle))->id;
  return handle->kind == &ty_device_class ? ((const ty_device *)ty_handle_get_object(handle))->limits.id
                                          : nullptr;
}

static int are_equal(lua_State *L) {
  lua_pushboolean(L, get_driver_id(L, 1) && get_driver_id(L, 1) == get_driver_id(L, 2));
  return 1;
}

static void push_platform(lua_State *L, void *device) {
  ty_push_platform(L, ((ty_device *)device)->limits.platform);
}

static void format_summary(const void *object, char *text, size_t size) {
  const ty_object *header = object;
  const ty_info_source *source =
      header->object_class == &ty_device_class ? &ty_device_info : &ty_platform_info;
  ty_query_object(header, source, 0, source == &ty_device_info ? CL_DEVICE_NAME : CL_PLATFORM_NAME, size,
                  text, nullptr);
}

static const luaL_Reg metamethods[] = {{"__eq", are_equal}, {nullptr, nullptr}};
static const ty_c_function platform_methods[] = {{"has", has_extension, 1},
                                                 {"info", ty_get_info, 0},
                                                 {"unload_compiler", unload_compiler, 0},
                                                 {nullptr, nullptr}};
static const ty_lua_function platform_lua_methods[] = {{"devices", "device.platform"}, {nullptr, nullptr}};
static const ty_c_function device_methods[] = {
    {"has", has_extension, 1}, {"info", ty_get_info, 0}, {nullptr, nullptr}};
static const ty_getter device_getters[] = {{"platform", push_platform}, {nullptr, nullptr}};

const ty_binding ty_platform_binding = {
    .kind = &ty_platform_class,
    .prefix = "platform:",
    .methods = platform_methods,
    .metamethods = metamethods,
    .lua_methods = platform_lua_methods,
    .info = {&ty_platform_info},
    .summarize = format_summary,
};

const ty_binding ty_device_binding = {
    .kind = &ty_device_class,
    .prefix = "device:",
    .methods = device_methods,
    .metamethods = metamethods,
    .getters = device_getters,
    .info = {&ty_device_info},
    .summarize = format_summary,
};

const luaL_Reg ty_device_helpers[] = {{"list_platforms", list_platforms},
                                      {"require_opencl", require_opencl},
                                      {"list_devices", list_devices},
                                      {"get_quirks", get_quirks},
                                      {nullptr, nullptr}};
