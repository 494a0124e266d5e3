#include <string.h>

#include "base/bytes.h"
#include "command/host_access.h"
#include "command/recording.h"
#include "lua/memory/data.h"
#include "lua/memory/host_array.h"
#include "lua/memory/memory.h"
#include "lua/memory/transfer.h"
#include "lua/support/binding.h"
#include "lua/support/decode.h"
#include "lua/support/encode.h"

ty_host_array *ty_push_host_array(lua_State *L, const ty_type *type, size_t count) {
  ty_handle *handle = ty_push_handle(L, &ty_host_array_class, 1);
  ty_collect_if_needed(L, ty_multiply_sizes(count, type->size));
  bool has_retried = false;
  ty_host_array *host;
  do host = ty_host_array_new(ty_check_self(L, &ty_context_class), type, count);
  while (!host && ty_collect_to_retry(L, &has_retried));
  ty_adopt_new_memory(L, handle, host, true);
  return host;
}

int ty_new_host_array(lua_State *L) {
  lua_settop(L, 3);
  ty_check_self(L, &ty_context_class);
  const ty_type *type = ty_check_element_type(L, 2);
  ty_check_not_numeral(L, 3);
  bool has_count = lua_type(L, 3) == LUA_TNUMBER || lua_isnil(L, 3);
  size_t count = has_count ? ty_check_size(L, 3, "the count") : ty_check_data(L, 3, type, false).count;
  ty_host_array *host = ty_push_host_array(L, type, count);
  ty_data data = has_count ? (ty_data){.type = type} : ty_check_data(L, 3, type, false);
  data.count = ty_min(data.count, count);
  memset(ty_host_array_get_data(host) + ty_get_data_bytes(&data), 0,
         ty_memory_get_bytes(&host->memory) - ty_get_data_bytes(&data));
  if (has_count || ty_copy_data(L, &data, ty_host_array_get_data(host))) return 1;
  ty_handle_release(ty_get_state(L), ty_to_handle(L, 4));
  ty_raise_last_error(L);
}

[[noreturn]] static void raise_index_error(lua_State *L, const ty_host_array *host) {
  ty_raise_error(L, CL_INVALID_VALUE, "the index %s is outside 1 to %zu", ty_describe_value(L, 2).text,
                 host->memory.count);
}

/* Returns the address of the element whose 1-based index is at stack index 2, after acquiring `host` for
 * `access`. */
static inline unsigned char *find_element(lua_State *L, ty_host_array *host, ty_access access) {
  lua_Unsigned index = (lua_Unsigned)lua_tointegerx(L, 2, nullptr) - 1;
  if (index >= host->memory.count) raise_index_error(L, host);
  ty_raise_unless(L, ty_host_array_acquire(host, access));
  return ty_host_array_get_data(host) + index * host->memory.type->size;
}

/* Only Lua itself calls __index and __newindex, since the metatable is hidden. So `handle` is a host array's,
 * and needs no class check. */
static inline ty_host_array *get_indexed_array(lua_State *L, const ty_handle *handle) {
  if (!handle || !ty_handle_get_object(handle)) ty_raise_handle_error(L, 1, &ty_host_array_class, nullptr);
  return (ty_host_array *)ty_handle_get_object(handle);
}

static const ty_memory *check_self(lua_State *L) { return ty_check_self(L, &ty_host_array_class); }

/* If the host array at stack index 1 existed before the function that is being recorded, reports a read of
 * `count` elements at `offset`, so that replays can check that they are unchanged. May run Lua code. */
static void report_recorded_read(lua_State *L, size_t offset, size_t count) {
  const ty_memory *host = check_self(L);
  if (!ty_get_recording(host->object.context) || ty_is_new_in_recording(host) || count == 0) return;
  ty_push_lua_function(L, "task.host_reads", "add_read");
  lua_pushvalue(L, 1);
  lua_pushinteger(L, (lua_Integer)offset);
  lua_pushinteger(L, (lua_Integer)count);
  lua_call(L, 3, 0);
}

static int get_element(lua_State *L) {
  if (lua_type(L, 2) != LUA_TNUMBER) return ty_index_handle(L);
  const ty_handle *handle = lua_touserdata(L, 1);
  ty_host_array *host = get_indexed_array(L, handle);
  bool is_recording = ty_get_recording(host->memory.object.context);
  ty_decode(L, host->memory.type, find_element(L, host, TY_READ), handle);
  if (is_recording) report_recorded_read(L, (size_t)lua_tointeger(L, 2) - 1, 1);
  return 1;
}

/* Stores `data` at element `offset` of `host`. All of `data` is converted before the store, so that an
 * invalid value leaves `host` unchanged. */
static bool store_data(lua_State *L, ty_host_array *host, const ty_data *data, size_t offset) {
  bool needs_conversion = data->form != TY_BYTES && data->form != TY_HOST_ARRAY;
  ty_host_array *staging = needs_conversion ? ty_stage_data(L, data, host->memory.object.context) : nullptr;
  bool ok = (staging || !needs_conversion) && ty_host_array_acquire(host, TY_WRITE);
  unsigned char *destination = ok ? ty_host_array_get_data(host) + offset * data->type->size : nullptr;
  ok = ok &&
       (staging ? memcpy(destination, ty_host_array_get_data(staging), ty_get_data_bytes(data)) != nullptr
                : ty_copy_data(L, data, destination));
  ty_unref(staging);
  return ok;
}

static int set_element(lua_State *L) {
  ty_host_array *host = get_indexed_array(L, lua_touserdata(L, 1));
  if (lua_type(L, 2) != LUA_TNUMBER) raise_index_error(L, host);
  const ty_type *type = host->memory.type;
  unsigned char *element = find_element(L, host, TY_WRITE), value[256];
  if (type->size > sizeof value) {
    size_t offset = (size_t)(element - ty_host_array_get_data(host)) / type->size;
    ty_raise_unless(L, store_data(L, host, &(ty_data){3, TY_ONE_VALUE, type, 1, nullptr}, offset));
    return 0;
  }
  bool is_scalar = type->kind == TY_SCALAR;
  if (!ty_encode(L, 3, type, is_scalar ? element : value))
    ty_raise_error(L, CL_INVALID_VALUE, "element [%s]%s", ty_describe_value(L, 2).text,
                   ty_get_runtime(L)->error.message);
  if (!is_scalar) memcpy(element, value, type->size);
  return 0;
}

/* Acquires the host array for `access`, and returns the address of the range that the options at `index`
 * select. */
static unsigned char *acquire_range(lua_State *L, int index, ty_access access, size_t *count) {
  ty_host_array *host = ty_check_self(L, &ty_host_array_class);
  ty_options options;
  ty_read_options(L, index, TY_OPTION_BIT(offset) | TY_OPTION_BIT(count), &options);
  size_t offset;
  *count = ty_check_range_options(L, &options, &host->memory, &offset);
  if (access == TY_READ) {
    report_recorded_read(L, offset, *count);
    host = ty_check_self(L, &ty_host_array_class);
  }
  ty_raise_unless(L, ty_host_array_acquire(host, access));
  return ty_host_array_get_data(host) + offset * host->memory.type->size;
}

static int read_table(lua_State *L) {
  size_t count;
  const unsigned char *source = acquire_range(L, 2, TY_READ, &count);
  ty_decode_list(L, check_self(L)->type, count, source, lua_touserdata(L, 1));
  return 1;
}

static int read_bytes(lua_State *L) {
  size_t count;
  const unsigned char *source = acquire_range(L, 2, TY_READ, &count);
  lua_pushlstring(L, (const char *)source, count * check_self(L)->type->size);
  return 1;
}

static int write_data(lua_State *L) {
  lua_settop(L, 3);
  ty_host_array *host = ty_check_self(L, &ty_host_array_class);
  ty_options options;
  ty_read_options(L, 3, TY_OPTION_BIT(offset), &options);
  ty_data data = ty_check_data(L, 2, host->memory.type, false);
  size_t offset = ty_get_size_option(L, &options, TY_OPTION_offset, 0);
  ty_raise_unless(L, ty_check_range(&host->memory, offset, data.count) && store_data(L, host, &data, offset));
  return 0;
}

static int fill_host_array(lua_State *L) {
  lua_settop(L, 3);
  size_t count;
  unsigned char *destination = acquire_range(L, 3, TY_WRITE, &count);
  ty_host_array *pattern = ty_stage_pattern(L, 2, check_self(L), count);
  if (count) {
    memcpy(destination, ty_host_array_get_data(pattern), pattern->memory.count);
    ty_repeat_pattern(destination, pattern->memory.count, count * check_self(L)->type->size);
  }
  ty_unref(pattern);
  return 0;
}

static void push_is_busy(lua_State *L, void *host) { lua_pushboolean(L, ty_host_array_is_busy(host)); }

/* The iterator of __pairs. Scripts use pairs, because ipairs would index past the end and raise an error. */
static int get_next_element(lua_State *L) {
  lua_Integer position = luaL_checkinteger(L, 2);
  if ((lua_Unsigned)position >= check_self(L)->count) return 0;
  lua_pushinteger(L, position + 1);
  lua_geti(L, 1, position + 1);
  return 2;
}

static int push_iterator(lua_State *L) {
  check_self(L);
  lua_pushvalue(L, lua_upvalueindex(TY_STATE_UPVALUE));
  lua_pushvalue(L, lua_upvalueindex(TY_NAME_UPVALUE));
  lua_pushcclosure(L, get_next_element, 2);
  lua_pushvalue(L, 1);
  lua_pushinteger(L, 0);
  return 3;
}

static const ty_c_function methods[] = {{"read", read_table, 1},
                                        {"read_bytes", read_bytes, 1},
                                        {"write", write_data, 2},
                                        {"fill", fill_host_array, 2},
                                        {nullptr, nullptr}};

static const luaL_Reg metamethods[] = {{"__index", get_element},
                                       {"__newindex", set_element},
                                       {"__len", ty_get_length},
                                       {"__pairs", push_iterator},
                                       {nullptr, nullptr}};

static const ty_getter getters[] = {
    {"type", ty_push_element_type}, {"bytes", ty_push_bytes}, {"busy", push_is_busy}, {nullptr, nullptr}};

const ty_binding ty_host_array_binding = {
    .kind = &ty_host_array_class,
    .prefix = "host:",
    .methods = methods,
    .metamethods = metamethods,
    .getters = getters,
    .summarize = ty_summarize_array,
    .is_array = true,
};
