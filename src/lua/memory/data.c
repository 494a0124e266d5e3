#include "lua/memory/data.h"

#include <string.h>

#include "command/host_access.h"
#include "command/recording.h"
#include "lua/bindings.h"
#include "lua/support/complex.h"
#include "lua/support/encode.h"
#include "lua/support/table.h"

static size_t count_whole_elements(lua_State *L, size_t length, size_t element_length, const char *unit,
                                   const ty_type *type) {
  if (length % element_length)
    ty_raise_error(L, CL_INVALID_VALUE, "the data has %zu %s, which is not a multiple of the %zu in one %s",
                   length, unit, element_length, type->name);
  return length / element_length;
}

static bool has_keys(lua_State *L, int table) {
  lua_pushnil(L);
  if (!lua_next(L, table)) return false;
  lua_pop(L, 2);
  return true;
}

/* Returns whether the table at stack index `table` is a single struct, as opposed to a list of structs. */
static bool is_single_struct(lua_State *L, int table) {
  int top = lua_gettop(L);
  bool is_object = ty_has_metatable(L, table);
  int first_type = lua_rawgeti(L, table, 1);
  if (is_object && ty_has_length_metamethod(L, table)) {
    if (!ty_resolve_list(L, table, 0)) ty_raise_prefixed_error(L, "the data");
    is_object = false;
    first_type = lua_rawgeti(L, table, 1);
  }
  lua_settop(L, top);
  return first_type == LUA_TNIL ? is_object || has_keys(L, table) : first_type != LUA_TTABLE;
}

/* Returns whether the table at stack index `table` is one vector with named components, as opposed to a list.
 */
static bool is_single_vector(lua_State *L, int table, const ty_type *type) {
  if (!ty_may_have_named_components(L, table, type)) return false;
  if (!ty_has_metatable(L, table)) return true;
  if (!ty_push_components(L, table, type->count)) ty_raise_prefixed_error(L, "the data");
  bool has_components = lua_rawlen(L, -1) > 0;
  lua_pop(L, 1);
  return has_components;
}

static void measure_table(lua_State *L, ty_data *data, bool accepts_single_value) {
  const ty_type *type = data->type;
  if (type->kind == TY_STRUCT && accepts_single_value && is_single_struct(L, data->index)) return;
  if (accepts_single_value && is_single_vector(L, data->index, type)) return;
  if (ty_is_complex_number(L, data->index)) {
    if (!type->is_complex || !accepts_single_value)
      ty_raise_error(L, CL_INVALID_VALUE, "the data must be a list of %s, got a complex number", type->name);
    return;
  }
  if (!ty_resolve_list(L, data->index, 0)) ty_raise_prefixed_error(L, "the data");
  data->count = lua_rawlen(L, data->index);
  data->form = TY_NESTED;
  bool is_nested = lua_rawgeti(L, data->index, 1) == LUA_TTABLE || ty_is_foreign_userdata(L, -1);
  lua_pop(L, 1);
  bool is_flat = type->element && type->element->kind == TY_SCALAR && !is_nested && !type->is_complex;
  /* Validates the table's keys here if the list is empty or ends with an incomplete element, because the
   * conversion that normally validates them does not run then. */
  if (data->count == 0 || (is_flat && data->count % type->count)) ty_check_list(L, data->index, "the data");
  if (is_flat) {
    data->form = TY_FLAT;
    data->count = count_whole_elements(L, data->count, type->count, "values", type);
  }
}

void ty_check_not_numeral(lua_State *L, int index) {
  enum { MAX_NUMERAL_LENGTH = 64 };
  if (lua_type(L, index) == LUA_TSTRING && lua_rawlen(L, index) <= MAX_NUMERAL_LENGTH &&
      lua_isnumber(L, index))
    ty_raise_error(L, CL_INVALID_VALUE,
                   "%s would be taken as bytes; convert a number with tonumber, or pass bytes to write",
                   ty_describe_value(L, index).text);
}

ty_data ty_check_data(lua_State *L, int index, const ty_type *type, bool accepts_single_value) {
  ty_data data = {index, TY_ONE_VALUE, type, 1, nullptr};
  int value_type = lua_type(L, index);
  if (value_type == LUA_TTABLE) {
    measure_table(L, &data, accepts_single_value);
  } else if (value_type == LUA_TSTRING) {
    if (accepts_single_value) ty_check_not_numeral(L, index);
    data.form = TY_BYTES;
    data.count = count_whole_elements(L, lua_rawlen(L, index), type->size, "bytes", type);
  } else if (value_type == LUA_TUSERDATA && ty_has_class(L, index, &ty_host_array_class)) {
    data.form = TY_HOST_ARRAY;
    data.host = ty_check_object(L, index, &ty_host_array_class, "the data");
    const ty_memory *memory = &data.host->memory;
    if (!ty_types_are_compatible(memory->type, type))
      ty_raise_error(L, CL_INVALID_VALUE, "the data must be of type %s, got a host array of %s", type->name,
                     memory->type->name);
    data.count = count_whole_elements(L, ty_memory_get_bytes(memory), type->size, "bytes", type);
  } else if (!accepts_single_value) {
    ty_raise_value_error(L, index, "the data", "a table, a byte string or a host array");
  }
  return data;
}

/* A replay would reuse the copied values, whereas the script expects the host array to be read again. */
static bool check_copy_recordable(const ty_memory *host) {
  return !ty_get_recording(host->object.context) || ty_is_new_in_recording(host) ||
         ty_fail(
             host->object.runtime, CL_INVALID_OPERATION,
             "a copy of a host array on the host cannot be recorded; use buffer:write, or pass host:read() "
             "to keep its present values");
}

bool ty_copy_data(lua_State *L, const ty_data *data, unsigned char *destination) {
  if (data->host && !check_copy_recordable(&data->host->memory)) return false;
  if (data->host)
    return ty_host_array_acquire(data->host, TY_READ) &&
           memmove(destination, ty_host_array_get_data(data->host), ty_get_data_bytes(data));
  switch (data->form) {
  case TY_ONE_VALUE: return ty_encode(L, data->index, data->type, destination) || ty_prefix_error(L, "value");
  case TY_BYTES: memcpy(destination, lua_tostring(L, data->index), ty_get_data_bytes(data)); return true;
  default:
    return ty_encode_list(L, data->index, data->type, data->count, data->form == TY_FLAT, destination) ||
           ty_prefix_error(L, "data");
  }
}

ty_host_array *ty_stage_data(lua_State *L, const ty_data *data, ty_context *context) {
  ty_host_array *staging = ty_host_array_new(context, ty_get_builtin_type(TY_UCHAR, 1),
                                             ty_multiply_sizes(data->count, data->type->size));
  return ty_unref_on_failure(staging && ty_copy_data(L, data, ty_host_array_get_data(staging)), staging);
}

bool ty_submit_data(lua_State *L, const ty_data *data, ty_command *command, ty_submitter *submit,
                    ty_event **event) {
  if (data->form == TY_BYTES) return ty_submit_upload(command, lua_tostring(L, data->index), submit, event);
  ty_host_array *source =
      data->host ? ty_ref(data->host) : ty_stage_data(L, data, command->queue->object.context);
  if (!source) return false;
  command->kind = TY_COPY;
  command->from = (ty_location){.memory = &source->memory};
  bool ok = submit(command, event);
  ty_unref(source);
  return ok;
}

ty_host_array *ty_stage_pattern(lua_State *L, int index, const ty_memory *target, size_t count) {
  ty_data pattern = ty_check_data(L, index, target->type, true);
  /* For a struct type, an empty table is one struct with every field omitted. */
  if (pattern.count == 0 && pattern.form == TY_NESTED && target->type->kind == TY_STRUCT) {
    pattern.form = TY_ONE_VALUE;
    pattern.count = 1;
  }
  if (pattern.count == 0) ty_raise_error(L, CL_INVALID_VALUE, "the pattern is empty");
  if (count % pattern.count)
    ty_raise_error(L, CL_INVALID_VALUE, "a pattern of %zu elements does not divide the range of %zu",
                   pattern.count, count);
  ty_host_array *staging = ty_stage_data(L, &pattern, target->object.context);
  ty_raise_unless(L, staging);
  return staging;
}
