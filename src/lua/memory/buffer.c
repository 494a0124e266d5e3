#include "memory/buffer.h"

#include "command/host_access.h"
#include "command/mapping.h"
#include "command/recording.h"
#include "command/resize.h"
#include "command/run.h"
#include "lua/memory/buffer.h"
#include "lua/memory/data.h"
#include "lua/memory/memory.h"
#include "lua/memory/nested.h"
#include "lua/memory/transfer.h"
#include "lua/support/info.h"
#include "lua/support/shape.h"
#include "memory/padding.h"
#include "runtime/queue_flush.h"

static ty_buffer *check_self(lua_State *L) {
  ty_buffer *buffer = ty_check_self(L, &ty_buffer_class);
  ty_raise_unless(L, ty_check_memory(&buffer->memory, buffer->memory.object.context));
  return buffer;
}

static void create_shared_buffer(lua_State *L, ty_handle *handle, const ty_type *type, ty_access access) {
  ty_host_array *host = ty_check_object(L, 3, &ty_host_array_class, "with 'share', the data");
  size_t count = ty_check_data(L, 3, type, false).count;
  ty_raise_unless(L, ty_check_usable(host, ty_check_self(L, &ty_context_class)));
  ty_handle_attach_or_raise(L, handle, ty_buffer_new_shared(host, type, count, access));
}

typedef enum : uint8_t { UNDEFINED_CONTENTS, ZERO_CONTENTS, UPLOADED_CONTENTS } initial_contents;

/* Allocates a buffer for `handle`, in the context of the object at stack index 1. May run the garbage
 * collector. */
static void allocate_buffer(lua_State *L, ty_handle *handle, const ty_type *type, size_t count,
                            ty_access access, initial_contents contents) {
  /* A temporary buffer is released before the call returns, so it adds no GC pressure. */
  if (!handle->is_borrowed) ty_collect_if_needed(L, ty_multiply_sizes(count, type->size));
  bool has_retried = false, is_zeroed = contents == ZERO_CONTENTS;
  ty_buffer *buffer;
  do
    buffer = ty_buffer_new(ty_get_context(ty_handle_get_object(ty_check_handle(L, 1))), type, count, access,
                           is_zeroed);
  while (!buffer && ty_collect_to_retry(L, &has_retried));
  ty_adopt_new_memory(L, handle, buffer, contents != UNDEFINED_CONTENTS);
}

void ty_push_result_buffer(lua_State *L, const ty_type *type, size_t count, bool is_temporary) {
  ty_handle *handle = ty_push_handle(L, &ty_buffer_class, 1);
  handle->is_borrowed = is_temporary;
  allocate_buffer(L, handle, type, count, TY_READ_WRITE, UNDEFINED_CONTENTS);
}

static bool try_create_with_data(lua_State *L, ty_handle *handle, const ty_type *type, ty_access access) {
  alignas(16) unsigned char contents[TY_MAX_INITIAL_DATA_BYTES];
  ty_context *context = ty_check_self(L, &ty_context_class);
  ty_data data = ty_check_data(L, 3, type, false);
  if (data.host || !ty_is_created_with_data(context, ty_multiply_sizes(data.count, type->size))) return false;
  ty_raise_unless(L, ty_copy_data(L, &data, contents));
  ty_buffer *buffer = ty_buffer_new_with_data(context, type, data.count, access, contents);
  if (buffer) ty_adopt_new_memory(L, handle, buffer, true);
  return buffer;
}

static constexpr uint64_t CREATION_OPTIONS =
    TY_OPTION_BIT(access) | TY_OPTION_BIT(zero) | TY_OPTION_BIT(share) | TY_OPTION_BIT(shape);

/* Pushes a new buffer with the count or the data at index 3. `shape` is null for a one-dimensional buffer. */
static int create_buffer(lua_State *L, const ty_type *type, const ty_options *options,
                         const ty_shape *shape) {
  ty_access access =
      (ty_access)ty_get_enum_option(L, options, TY_OPTION_access, ty_access_names, TY_READ_WRITE);
  bool is_zeroed = ty_get_boolean_option(L, options, TY_OPTION_zero, true);
  bool is_shared = ty_get_boolean_option(L, options, TY_OPTION_share, false);
  ty_handle *handle = ty_push_handle(L, &ty_buffer_class, 1);
  bool has_count = lua_type(L, 3) == LUA_TNUMBER || lua_isnil(L, 3);
  size_t count = shape ? ty_shape_get_count(shape) : 0;
  if (shape && !lua_isnil(L, 3)) {
    size_t given_count =
        has_count ? ty_check_size(L, 3, "the count") : ty_check_data(L, 3, type, false).count;
    if (given_count != count)
      ty_raise_error(L, CL_INVALID_VALUE, "the shape %s has %zu elements, but the %s %zu",
                     ty_format_shape(shape).text, count, has_count ? "count is" : "data has", given_count);
  }
  if (is_shared) {
    create_shared_buffer(L, handle, type, access);
  } else if (has_count) {
    allocate_buffer(L, handle, type, shape ? count : ty_check_size(L, 3, "the count"), access,
                    is_zeroed ? ZERO_CONTENTS : UNDEFINED_CONTENTS);
  } else if (!try_create_with_data(L, handle, type, access)) {
    allocate_buffer(L, handle, type, ty_check_data(L, 3, type, false).count, access, UPLOADED_CONTENTS);
    ty_write_initial_data(L, handle, 3);
  }
  ty_buffer *buffer = (ty_buffer *)ty_handle_get_object(handle);
  /* The __len of a table may give another length at each call. */
  if (shape && buffer->memory.count != count)
    ty_raise_error(L, CL_INVALID_VALUE, "the length of the data changed from %zu to %zu", count,
                   buffer->memory.count);
  if (shape) ty_buffer_set_shape(buffer, shape);
  return 1;
}

/* Reads the arguments that ctx:buffer, ctx:array and ctx:zeros share, and returns the element type. */
static const ty_type *begin_creation(lua_State *L, uint64_t allowed_options, ty_options *options) {
  lua_settop(L, 4);
  ty_check_self(L, &ty_context_class);
  const ty_type *type = ty_check_element_type(L, 2);
  ty_read_options(L, 4, allowed_options, options);
  ty_check_not_numeral(L, 3);
  return type;
}

static const ty_shape *get_shape_option(lua_State *L, const ty_options *options, ty_shape *shape) {
  if (!options->indices[TY_OPTION_shape]) return nullptr;
  *shape = ty_check_shape(L, options->indices[TY_OPTION_shape], "'shape'");
  return shape;
}

int ty_new_buffer(lua_State *L) {
  ty_options options;
  ty_shape shape;
  const ty_type *type = begin_creation(L, CREATION_OPTIONS, &options);
  return create_buffer(L, type, &options, get_shape_option(L, &options, &shape));
}

int ty_new_array(lua_State *L) {
  ty_options options;
  ty_shape nesting, shape;
  const ty_type *type = begin_creation(L, TY_OPTION_BIT(access) | TY_OPTION_BIT(shape), &options);
  if (lua_isnil(L, 3) || lua_type(L, 3) == LUA_TNUMBER)
    ty_raise_error(L, CL_INVALID_VALUE,
                   "the data must be a table, got %s; ctx:zeros and ctx:full take a shape",
                   ty_describe_value(L, 3).text);
  bool is_nested = ty_pack_nested(L, 3, type, &nesting);
  return create_buffer(L, type, &options,
                       get_shape_option(L, &options, &shape) ? &shape
                       : is_nested                           ? &nesting
                                                             : nullptr);
}

int ty_new_zeros(lua_State *L) {
  ty_options options;
  const ty_type *type = begin_creation(L, TY_OPTION_BIT(access), &options);
  ty_shape shape = ty_check_shape(L, 3, "the shape");
  lua_pushnil(L);
  lua_replace(L, 3);
  return create_buffer(L, type, &options, &shape);
}

static int fill_buffer(lua_State *L) {
  ty_call call;
  lua_settop(L, 3);
  ty_memory *buffer = ty_begin_call(L, &call, &ty_buffer_class, 3,
                                    TY_COMMAND_OPTIONS | TY_OPTION_BIT(offset) | TY_OPTION_BIT(count), false);
  size_t offset, count = ty_check_range_options(L, &call.options, buffer, &offset), size = buffer->type->size;
  ty_host_array *pattern = ty_stage_pattern(L, 2, buffer, count);
  call.command.to = (ty_location){.memory = buffer, .offset = offset * size};
  bool ok = ty_submit_fill(&call.command, count * size, ty_host_array_get_data(pattern),
                           pattern->memory.count, call.event_output);
  ty_unref(pattern);
  return ty_end_call(L, &call, ok);
}

ty_handle *ty_push_view_handle(lua_State *L, const ty_class *kind, int index) {
  ty_handle *handle = ty_push_handle(L, kind, index);
  if (lua_getiuservalue(L, index, TY_PRIVATE_VALUE) == LUA_TNIL) lua_copy(L, index, -1);
  lua_setiuservalue(L, -2, TY_PRIVATE_VALUE);
  return handle;
}

static ty_handle *push_view_handle(lua_State *L) {
  check_self(L);
  return ty_push_view_handle(L, &ty_buffer_class, 1);
}

int ty_create_range_view(lua_State *L) {
  lua_settop(L, 3);
  ty_handle *handle = push_view_handle(L);
  ty_buffer *buffer = check_self(L);
  const ty_memory *memory = &buffer->memory;
  size_t offset = ty_check_size(L, 2, "the offset");
  size_t count =
      lua_isnil(L, 3) ? memory->count - ty_min(offset, memory->count) : ty_check_size(L, 3, "the count");
  ty_raise_unless(L, ty_check_range(memory, offset, count) && (!lua_isnil(L, 3) || ty_guard_length(memory)));
  ty_handle_attach_or_raise(L, handle,
                            ty_buffer_new_view(buffer, memory->type, offset * memory->type->size, count));
  return 1;
}

static int cast_buffer(lua_State *L) {
  lua_settop(L, 2);
  ty_handle *handle = push_view_handle(L);
  ty_buffer *buffer = check_self(L);
  const ty_type *type = ty_check_element_type(L, 2);
  ty_raise_unless(L, ty_guard_length(&buffer->memory));
  size_t bytes = ty_memory_get_bytes(&buffer->memory);
  /* A scalar view of padded vectors can be cast back to the vector type, since the root buffer has that
   * element size. */
  bool has_root_stride = buffer->memory.root->type->size == type->size;
  if (ty_is_padded_vector(type) && !has_root_stride &&
      !ty_check_padding(ty_get_runtime(L), CL_INVALID_VALUE, type, buffer->memory.type))
    ty_raise_error(L, CL_INVALID_VALUE, "the cast %s", ty_get_runtime(L)->error.message);
  if (bytes % type->size)
    ty_raise_error(L, CL_INVALID_VALUE, "the buffer's %zu bytes are not a multiple of the %zu in one %s",
                   bytes, type->size, type->name);
  if (buffer->memory.offset % type->align)
    ty_raise_error(L, CL_INVALID_VALUE,
                   "the view starts at byte %zu, but %s must be aligned to a multiple of %zu",
                   buffer->memory.offset, type->name, type->align);
  ty_handle_attach_or_raise(L, handle, ty_buffer_new_view(buffer, type, 0, bytes / type->size));
  return 1;
}

/* Reserves `capacity` elements in the buffer at stack index 1, and returns the buffer. May run the garbage
 * collector. */
static ty_buffer *ensure_capacity(lua_State *L, size_t capacity) {
  bool has_retried = false;
  if (capacity > check_self(L)->capacity)
    ty_collect_if_needed(L, ty_multiply_sizes(capacity, check_self(L)->memory.type->size));
  while (!ty_buffer_reserve(check_self(L), capacity))
    ty_raise_unless(L, ty_collect_to_retry(L, &has_retried));
  return check_self(L);
}

/* Returns the number of elements at each index of the first axis of `buffer`, which has a shape. */
static size_t get_row_length(const ty_buffer *buffer) {
  ty_shape row = buffer->shape;
  row.extents[0] = 1;
  return row.rank ? ty_shape_get_count(&row) : 0;
}

/* A buffer with a shape grows and shrinks along its first axis, so `count` must be a number of whole rows. */
static void check_whole_rows(lua_State *L, const ty_buffer *buffer, size_t count) {
  if (!buffer->has_shape) return;
  size_t row_length = get_row_length(buffer);
  if (row_length == 0)
    ty_raise_error(L, CL_INVALID_OPERATION,
                   "a buffer of the shape %s has no rows of elements, so it cannot change its size",
                   ty_format_shape(&buffer->shape).text);
  if (count % row_length)
    ty_raise_error(L, CL_INVALID_VALUE,
                   "%zu elements are not a multiple of the %zu in one row of the shape %s", count, row_length,
                   ty_format_shape(&buffer->shape).text);
}

/* Ends a method that changes the length of the buffer at stack index 1. */
static int return_self(lua_State *L, bool ok) {
  ty_buffer *buffer = ty_check_self(L, &ty_buffer_class);
  if (buffer->has_shape && get_row_length(buffer))
    buffer->shape.extents[0] = buffer->memory.count / get_row_length(buffer);
  ty_raise_unless(L, ok);
  lua_settop(L, 1);
  return 1;
}

static bool append_directly(lua_State *L, ty_buffer *buffer, const ty_data *data) {
  ty_memory *memory = &buffer->memory;
  size_t old_count = memory->count;
  if (!ty_buffer_resize(buffer, old_count + data->count, false)) return false;
  ty_command command = {.queue = memory->object.context->queue,
                        .to = {memory, old_count * memory->type->size}};
  ty_command_set_bytes(&command, ty_get_data_bytes(data));
  if (ty_submit_data(L, data, &command, ty_run_command, nullptr)) return true;
  memory->count = old_count;
  return false;
}

/* Packs the data at index 2 if it is nested tables, which must be one or several rows of the buffer at
 * index 1. Returns whether it has. */
static bool pack_rows(lua_State *L) {
  const ty_buffer *buffer = check_self(L);
  ty_shape shape;
  if (!buffer->has_shape) return false;
  ty_shape expected = buffer->shape;
  if (!ty_pack_nested(L, 2, buffer->memory.type, &shape)) return false;
  bool has_rows = shape.rank == expected.rank || shape.rank + 1 == expected.rank;
  for (size_t distance = 1; has_rows && distance < expected.rank; distance++)
    has_rows = shape.extents[shape.rank - distance] == expected.extents[expected.rank - distance];
  if (!has_rows)
    ty_raise_error(L, CL_INVALID_VALUE, "data of the shape %s is not rows of the shape %s",
                   ty_format_shape(&shape).text, ty_format_shape(&expected).text);
  return true;
}

static int append_data(lua_State *L) {
  lua_settop(L, 2);
  bool accepts_single_value = !pack_rows(L);
  ty_buffer *buffer = check_self(L);
  ty_data data = ty_check_data(L, 2, buffer->memory.type, accepts_single_value);
  check_whole_rows(L, buffer, data.count);
  size_t required_count = ty_add_sizes(buffer->memory.count, data.count);
  if (required_count > buffer->capacity) {
    buffer = ensure_capacity(L, ty_buffer_get_next_capacity(buffer, required_count));
    data = ty_check_data(L, 2, buffer->memory.type, accepts_single_value);
  }
  unsigned char *staging_space;
  ty_raise_unless(L, ty_buffer_prepare_append(buffer, data.count, &staging_space));
  if (!staging_space || (data.host && ty_host_array_is_busy(data.host)))
    return return_self(L, append_directly(L, buffer, &data));
  ty_raise_unless(L, ty_copy_data(L, &data, staging_space));
  ty_buffer_commit_append(buffer, data.count);
  return return_self(L, true);
}

static int resize_buffer(lua_State *L) {
  const ty_buffer *buffer = check_self(L);
  size_t count = ty_check_size(L, 2, "the count");
  check_whole_rows(L, buffer, count);
  return return_self(
      L, ty_buffer_resize(ensure_capacity(L, ty_buffer_get_next_capacity(buffer, count)), count, true));
}

static int reserve_capacity(lua_State *L) {
  check_self(L);
  size_t capacity = ty_check_size(L, 2, "the count");
  return return_self(L, ensure_capacity(L, ty_get_runtime(L)->uses_exact_allocations ? 0 : capacity));
}

static int clear_buffer(lua_State *L) {
  check_whole_rows(L, check_self(L), 0);
  return return_self(L, ty_buffer_resize(check_self(L), 0, false));
}

static int map_buffer(lua_State *L) {
  ty_call call;
  lua_settop(L, 3);
  ty_handle *handle = ty_push_handle(L, &ty_host_array_class, 1);
  ty_memory *buffer = ty_begin_call(
      L, &call, &ty_buffer_class, 3,
      TY_COMMAND_OPTIONS | TY_OPTION_BIT(offset) | TY_OPTION_BIT(count) | TY_OPTION_BIT(wait), false);
  ty_check_may_block(L, buffer->object.context);
  ty_access access =
      lua_isnil(L, 2) ? TY_READ_WRITE : (ty_access)ty_check_enum(L, 2, "the access", ty_access_names);
  bool is_blocking = call.command.is_blocking = ty_get_boolean_option(L, &call.options, TY_OPTION_wait, true);
  size_t offset, count = ty_check_range_options(L, &call.options, buffer, &offset);
  ty_handle_attach_or_raise(L, handle,
                            ty_map_buffer(buffer, offset, count, access, &call.command, call.event_output));
  bool ok = is_blocking ? ty_host_array_synchronize((ty_host_array *)ty_handle_get_object(handle), TY_READ)
                        : ty_queue_flush(call.command.queue);
  if (!ok) ty_handle_release(ty_get_state(L), handle);
  lua_pushvalue(L, 4);
  return 1 + ty_end_call(L, &call, ok);
}

static int get_info(lua_State *L) {
  static const char *const fields[] = {"size", "offset", nullptr};
  check_self(L);
  return ty_push_info(L, 0, fields);
}

static void push_capacity(lua_State *L, void *buffer) {
  lua_pushinteger(L, (lua_Integer)((ty_buffer *)buffer)->capacity);
}

static void push_root(lua_State *L, void *) { lua_getiuservalue(L, 1, TY_PRIVATE_VALUE); }

static const ty_c_function methods[] = {
    {"read", ty_read, 1},
    {"read_bytes", ty_read_bytes, 1},
    {"read_async", ty_read_async, 1},
    {"write", ty_write, 2},
    {"fill", fill_buffer, 2},
    {"copy_to", ty_copy_to, 2},
    {"cast", cast_buffer, 1},
    {"map", map_buffer, 2},
    {"append", append_data, 1},
    {"resize", resize_buffer, 1},
    {"reserve", reserve_capacity, 1},
    {"clear", clear_buffer, 0},
    {"info", get_info, 0},
    {nullptr, nullptr},
};

static const ty_lua_function lua_methods[] = {
    {"save", "file.save"}, {"randomize", "array.generate"}, {nullptr, nullptr}};
static const luaL_Reg metamethods[] = {{"__len", ty_get_length}, {nullptr, nullptr}};

static const ty_getter getters[] = {
    {"type", ty_push_element_type},      {"bytes", ty_push_bytes}, {"access", ty_push_access},
    {"capacity", push_capacity},         {"size", ty_push_bytes},  {"offset", ty_push_offset},
    {"associated_memobject", push_root}, {nullptr, nullptr},
};

const ty_binding ty_buffer_binding = {
    .kind = &ty_buffer_class,
    .prefix = "buffer:",
    .methods = methods,
    .metamethods = metamethods,
    .lua_methods = lua_methods,
    .getters = getters,
    .info = {&ty_memory_info},
    .summarize = ty_summarize_array,
    .is_array = true,
};
